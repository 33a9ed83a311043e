// The built-in kinds that tell their state by counts and phases, which `statusOf` cannot read.

import type { Finding } from '../../../model/finding';
import { describeAge } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';

import { plural } from '../../text/plural';
import { shellWord } from '../../text/shell';
import { podOf, statusOf as podColumn } from '../pods/pod';
import { statusFindings } from '../pods/status-findings';
import { conditionOf } from './conditions';
import { nameOf, numberAt, objectsAt, referenceOf, textAt, timeAt, valueAt } from './fields';
import { GRACE_MS, liveFinding, quoted, sentence } from './live-finding';
import { isPaused, lastChangeOf, type Status, type StatusFacts, statusOf, withState } from './status';
import type { TrailFinding } from './trail';

/** A cloud's load balancer takes minutes to make. */
const ADDRESS_MS = 5 * 60_000;

type Rule = (object: JsonObject, now: number) => Status;

const RULES = new Map<string, Rule>([
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map((kind) => [`apps/v1 ${kind}`, replicated] as const),
  ['v1 ReplicationController', replicated],
  ['v1 Pod', pod],
  ['v1 Service', service],
  ['v1 Node', node],
  ['networking.k8s.io/v1 Ingress', ingress],
  ['policy/v1 PodDisruptionBudget', disruptionBudget],
  ['batch/v1 Job', job],
  ['batch/v1 CronJob', cronJob],
]);

/** What an object of any kind says of itself, without a look at any other. */
export function ownStatusOf(object: JsonObject, facts: StatusFacts): Status {
  const rule = RULES.get(`${textAt(object, 'apiVersion') ?? ''} ${textAt(object, 'kind') ?? ''}`);
  if (rule && !isDeleted(object)) return rule(object, facts.now);
  const status = statusOf(object, facts);
  const overdueMs = facts.now - (timeAt(object, 'metadata', 'deletionTimestamp') ?? facts.now);
  if (rule !== pod || status.findings.length > 0 || overdueMs < GRACE_MS) return status;
  const message = `${nameOf(object)} should have ended ${describeAge(overdueMs)} ago. Its node has not ended it.`;
  return withState(status.state, [shortfall(object, message, true)]);
}

export function isDeleted(object: JsonObject): boolean {
  return textAt(object, 'metadata', 'deletionTimestamp') !== undefined;
}

export function wantedPods(workload: JsonObject): number {
  return workload.kind === 'DaemonSet'
    ? (numberAt(workload, 'status', 'desiredNumberScheduled') ?? 0)
    : (numberAt(workload, 'spec', 'replicas') ?? 1);
}

export function hasEnded(job: JsonObject): boolean {
  return ['Complete', 'Failed'].some((type) => conditionOf(job, type)?.status === 'True');
}

function replicated(workload: JsonObject, now: number): Status {
  const count = (...keys: string[]): number => Math.max(...keys.map((key) => numberAt(workload, 'status', key) ?? 0));
  const wanted = wantedPods(workload);
  const ready = count('readyReplicas', 'numberReady');
  const updated = workload.kind === 'Deployment' && !isPaused(workload) ? count('updatedReplicas') : wanted;
  const isRolling =
    updated < wanted || (workload.kind === 'Deployment' && count('replicas') > updated && !isPaused(workload));
  const progress = conditionOf(workload, 'Progressing');
  const hasStalled = progress?.status === 'False';
  const held = heldRollout(workload);
  const moving = isRolling && ready > 0 ? `, ${hasStalled ? 'rollout stalled' : 'rolling out'}` : '';
  const rollout = held.length > 0 ? `, rollout ${isPaused(workload) ? 'paused' : 'held'}` : moving;
  const idle = workload.kind === 'DaemonSet' ? 'selects no node' : 'scaled to 0';
  const state = wanted + ready === 0 ? idle : `${ready}/${wanted} ready${rollout}`;
  // Its conditions are left out: they repeat the counts, and ReplicaFailure may be an old ReplicaSet's.
  const observedGeneration = valueAt(workload, 'status', 'observedGeneration');
  const isSeen = observedGeneration !== undefined || count('replicas', 'currentNumberScheduled') > 0;
  const bare = { ...workload, spec: {}, status: isSeen ? { observedGeneration } : {} };
  const unseen = statusOf(bare, { hasStatus: true, now }).findings;
  if (unseen.length > 0) return withState(state, unseen);
  if (workload.kind === 'DaemonSet' && wanted === 0) {
    const fact = 'runs no pod: no node fits its nodeSelector, affinity and tolerations.';
    return withState(state, [doubt(workload, 'Selects no node', fact)]);
  }
  if (ready >= wanted && !isRolling) return withState(state, held);

  const has = `${nameOf(workload)} has ${ready} of ${plural(wanted, 'pod')} ready`;
  const message = hasStalled
    ? sentence(`${has}, and its rollout has stalled: ${quoted(textAt(progress, 'message') ?? '')}`)
    : `${has}${ready < wanted ? '' : ', and its rollout has not finished'}.`;
  const isLate = hasStalled || (ready < wanted && now - lastChangeOf(workload) > GRACE_MS);
  const reason = hasStalled ? textAt(progress, 'reason') : undefined;
  return withState(state, [shortfall(workload, message, isLate, reason), ...held]);
}

