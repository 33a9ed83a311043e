import { hasEnded, isDeleted, wantedPods } from '../../../diagnostics/health/objects/built-in-status';
import { conditionOf } from '../../../diagnostics/health/objects/conditions';
import { eventFinding, warningsSince } from '../../../diagnostics/health/objects/events';
import { numberAt, referenceOf, textAt, timeAt, valueAt } from '../../../diagnostics/health/objects/fields';
import { knownCause, quoted } from '../../../diagnostics/health/objects/live-finding';
import { isPaused, lastChangeOf, type Status, withState } from '../../../diagnostics/health/objects/status';
import { related, type Trail, trailOf } from '../../../diagnostics/health/objects/trail';
import { podOf } from '../../../diagnostics/health/pods/pod';
import type { Finding } from '../../../model/finding';
import type { JsonObject } from '../../../model/target/json';
import { selectorOf, Unread } from './live-reader';
import { followNeeds } from './needs';
import { followPods } from './pods';
import { gapsIn, itemsOf, type Walk } from './walk';

const POD = { group: '', kind: 'Pod' };

/** Only the ReplicaSet of today's template counts. The others are on their way out. */
export async function explainDeployment(walk: Walk, deployment: JsonObject, own: Status): Promise<Trail> {
  const query = { labelSelector: selectorOf(valueAt(deployment, 'spec', 'selector')) };
  const sets = await walk.reader.owned({ group: 'apps', kind: 'ReplicaSet' }, deployment, query);
  const revisionOf = (set: JsonObject): number =>
    numberAt(set, 'metadata', 'annotations', 'deployment.kubernetes.io/revision') ?? 0;
  const [current] = newestFirst(itemsOf(sets)).sort((a, b) => revisionOf(b) - revisionOf(a));
  if (current) {
    const trail = await walk.follow(current);
    // The Deployment's own count says the same as the ReplicaSet's.
    return trailOf(deployment, own, [related('owned', own.findings.length > 0 ? withoutCount(trail, current) : trail)]);
  }
  const { namespace, name } = referenceOf(deployment);
  const pods = await walk.reader.list(POD, namespace, query);
  const ownPods = itemsOf(pods).filter((pod) => isPresent(pod) && podOf(pod).owner?.name.startsWith(`${name}-`));
  const refusal = own.health === 'healthy' ? [] : await followRefusal(walk, deployment);
  return trailOf(deployment, own, [...refusal, ...(await followPods(walk, ownPods, 'owned')), ...gapsIn(sets, pods)]);
}

/** A ReplicaSet, a StatefulSet, a DaemonSet or a ReplicationController. */
export async function explainReplicas(walk: Walk, workload: JsonObject, own: Status): Promise<Trail> {
  const pods = await podsOf(walk, workload);
  const present = itemsOf(pods).filter(isPresent);
  const count = pods instanceof Unread ? (numberAt(workload, 'status', 'replicas') ?? 0) : present.length;
  const isShort = own.health !== 'healthy' && count < wantedPods(workload);
  // A StatefulSet cannot replace a pod until it is gone. Other kinds leave a failed or deleted one behind.
  const suspects = workload.kind === 'StatefulSet' && own.health !== 'healthy' ? itemsOf(pods) : present;
  const [refusal, below] = await Promise.all([
    isShort ? followRefusal(walk, workload) : [],
    followPods(walk, suspects, 'owned'),
  ]);
  return trailOf(workload, own, [
    ...refusal,
    ...below.map((trail) => noteOldRevision(workload, suspects, trail)),
    ...gapsIn(pods),
  ]);
}

export async function explainJob(walk: Walk, job: JsonObject, own: Status): Promise<Trail> {
  if (own.health === 'healthy' && (hasEnded(job) || isPaused(job))) return trailOf(job, own);
  const pods = await podsOf(walk, job);
  const running = itemsOf(pods).filter(isPresent);
  const lastFailed = newestFirst(itemsOf(pods).filter((pod) => podOf(pod).phase === 'Failed')).slice(0, 1);
  const [refusal, below] = await Promise.all([
    running.length === 0 && (lastFailed.length === 0 || !hasEnded(job)) ? followRefusal(walk, job) : [],
    followPods(walk, running.length > 0 && own.health === 'healthy' ? running : [...running, ...lastFailed], 'owned'),
  ]);
  return trailOf(job, own, [...refusal, ...below, ...gapsIn(pods)]);
}

