// The pods that are no operators, and talk to the API server all the same: ingress controllers, DNS, agents.
import { groupBy } from '../../../model/group-by';
import type { Account, Named } from '../../rbac/policy';
import { someOf } from '../../text/lists';
import { hasFinished, type Pod } from '../pods/pod';
import { replicaSetOf } from './candidates';
import type { UnreadReplicas } from './evidence';

/** Replicas fail alike, and a DaemonSet can have hundreds. */
const REPLICAS_READ = 3;
export const CLIENTS_READ = 300;

export interface Client {
  readonly pod: Pod;
  /** Empty for a pod whose account has no binding. */
  readonly evidence: readonly string[];
  /** Its replicas that are left out. Only the first of those that are read has them. */
  readonly unread?: UnreadReplicas;
}

/** Every pod, with the bindings that name its account. */
export function withBindings(pods: readonly Pod[], bindingsOf: (account: Account) => readonly Named[]): Client[] {
  const accounts = groupBy(pods, ({ namespace, serviceAccount }) => [`${namespace}/${serviceAccount}`]);
  return [...accounts.values()].flatMap((users) => {
    const { namespace = '', serviceAccount: name = '' } = users[0] ?? {};
    const bindings = someOf(bindingsOf({ namespace, name }).map((binding) => `${binding.kind} ${binding.name}`));
    const evidence = bindings ? [`Its ServiceAccount ${name} is bound by ${bindings}.`] : [];
    // A static pod runs as no account.
    return users.map((pod) => ({ pod, evidence: hasFinished(pod) || pod.owner?.kind === 'Node' ? [] : evidence }));
  });
}

/** A few replicas of each workload, the troubled ones first. Each workload gets one before any gets a second. */
export function sampleOf(clients: readonly Client[]): { read: Client[]; workloadsLeftOut: number } {
  const worstFirst = ({ pod: a }: Client, { pod: b }: Client): number =>
    troubleOf(b) - troubleOf(a) || (`${a.namespace}/${a.name}` < `${b.namespace}/${b.name}` ? -1 : 1);
  const workloads = [...groupBy(clients.toSorted(worstFirst), ({ pod }) => [replicaSetOf(pod)]).values()];
  const chosen = new Set(
    Array.from({ length: REPLICAS_READ }, (_, turn) => workloads.flatMap((replicas) => replicas[turn] ?? []))
      .flat()
      .slice(0, CLIENTS_READ),
  );
  const read = workloads.flatMap((replicas) => {
    const [first, ...others] = replicas.filter((each) => chosen.has(each));
    const rest = replicas.filter((each) => !chosen.has(each));
    const unread = { count: rest.length, notReady: rest.filter(({ pod }) => !pod.ready).length };
    return first ? [rest.length > 0 ? { ...first, unread } : first, ...others] : [];
  });
  return { read, workloadsLeftOut: Math.max(0, workloads.length - CLIENTS_READ) };
}

function troubleOf(pod: Pod): number {
  if (pod.terminating) return -1;
  return !pod.ready ? 2 : Number(pod.containers.some(({ restarts }) => restarts > 0));
}
