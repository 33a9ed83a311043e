import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { waitFor } from '../sandbox/processes';
import { PROJECT } from '../sandbox/project';

/** Node's flags for a process whose memory is wanted. */
export const PROBED = ['--expose-gc', '--require', join(PROJECT, 'scripts/bench/probe.cjs')];

interface Memory {
  /** The largest resident set so far. */
  readonly peak: number;
  /** What a full garbage collection leaves. */
  readonly live: number;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(samples: readonly number[], percent: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil((percent / 100) * samples.length) - 1] ?? NaN;
}

export async function repeated<T>(times: number, measure: (round: number) => Promise<T>): Promise<T[]> {
  const samples: T[] = [];
  for (let round = 0; round < times; round++) samples.push(await measure(round));
  return samples;
}

export function medianMs(runs: readonly { ms: number }[]): number {
  return percentile(
    runs.map(({ ms }) => ms),
    50,
  );
}

/** A shared machine's speed drifts from minute to minute, so the two sides of a ratio take turns. */
export async function inTurn<A, B>(first: () => Promise<A>, second: () => Promise<B>, runs = 5): Promise<[A[], B[]]> {
  const pairs = await repeated(runs, async () => [await first(), await second()] as const);
  return [pairs.map(([one]) => one), pairs.map(([, other]) => other)];
}

/** Runs a program to its end. Its output must show that it did the work. */
export async function runTimed(
  program: string,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  proof: RegExp,
): Promise<{ ms: number; child: ChildProcess }> {
  const start = performance.now();
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const [output] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  const ms = performance.now() - start;
  if (!proof.test(output)) throw new Error(`${args.join(' ')} did not print ${String(proof)}: ${output.slice(-500)}`);
  return { ms, child };
}

export async function memoryOf(child: ChildProcess, env: NodeJS.ProcessEnv): Promise<Memory> {
  const file = join(env.BENCH_FOLDER ?? '', `memory-${String(child.pid)}.json`);
  if (child.exitCode === null) {
    rmSync(file, { force: true });
    child.kill('SIGUSR2');
  }
  return waitFor('a memory reading', () => JSON.parse(readFileSync(file, 'utf8')) as Memory);
}
