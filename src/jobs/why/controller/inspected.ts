import type { Candidate, LogSigns } from '../../../diagnostics/health/controllers/candidates';
import { ControllerLog } from '../../../diagnostics/health/controllers/controller-log';
import type { Mentions } from '../../../diagnostics/health/controllers/mentions';
import { isAboutKind } from '../../../diagnostics/health/controllers/relevance';
import type { Resource } from '../../../diagnostics/health/controllers/resource';
import { holderOf, type Lease } from '../../../diagnostics/health/operators/evidence';
import { type Container, hasFinished, hasStarted, type Pod, podOf } from '../../../diagnostics/health/pods/pod';
import { flatten } from '../../../diagnostics/health/symptoms';
import type { PodLog } from '../../operators/report';
import { type ControllerReader, type Listing, together } from './reader';

/** One replica reconciles and the rest stand by, so a few logs are enough. */
const MAX_PODS = 3;

export interface Run {
  readonly address: PodLog;
  readonly log: ControllerLog;
}

/** A candidate whose pods, leases and logs have been read. */
export interface Inspected extends Candidate {
  /** The holder of a lease comes first, then those that are Ready. */
  readonly pods: Listing<Pod>;
  readonly leases: Listing<Lease>;
  readonly runs: Listing<Run>;
}

export interface Question {
  readonly reader: ControllerReader;
  readonly resource: Resource;
  readonly mentions: Mentions;
}

export async function inspect(found: Candidate, question: Question): Promise<Inspected> {
  const { reader, resource } = question;
  const { account, configMaps } = found.workload;
  const [listed, nearby, data] = await Promise.all([
    reader.pods(account),
    reader.leases(account.namespace),
    reader.configMaps(account.namespace, configMaps),
  ]);
  const workload = { ...found.workload, ...found.workload.configuredBy(data) };
  const candidate = { ...found, workload };
  const holders = new Set(nearby.items.map(holderOf));
  const rankOf = ({ name, ready }: Pod): number => Number(holders.has(name)) * 2 + Number(ready);
  const pods = listed.items
    .map(podOf)
    .filter((pod) => workload.has(pod) && !hasFinished(pod))
    .sort((a, b) => rankOf(b) - rankOf(a));

  const read = await Promise.all(
    pods
      .slice(0, MAX_PODS)
      .flatMap((pod) => pod.containers.filter(hasStarted).map((container) => readRuns(pod, container, question))),
  );
  const { items: runs, gap } = together(read);
  const elsewhere = runs.find(({ log }) => log.awaitedLease)?.log.awaitedLease?.namespace ?? workload.leaseNamespace;
  const leases =
    elsewhere && elsewhere !== account.namespace ? together([nearby, await reader.leases(elsewhere)]) : nearby;
  if (runs.some(({ log }) => log.hasNamesakes) && (await isOnlyOfItsName(candidate, question))) {
    for (const { log } of runs) log.adoptNamesakes();
  }
  return {
    ...candidate,
    pods: { items: pods, gap: listed.gap },
    leases,
    runs: { items: runs, gap },
    log: signsOf(runs, resource),
    isRunning: pods.some(({ ready }) => ready),
  };
}

async function readRuns(pod: Pod, container: Container, question: Question): Promise<Listing<Run>> {
  const { reader, resource, mentions } = question;
  const { name, restarts, exit, lastExit, running } = container;
  const current = { namespace: pod.namespace, pod: pod.name, container: name, previous: false };
  const previous = { ...current, previous: true };
  const [now, before] = await Promise.all([
    reader.log(current),
    restarts > 0 || lastExit ? reader.log(previous) : undefined,
  ]);
  const runOf = (address: PodLog, lines: readonly string[], hasCrashed: boolean): Run => ({
    address,
    log: new ControllerLog(lines, resource, mentions, hasCrashed),
  });
  // While a container waits to restart, its current log is its previous one.
  const known = new Set(before?.items);
  const fresh = now.items.filter((line) => !known.has(line));
  return {
    items: [
      runOf(current, fresh, !running && exit?.code !== 0),
      ...(before ? [runOf(previous, before.items, true)] : []),
    ],
    gap: now.gap ?? before?.gap,
  };
}

/** Whether a log that gives the name without a namespace can only mean this object. */
async function isOnlyOfItsName({ workload: { scope } }: Candidate, { reader, resource }: Question): Promise<boolean> {
  if (scope?.isCertain && scope.namespaces.join() === resource.namespace) return true;
  return (await reader.namesakes(resource)).items.length === 1;
}

function signsOf(runs: readonly Run[], resource: Resource): LogSigns {
  const logs = runs.map(({ log }) => log);
  const findings = logs.flatMap((log) => Object.values(log.findings).flat());
  return {
    reconcilesKind: logs.some((log) => log.reconcilesKind),
    namesObject: logs.some((log) => log.mentionedAt !== undefined),
    asksForKind: flatten(findings).some((finding) => isAboutKind(finding, resource)),
  };
}
