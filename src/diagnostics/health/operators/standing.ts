import { type Finding, type ObjectReference, worstFirst } from '../../../model/finding';
import { idOf } from '../../../model/id';
import { describeAge } from '../../../model/target/discovery';
import { maskSecrets } from '../../text/secrets';
import type { Pod } from '../pods/pod';
import { holderOf, type Lease } from './evidence';

/** An operator's workload, with all of its pods. */
export interface Replicas {
  readonly workload: ObjectReference;
  readonly pods: readonly Pod[];
  /** The API groups whose resources it may write. */
  readonly groups?: readonly string[];
}

/** A lease's times are written by its holder's clock, and are read by another. */
const CLOCK_SKEW_MS = 3 * 60_000;
/** What follows a workload's name in the name of its pod. */
const POD_SUFFIXES: Readonly<Partial<Record<string, RegExp>>> = {
  Deployment: /^-[a-z\d]{1,10}-[a-z\d]{5}$/,
  StatefulSet: /^-\d+$/,
};
const CUT_OFF = new Set<string>(['apiserver-unreachable', 'tls-untrusted', 'unauthorized']);
const RANDOM_SUFFIX = /^-[a-z\d]{5}$/;
const USUAL_LEASE_WORDS = /[-.](?:leader|election|leaderelection|lock|lease)\b/g;

/** For a workload whose `spec.replicas` is 0. */
export function scaledToNothing(workload: ObjectReference): Finding {
  const { kind, namespace = '', name = '' } = workload;
  return {
    id: idOf(workload, 'no-controller'),
    code: 'no-controller',
    severity: 'error',
    state: 'active',
    title: 'Scaled to nothing',
    message: `${kind} ${namespace}/${name} is scaled to 0 replicas, so it reconciles nothing.`,
    object: workload,
    explanation: {
      meaning: 'No pod of the operator runs. Its resources keep their last status, and changes to them have no effect.',
      cause: 'Someone scaled it down for maintenance, or its chart or overlay sets replicas to 0.',
      nextStep: `kubectl scale ${kind.toLowerCase()}/${name} --namespace ${namespace} --replicas 1`,
    },
  };
}

/** The leases that one of its pods holds or has held, or that bear its name or that of its API group. */
export function leasesOf({ workload, pods, groups = [] }: Replicas, leases: readonly Lease[]): Lease[] {
  const { kind, namespace, name = '' } = workload;
  const isPodName = (holder: string): boolean =>
    pods.some((pod) => pod.name === holder) ||
    (holder.startsWith(name) && (POD_SUFFIXES[kind] ?? RANDOM_SUFFIX).test(holder.slice(name.length)));
  // kubebuilder names a lease HASH.DOMAIN, and an API group NAME.DOMAIN.
  const isNamedForIt = (lease: string): boolean => {
    const domain = /^[\da-f]{8}(\..+)/.exec(lease)?.[1];
    return domain
      ? groups.some((group) => `.${group}`.endsWith(domain))
      : lease.replace(USUAL_LEASE_WORDS, '') === name;
  };
  return leases.filter((lease) => {
    // Only a pod name with a random part can be matched in another namespace.
    if (lease.namespace !== namespace) return kind === 'Deployment' && isPodName(holderOf(lease));
    return lease.holder ? isPodName(holderOf(lease)) || lease.name === name : isNamedForIt(lease.name);
  });
}

/**
 * An operator that runs and has a lease, which none of its replicas renews. One that uses no lease is fine, and so is
 * a standby replica. `leases` may hold anybody's.
 */
export function withoutLease(replicas: Replicas, leases: readonly Lease[], now: number): Finding | undefined {
  const { workload, pods } = replicas;
  const isHeld = (lease: Lease): boolean => pods.some(({ name }) => name === holderOf(lease));
  const isLive = (lease: Lease): boolean =>
    lease.renewedAt === undefined ? isHeld(lease) : now - lease.renewedAt < (lease.durationMs ?? 0) + CLOCK_SKEW_MS;
  const own = leasesOf(replicas, leases);
  // An upgrade can leave a lease of another name behind, so one live lease is enough.
  const [lease] = own.toSorted((a, b) => (b.renewedAt ?? 0) - (a.renewedAt ?? 0));
  if (!lease || own.some(isLive)) return undefined;
  const contenders = pods.filter((pod) => pod.electsLeader !== false && hasRunFor(pod, CLOCK_SKEW_MS, now));
  if (contenders.length === 0) return undefined;

  const holder = maskSecrets(holderOf(lease));
  const state = !holder ? 'has no holder' : isHeld(lease) ? 'has expired' : `is held by ${holder}, which is gone`;
  const renewed =
    lease.renewedAt === undefined ? 'never renewed' : `last renewed ${describeAge(now - lease.renewedAt)} ago`;
  const leaseName = `${lease.namespace}/${lease.name}`;
  // Otherwise the lease may be left over from a time when leader election was on.
  const isCertain = isHeld(lease) || contenders.some(({ electsLeader }) => electsLeader);
  return {
    id: idOf(workload, 'leader-election-lost'),
    code: 'leader-election-lost',
    severity: isCertain ? 'error' : 'warning',
    state: 'active',
    title: 'No replica leads',
    message: `Lease ${leaseName} ${state}, so no replica of ${workload.kind} ${workload.name ?? ''} leads.`,
    object: workload,
    facts: { lease: leaseName, ...(holder && { holder }) },
    explanation: {
      meaning: 'Only the replica that holds the lease reconciles. The others wait, and are Ready all the same.',
      cause: 'Its account may not get, create or update the lease, it cannot reach the API server, or it hangs.',
      nextStep: 'Look for an error about the lease in its log. If there is none, restart it.',
    },
    evidence: [`The lease was ${renewed}.`],
  };
}

/** Adds a workload's finding to those of its pod: below the logged error that keeps it from its lease, if any. */
export function withStanding<T extends Finding>(
  findings: readonly T[],
  standing: Finding | undefined,
): (T | Finding)[] {
  if (!standing) return [...findings];
  const keepsFromLease = ({ code, facts, state }: Finding): boolean =>
    state !== 'resolved' && (CUT_OFF.has(code) || (code === 'rbac-forbidden' && facts?.resource === 'leases'));
  const cause = standing.code === 'leader-election-lost' ? findings.find(keepsFromLease) : undefined;
  if (!cause) return [standing, ...findings].sort(worstFirst);
  return findings.map((each) => (each === cause ? { ...each, symptoms: [...(each.symptoms ?? []), standing] } : each));
}

function hasRunFor({ terminating, containers }: Pod, ms: number, now: number): boolean {
  const main = containers.filter(({ init }) => !init);
  return !terminating && main.length > 0 && main.every(({ running }) => now - (running?.since ?? now) >= ms);
}