/** A CronJob is as well as its last run. While that is under way without trouble, the one before it counts too. */
export async function explainCronJob(walk: Walk, cronJob: JsonObject, own: Status): Promise<Trail> {
  const labelSelector = selectorOf(valueAt(cronJob, 'spec', 'jobTemplate', 'metadata', 'labels'));
  const [jobs, events] = await Promise.all([
    walk.reader.owned({ group: 'batch', kind: 'Job' }, cronJob, { labelSelector }),
    walk.reader.events(cronJob),
  ]);
  const [last, ...earlier] = newestFirst(itemsOf(jobs));
  let trail = last && (await walk.follow(last));
  const lastEnded = last && !hasEnded(last) && trail?.findings.length === 0 ? earlier.find(hasEnded) : undefined;
  if (lastEnded) trail = await walk.follow(lastEnded);
  const since = Math.max(lastChangeOf(cronJob), (timeAt(last, 'metadata', 'creationTimestamp') ?? 0) + 2000);
  // A Job that was started by hand gets the warning UnexpectedJob.
  const warnings = warningsSince(itemsOf(events), since).filter(
    ({ reason }) => !isPaused(cronJob) && reason !== 'UnexpectedJob',
  );
  const findings = [...own.findings, ...warnings.map((event) => eventFinding(cronJob, event, 'error'))];
  return trailOf(cronJob, withState(own.state, findings), [
    ...(trail ? [related('owned', trail)] : []),
    ...gapsIn(jobs, events),
  ]);
}

function podsOf({ reader }: Walk, workload: JsonObject): Promise<JsonObject[] | Unread> {
  return reader.owned(POD, workload, { labelSelector: selectorOf(valueAt(workload, 'spec', 'selector')) });
}

/** Why the API server refuses the workload's pods. The condition keeps the first refusal, and events have the last. */
async function followRefusal(walk: Walk, workload: JsonObject): Promise<Trail[]> {
  const events = await walk.reader.events(workload);
  const failure = conditionOf(workload, 'ReplicaFailure');
  const since = workload.kind === 'ReplicaSet' ? 0 : lastChangeOf(workload);
  const event = warningsSince(itemsOf(events), since).find(({ reason }) => /FailedCreate|CreateError/.test(reason));
  const message = event?.message ?? (failure?.status === 'True' ? textAt(failure, 'message') : undefined);
  if (message === undefined) return gapsIn(events);
  const known = knownCause(workload, message);
  const refusal: Finding = known
    ? { ...known, severity: 'error', evidence: known.code === 'reference-missing' ? [quoted(message)] : undefined }
    : eventFinding(workload, { reason: 'FailedCreate', message }, 'error');
  const [findings, needs] = await Promise.all([
    // The account that is refused is that of Kubernetes' own controller, so no pod is named.
    walk.logs.confirm([refusal], { warnings: event ? [event] : [] }),
    followNeeds(walk, workload, ({ kind, name }) => kind === refusal.facts?.kind && name === refusal.facts.name),
  ]);
  return [...needs, { chain: [], findings, omissions: [] }];
}

function withoutCount(trail: Trail, set: JsonObject): Trail {
  const { kind, name } = referenceOf(set);
  const isKept = ({ code, object }: Finding): boolean =>
    code !== 'condition-failed' || object?.kind !== kind || object.name !== name;
  const findings = trail.findings
    .filter(isKept)
    .map((cause) => ({ ...cause, symptoms: cause.symptoms?.filter(isKept) }));
  return { ...trail, findings };
}

/** A StatefulSet's rollout waits for a broken pod to become Ready, even after its template was put right. */
function noteOldRevision(workload: JsonObject, pods: readonly JsonObject[], trail: Trail): Trail {
  const wanted = textAt(workload, 'status', 'updateRevision');
  const pod = pods.find((each) => referenceOf(each).name === trail.chain[0]?.object.name);
  const revision = textAt(pod, 'metadata', 'labels', 'controller-revision-hash');
  if (!pod || !wanted || !revision || revision === wanted) return trail;
  const note = `Pod ${referenceOf(pod).name} has an earlier template. Delete it to have it made from the current one.`;
  return { ...trail, findings: trail.findings.map((one) => ({ ...one, evidence: [...(one.evidence ?? []), note] })) };
}

function isPresent(pod: JsonObject): boolean {
  return !isDeleted(pod) && !['Succeeded', 'Failed'].includes(textAt(pod, 'status', 'phase') ?? '');
}

/** Times are whole seconds, and a CronJob's Jobs are named after their minute. */
function newestFirst(objects: readonly JsonObject[]): JsonObject[] {
  const keyOf = (object: JsonObject): string =>
    `${textAt(object, 'metadata', 'creationTimestamp') ?? ''} ${referenceOf(object).name}`;
  return objects.toSorted((a, b) => (keyOf(a) < keyOf(b) ? 1 : -1));
}