/** Pods of an earlier template, which the controller will not replace until someone acts. */
function heldRollout(workload: JsonObject): Finding[] {
  const count = (...keys: string[]): number => Math.max(...keys.map((key) => numberAt(workload, 'status', key) ?? 0));
  const outdated = count('replicas', 'currentNumberScheduled') - count('updatedReplicas', 'updatedNumberScheduled');
  const fact = `has ${plural(outdated, 'pod')} of an earlier template`;
  if (
    workload.kind === 'Deployment' &&
    isPaused(workload) &&
    (outdated > 0 || count('replicas') < wantedPods(workload))
  ) {
    const { namespace = 'default', name } = referenceOf(workload);
    const resume = `kubectl rollout resume deployment/${shellWord(name)} -n ${shellWord(namespace)}`;
    return [doubt(workload, 'Rollout paused', `is paused, and its template has not rolled out. Run \`${resume}\`.`)];
  }
  if (outdated <= 0 || textAt(workload, 'spec', 'updateStrategy', 'type') !== 'OnDelete') return [];
  return [
    doubt(workload, 'Rollout held', `${fact}. With the strategy OnDelete, a pod is updated only by deleting it.`),
  ];
}

function pod(object: JsonObject, now: number): Status {
  const read = podOf(object);
  const restarts = read.containers.reduce((sum, container) => sum + container.restarts, 0);
  const column = (read.phase === 'Failed' ? textAt(object, 'status', 'reason') : undefined) ?? podColumn(read);
  const isUnready = column === 'Running' && !read.ready;
  const state = quoted(
    `${column}${isUnready ? ', not Ready' : ''}${restarts > 0 ? `, ${plural(restarts, 'restart')}` : ''}`,
  );
  if (read.phase === 'Succeeded') return withState(state, []);
  // A container in a crash loop is Ready for a moment after each restart.
  const faults = statusFindings(read, now).filter(({ severity }) => severity !== 'info');
  if (faults.length > 0 || read.ready) return withState(state, faults);

  const since =
    timeAt(conditionOf(object, 'Ready'), 'lastTransitionTime') ?? timeAt(object, 'metadata', 'creationTimestamp');
  const ageMs = now - (since ?? now);
  const gates = objectsAt(object, 'spec', 'schedulingGates').flatMap((gate) => textAt(gate, 'name') ?? []);
  const why =
    textAt(object, 'status', 'message') ??
    (gates.length > 0 ? `it waits for the scheduling gate ${gates.join(', ')}` : '');
  const fact =
    read.phase === 'Failed'
      ? 'has failed'
      : `has been ${isUnready ? 'not Ready' : quoted(column)} for ${describeAge(ageMs)}`;
  const message = sentence(`${nameOf(object)} ${fact}${why && `: ${quoted(why)}`}`);
  return withState(state, [shortfall(object, message, read.phase === 'Failed' || ageMs > GRACE_MS)]);
}

