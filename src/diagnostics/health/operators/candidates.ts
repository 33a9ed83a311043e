import { groupBy } from '../../../model/group-by';
import type { Account } from '../../rbac/policy';
import type { Pod } from '../pods/pod';
import { type BoundRole, type Candidate, customWritesOf, holderOf, type Lease, mayBeOperator } from './evidence';
import type { Selector } from './selector';

interface ClusterObjects {
  readonly pods: readonly Pod[];
  readonly leases: readonly Lease[];
  readonly selectors: readonly Selector[];
  rolesOf(account: Account): readonly BoundRole[];
}

/** The pods that may be operators, and what is known of each. Linear in the number of pods. */
export function findCandidates(objects: ClusterObjects): Candidate[] {
  const { pods, selectors } = objects;
  const leases = leasesByReplicaSet(objects);
  const accounts = groupBy(pods, ({ namespace, serviceAccount }) => [`${namespace}/${serviceAccount}`]);
  return [...accounts.values()].flatMap((users) => {
    const { namespace = '', serviceAccount: name = '' } = users[0] ?? {};
    const writes = customWritesOf(objects.rolesOf({ namespace, name }));
    const sharesAccount = name === 'default' && new Set(users.map(replicaSetOf)).size > 1;
    return users
      .map((pod) => ({ pod, writes, sharesAccount, selectors, lease: leases.get(replicaSetOf(pod)) }))
      .filter(mayBeOperator);
  });
}

function leasesByReplicaSet({ pods, leases }: ClusterObjects): Map<string, Lease> {
  const byHolder = groupBy(leases, (lease) => [holderOf(lease)]);
  const held = new Map<string, Lease>();
  for (const pod of pods) {
    // Some operators keep their lease in another namespace. Only a pod name with a random part can be matched there.
    const isUnique = pod.owner?.kind === 'ReplicaSet' || pod.owner?.kind === 'DaemonSet';
    const lease = byHolder.get(pod.name)?.find(({ namespace }) => isUnique || namespace === pod.namespace);
    if (lease) held.set(replicaSetOf(pod), lease);
  }
  return held;
}

/** The same for a pod and its replicas. */
export function replicaSetOf({ namespace, name, owner }: Pod): string {
  return `${namespace}/${owner?.kind ?? 'Pod'}/${owner?.name ?? name}`;
}
