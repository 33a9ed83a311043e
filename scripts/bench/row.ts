import type { ControlPlane } from '../sandbox/control-plane';

/** One line of the table: the product beside its peer or baseline, in the same run. */
export interface Row {
  readonly work: string;
  readonly ours: string;
  readonly beside: string;
  readonly result: string;
  readonly target: string;
  readonly holds: boolean;
}

/** Each gets a new control plane. `env` points the product at it, with a cache of its own. */
export type Benchmark = (plane: ControlPlane, env: NodeJS.ProcessEnv) => Promise<Row[]>;

export function sooner(work: string, ours: number, theirs: number, peer: string, times: number): Row {
  return {
    work,
    ours: duration(ours),
    beside: `${peer}: ${duration(theirs)}`,
    result: `${(theirs / ours).toFixed(1)}× sooner`,
    target: times === 1 ? 'sooner' : `${times}×`,
    holds: theirs / ours >= times,
  };
}

export function atMost(
  work: string,
  ours: number,
  baseline: number,
  name: string,
  times: number,
  show = duration,
): Row {
  return {
    work,
    ours: show(ours),
    beside: `${name}: ${show(baseline)}`,
    result: `${(ours / baseline).toFixed(2)}× as much`,
    target: `at most ${times}×`,
    holds: ours / baseline <= times,
  };
}

export function laterBy(work: string, ours: number, baseline: number, name: string, ms: number): Row {
  return {
    work,
    ours: duration(ours),
    beside: `${name}: ${duration(baseline)}`,
    result: `${duration(Math.abs(ours - baseline))} ${ours < baseline ? 'sooner' : 'later'}`,
    target: `at most ${ms} ms later`,
    holds: ours - baseline <= ms,
  };
}

export function within(work: string, ours: number, limit: number, show: (value: number) => string): Row {
  return { work, ours: show(ours), beside: '', result: '', target: `at most ${show(limit)}`, holds: ours <= limit };
}

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / 1e6)} MB`;
}

function duration(ms: number): string {
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;
}
