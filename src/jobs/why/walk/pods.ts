import { ApiError } from '../../../cluster/errors';
import { isGone, LogReader } from '../../../cluster/objects/pod-logs';
import { isDeleted, ownStatusOf } from '../../../diagnostics/health/objects/built-in-status';
import { textAt, timeAt } from '../../../diagnostics/health/objects/fields';
import { wrongProbePorts } from '../../../diagnostics/health/objects/links';
import { quoted } from '../../../diagnostics/health/objects/live-finding';
import { podCauses, workloadOf } from '../../../diagnostics/health/objects/pod-causes';
import { type Status, withState } from '../../../diagnostics/health/objects/status';
import {
  related,
  type Trail,
  type TrailFinding,
  trailOf,
  unread,
  withSymptoms,
} from '../../../diagnostics/health/objects/trail';
import { type Container, hasStarted, type Pod, podOf } from '../../../diagnostics/health/pods/pod';
import { reportedFindings, withStatus } from '../../../diagnostics/health/pods/pod-findings';
import { hasRecovered } from '../../../diagnostics/health/pods/status-findings';
import type { WarningEvent } from '../../../diagnostics/health/pods/warning-event';
import { unknownIfExpected } from '../../../model/errors';
import { groupBy } from '../../../model/group-by';
import type { JsonObject } from '../../../model/target/json';
import { ContainerScan } from '../../operators/container-scan';
import type { PodFinding } from '../../operators/report';
import { Unread } from './live-reader';
import { followNeeds } from './needs';
import { gapsIn, itemsOf, type Walk } from './walk';

const TAIL_LINES = 500;
/** The kubelet repeats the event of a probe that still fails at least every five minutes. */
const PROBE_EVENT_MS = 15 * 60_000;
/** Pods that look alike are taken to have one fault, and this many different looks are followed. */
const MAX_LOOKS = 3;
/** Before the first container starts, the kubelet needs these. A pull secret is needed only if a pull fails. */
const BEFORE_START = /^(?:Secret|ConfigMap|PersistentVolumeClaim|ResourceClaim)$/;

/** One pod for each way in which some of them are in trouble. */
export async function followPods(
  walk: Walk,
  pods: readonly JsonObject[],
  relation: 'owned' | 'selected',
): Promise<Trail[]> {
  const createdAt = (pod: JsonObject): number => timeAt(pod, 'metadata', 'creationTimestamp') ?? 0;
  const troubled = pods
    .map((object) => ({ object, status: ownStatusOf(object, { hasStatus: undefined, now: walk.now }) }))
    .filter(({ status }) => status.health !== 'healthy')
    .sort(
      (a, b) =>
        Number(b.status.health === 'failing') - Number(a.status.health === 'failing') ||
        createdAt(b.object) - createdAt(a.object),
    );
  const looks = [...groupBy(troubled, ({ object, status }) => [lookOf(podOf(object), status)]).values()];
  const trails = looks.slice(0, MAX_LOOKS).flatMap(([first, ...alike]) => {
    const more = alike.length > 0 ? ` (and ${alike.length} more like it)` : '';
    const counted = ({ chain, ...trail }: Trail): Trail => ({
      ...trail,
      chain: chain.map((link) => (link.depth === 0 ? { ...link, state: link.state + more } : link)),
    });
    return first ? [walk.follow(first.object).then((trail) => related(relation, counted(trail)))] : [];
  });
  return Promise.all(trails);
}

export async function explainPod(walk: Walk, object: JsonObject, own: Status): Promise<Trail> {
  if (own.findings.length === 0) return trailOf(object, own);
  if (isDeleted(object)) return trailOf(object, own, await followNode(walk, object));
  const pod = podOf(object);
  const cannotPull = own.findings.some(({ code }) => code === 'image-pull');
  const isWaiting =
    pod.phase === 'Pending' || pod.containers.some(({ waiting }) => waiting?.reason.startsWith('Create'));
  const needed = pod.unschedulable === undefined ? BEFORE_START : /Claim$/;
  const [events, logs, needs] = await Promise.all([
    walk.reader.events(object),
    readLogs(walk, pod),
    followNeeds(walk, object, ({ kind, path }) =>
      path.includes('imagePullSecrets') ? cannotPull : isWaiting && !cannotPull && needed.test(kind),
    ),
  ]);
  const warnings = itemsOf(events).filter((event) => event.isWarning && canStillHold(pod, event, walk.now));
  const context = { pod: { ...pod, workload: workloadOf(pod) }, warnings };
  const inNamespace = (finding: PodFinding): PodFinding =>
    finding.code === 'reference-missing'
      ? { ...finding, facts: { namespace: pod.namespace, ...finding.facts } }
      : finding;
  const confirmed = await walk.logs.confirm(reportedFindings(pod, logs.findings, warnings).map(inNamespace), context);
  const scanned = podCauses(object, withStatus(pod, confirmed, warnings, walk.now));
  const causes = await Promise.all(scanned.map((cause) => withLastLine(walk, pod, withProbePort(object, cause))));
  const isExplained = causes.some(({ code }) => code !== 'probe-failed');
  const node = isExplained ? [] : await followNode(walk, object);
  const status = causes.length > 0 ? withState(own.state, causes) : own;
  const trail = trailOf(object, status, [...node, ...needs, ...gapsIn(events), ...logs.omissions.map(unread)]);
  // A Service leads to a pod past the workload, whose manifest is the one to change.
  return {
    ...trail,
    findings: trail.findings.map((one) => ({ ...one, holders: [...(one.holders ?? []), workloadOf(pod)] })),
  };
}

