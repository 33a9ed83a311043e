// How a controller stands, as findings and as links of a chain.
import type { Finding } from '../../../model/finding';
import { idOf } from '../../../model/id';
import { describeAge } from '../../../model/target/discovery';
import { classifyMessage } from '../../logs/scan';
import { describeObject } from '../../rbac/wording';
import { plural } from '../../text/plural';
import type { ChainLink, Health } from '../objects/chain';
import { GRACE_MS, quoted, sentence } from '../objects/live-finding';
import { holderOf, type Lease } from '../operators/evidence';
import { leasesOf, type Replicas } from '../operators/standing';
import { objectKey, objectOf, type Pod, statusOf } from '../pods/pod';
import { flatten } from '../symptoms';
import type { AwaitedLease } from './controller-log';
import type { Resource } from './resource';
import type { Workload } from './workload';

/** For a workload that should have pods, and has none. */
export function cannotCreatePods({ object, failure }: Workload): Finding {
  const { kind, namespace, name } = object;
  const symptom: Finding = {
    id: idOf('no-pods', object),
    code: 'no-controller',
    severity: 'error',
    state: 'active',
    title: 'Has no pods',
    message: sentence(`${describeObject(object)} has no pods${failure ? `: ${quoted(failure)}` : ''}`),
    object,
    explanation: {
      meaning: 'No pod of the operator exists, so it reconciles nothing.',
      cause: 'A quota, an admission rule or a missing ServiceAccount keeps its pods from being created.',
      nextStep: `kube-triage why ${kind.toLowerCase()}/${name} --namespace ${namespace}`,
    },
  };
  const cause = classifyMessage(failure ?? '');
  if (!cause || cause.code === 'other-error') return symptom;
  return { ...cause, severity: 'error', state: 'active', history: undefined, object, symptoms: [symptom] };
}

/** For a workload whose replicas all say that they wait for this lease, as they do when a stranger holds it. */
export function waitsForLease(
  { object }: Workload,
  { namespace, name, since }: AwaitedLease,
  leases: readonly Lease[],
  now: number,
): Finding | undefined {
  if (now - since < GRACE_MS) return undefined;
  const lease = leases.find((each) => each.namespace === namespace && each.name === name);
  const holder = lease?.holder ? quoted(holderOf(lease)) : undefined;
  const held = holder ? `, which ${holder} holds` : '';
  return {
    id: idOf('waits-for-lease', object),
    code: 'leader-election-lost',
    severity: holder ? 'error' : 'warning',
    state: holder ? 'active' : 'unverified',
    title: 'Waits for its lease',
    message: `${describeObject(object)} has waited ${describeAge(now - since)} for Lease ${namespace}/${name}${held}.`,
    object,
    facts: { lease: `${namespace}/${name}`, holder },
    explanation: {
      meaning: 'Only the holder of the lease reconciles. The others wait, and are Ready all the same.',
      cause: "Another install, or a copy on someone's machine, uses a lease of the same name.",
      nextStep: `Stop the other holder, or rename one lease. To see it: kubectl describe lease ${name} -n ${namespace}`,
    },
  };
}

/** For a controller with which nothing is wrong, and which has not got to the object all the same. */
export function passesOver({ object }: Workload, { kind, name }: Resource): Finding {
  return {
    id: idOf('passes-over', object, kind, name),
    code: 'not-reconciled',
    severity: 'info',
    title: 'Runs, and does not name the object',
    message: `${describeObject(object)} runs, and the end of its log does not name ${kind} ${name}.`,
    object,
    explanation: {
      meaning: 'Nothing that could be seen keeps the controller from this object.',
      cause: 'It takes only objects of a certain class, label or annotation, or its queue is long, or it hangs.',
      nextStep: `Compare this ${kind} with one that works, and with the controller's flags.`,
    },
  };
}

/** A lease that nobody renews is a symptom of an error that stops the program, where the log has one. */
export function withLease<T extends Finding>(logged: readonly T[], unheld: Finding | undefined): (T | Finding)[] {
  if (!unheld) return [...logged];
  const errors = logged.filter(({ severity }) => severity === 'error');
  const cause =
    errors.find(({ facts }) => facts?.resource === 'leases') ?? errors.find((each) => !each.facts?.resource);
  if (!cause) return [unheld, ...logged];
  return [{ ...cause, symptoms: [...(cause.symptoms ?? []), unheld] }, ...logged.filter((each) => each !== cause)];
}

/** The workload, and below it the pod that leads or is at fault. `isWhole` says that its pods and logs were read. */
export function linksOf(
  replicas: Replicas & { readonly wanted: number | undefined },
  leases: readonly Lease[],
  findings: readonly Finding[],
  isWhole: boolean,
): ChainLink[] {
  const { workload, pods, wanted = pods.length } = replicas;
  const errors = findings.filter(({ severity }) => severity === 'error');
  const [pod] = pods;
  const health: Health = errors.length > 0 ? 'failing' : !isWhole ? 'unknown' : pod?.ready ? 'healthy' : 'progressing';
  const hasLost = flatten(findings).some(({ code, facts }) => code === 'leader-election-lost' && facts?.lease);
  const leads = !hasLost && leasesOf(replicas, leases).some((lease) => holderOf(lease) === pod?.name);
  const state = pod && describePod(pod, leads);
  const link = { object: workload, depth: 0, relation: 'controller', health } as const;
  if (state && workload.kind === 'Pod') return [{ ...link, state }];

  const ready = `${pods.filter((each) => each.ready).length}/${wanted} ready`;
  const [cause] = errors;
  const own = cause?.object && objectKey(cause.object) === objectKey(workload) ? cause.title : undefined;
  const summary = own ? own.replace(/^./, (letter) => letter.toLowerCase()) : undefined;
  if (!pod || !state) return [{ ...link, state: summary ?? (isWhole ? ready : 'its pods cannot be read') }];
  const isAtFault = errors.some(({ object }) => object?.kind === 'Pod');
  const podHealth = isAtFault ? 'failing' : health === 'failing' && pod.ready ? 'healthy' : health;
  return [
    { ...link, state: summary ? `${ready}, ${summary}` : ready },
    { object: objectOf(pod), depth: 1, relation: 'owned', health: podHealth, state },
  ];
}

function describePod(pod: Pod, leads: boolean): string {
  const restarts = pod.containers.reduce((sum, container) => sum + container.restarts, 0);
  const status = statusOf(pod);
  return [
    status,
    ...(status === 'Running' && !pod.ready ? ['not Ready'] : []),
    ...(restarts > 0 ? [plural(restarts, 'restart')] : []),
    ...(leads && pod.ready ? ['holds the lease'] : []),
  ].join(', ');
}