function service(object: JsonObject, now: number): Status {
  const type = textAt(object, 'spec', 'type') ?? 'ClusterIP';
  const isWaiting = type === 'LoadBalancer' && objectsAt(object, 'status', 'loadBalancer', 'ingress').length === 0;
  if (!isWaiting) return withState(type, []);
  const message = `${nameOf(object)} is a LoadBalancer, and no controller has given it an address.`;
  return withState('no address', [shortfall(object, message, now - lastChangeOf(object) > GRACE_MS)]);
}

/** Not every controller publishes an address, so an Ingress without one may well work. */
function ingress(object: JsonObject, now: number): Status {
  const [first] = objectsAt(object, 'status', 'loadBalancer', 'ingress');
  const state = quoted(textAt(first, 'hostname') ?? textAt(first, 'ip') ?? 'no address');
  const ageMs = now - (timeAt(object, 'metadata', 'creationTimestamp') ?? now);
  if (first || ageMs < ADDRESS_MS) return withState(state, []);
  const fact = `has no address after ${describeAge(ageMs)}: no controller serves its class, or that one publishes none.`;
  return withState(state, [doubt(object, 'No address', fact)]);
}

function disruptionBudget(object: JsonObject, now: number): Status {
  const status = statusOf(object, { hasStatus: undefined, now });
  const isEmpty = ['expectedPods', 'currentHealthy'].every((key) => numberAt(object, 'status', key) === 0);
  // The counts are also 0 until the controller has seen it.
  if (!isEmpty || status.findings.length > 0 || !numberAt(object, 'status', 'observedGeneration')) return status;
  return withState('selects no pod', [doubt(object, 'Selects no pod', 'selects no pod, so it protects nothing.')]);
}

function node(object: JsonObject, now: number): Status {
  const { state, findings } = statusOf(object, { hasStatus: undefined, now });
  const isDown = conditionOf(object, 'Ready')?.status !== 'True';
  return withState(
    state,
    findings.map((finding) => (isDown ? { ...finding, code: 'node-not-ready' } : finding)),
  );
}

function job(object: JsonObject): Status {
  const failure = ['Failed', 'FailureTarget']
    .map((type) => conditionOf(object, type))
    .find((one) => one?.status === 'True');
  if (failure) {
    const reason = quoted(textAt(failure, 'reason') ?? 'Failed');
    const message = sentence(`${nameOf(object)} has failed: ${quoted(textAt(failure, 'message') ?? reason)}`);
    return withState(`Failed (${reason})`, [shortfall(object, message, true, reason)]);
  }
  if (hasEnded(object)) return withState('Complete', []);
  if (isPaused(object)) return withState('suspended', []);
  const [active = 0, failed = 0] = ['active', 'failed'].map((key) => numberAt(object, 'status', key));
  const state = `${active} active${failed > 0 ? `, ${failed} failed` : ''}`;
  return withState(state, active > 0 ? [] : [shortfall(object, `${nameOf(object)} has no pod that runs.`, false)]);
}

function cronJob(object: JsonObject, now: number): Status {
  const last = timeAt(object, 'status', 'lastScheduleTime');
  const state = last === undefined ? 'not run yet' : `last run ${describeAge(now - last)} ago`;
  return withState(isPaused(object) ? 'suspended' : state, []);
}

/** The object does less than it seems to, which may be meant. */
function doubt(object: JsonObject, title: string, fact: string): TrailFinding {
  const message = `${nameOf(object)} ${fact}`;
  return {
    ...liveFinding(object, { code: 'condition-failed', severity: 'warning', title, message }, title),
    standsAlone: true,
  };
}

function shortfall(object: JsonObject, message: string, isLate: boolean, reason?: string): Finding {
  const severity = isLate ? 'error' : 'warning';
  return liveFinding(object, {
    code: 'condition-failed',
    severity,
    title: 'Not ready',
    message,
    facts: reason ? { reason } : undefined,
  });
}