/** The phases of one crash loop look alike. */
function lookOf(pod: Pod, { findings }: Status): string {
  const faults = findings.map(({ code, facts }) => [code, facts?.container, facts?.reason === 'OOMKilled']);
  return JSON.stringify([pod.owner?.name, pod.phase, faults]);
}

/** Once a container has started, its pod's volumes and network were set up, whatever failed before. */
function canStillHold({ containers }: Pod, { reason, lastSeen = Infinity }: WarningEvent, now: number): boolean {
  if (reason === 'Unhealthy') return now - lastSeen < PROBE_EVENT_MS;
  const isPastSetUp = containers.some((one) => hasStarted(one) || /Image|^Create/.test(one.waiting?.reason ?? ''));
  return !(
    isPastSetUp && /^Failed(?:Mount|AttachVolume|MapVolume|CreatePodSandBox|ToRetrieve)|^NetworkNotReady/.test(reason)
  );
}

async function readLogs({ reader, now }: Walk, pod: Pod): Promise<{ findings: PodFinding[]; omissions: string[] }> {
  const hasCrashed = (container: Container): boolean =>
    (container.exit ?? container.lastExit) !== undefined && !hasRecovered(container, now);
  const crashed = pod.containers.filter(hasCrashed);
  const suspects = crashed.length > 0 ? crashed : pod.containers.filter(({ running, ready }) => running && !ready);
  const options = { connection: reader.connection, tailLines: TAIL_LINES, streams: { free: 0 } };
  const scans = await Promise.all(
    suspects.map(async (container) => {
      const scan = new ContainerScan(
        options,
        { namespace: pod.namespace, pod: pod.name, container: container.name },
        () => undefined,
      );
      await scan.read(container, reader.signal);
      return scan;
    }),
  );
  // The kubelet keeps one earlier run at most, so the loss of one of two logs hides nothing that it could give.
  const failures = scans.flatMap(({ failures: failed }) =>
    [...failed].filter(([previous, error]) => !(previous && isGone(error))),
  );
  const omissions = failures.map(([, error]) =>
    error instanceof ApiError && error.status === 403
      ? `You may not get pods/log in namespace ${pod.namespace}.`
      : `Could not read the log of pod ${pod.name}: ${quoted(error.message)}`,
  );
  return { findings: scans.flatMap((scan) => scan.findings), omissions };
}

function withProbePort(object: JsonObject, cause: TrailFinding): TrailFinding {
  const [port] = cause.code === 'probe-failed' ? wrongProbePorts(object) : [];
  return port ? withSymptoms(port, [cause]) : cause;
}

/** Where no entry of its log reads as an error, a crashed program's last words are the best there is. */
async function withLastLine({ reader }: Walk, pod: Pod, finding: TrailFinding): Promise<TrailFinding> {
  const container = pod.containers.find(({ name }) => name === finding.facts?.container);
  if (finding.code !== 'crash-loop' || !container) return finding;
  const address = { namespace: pod.namespace, pod: pod.name, container: container.name };
  const lines = await new LogReader(reader.connection, address, 5, reader.signal)
    .tail(!container.exit)
    .catch(unknownIfExpected);
  if (!lines) return finding;
  const last = lines.map((line) => quoted(line.replace(/^\d{4}-\S+Z /, ''))).findLast(Boolean);
  return { ...finding, evidence: [last ? `Its log shows no error, and ends: ${last}` : 'Its log is empty.'] };
}

/** A node that has stopped reporting leaves its pods not Ready, or never started. */
async function followNode(walk: Walk, pod: JsonObject): Promise<Trail[]> {
  const [served, name] = [walk.reader.kind({ group: '', kind: 'Node' }), textAt(pod, 'spec', 'nodeName')];
  const node = served && name ? await walk.reader.get(served, undefined, name) : 'absent';
  // Few may read nodes, and the pod's own finding stands without it.
  if (node === 'absent' || node instanceof Unread) return [];
  const trail = await walk.follow(node);
  return trail.findings.some(({ code }) => code === 'node-not-ready') ? [related('needed', trail)] : [];
}
