import type { CoreV1Event, V1Lease, V1Role, V1RoleBinding } from '@kubernetes/client-node';
import type { Lease } from '../../diagnostics/health/operators/evidence';
import { type Pod, podOf, timeOf } from '../../diagnostics/health/pods/pod';
import { type WarningEvent, warningEventOf } from '../../diagnostics/health/pods/warning-event';
import type { Binding, Named, Role } from '../../diagnostics/rbac/policy';
import type { Wire } from '../../model/wire';
import type { ResourceQuery } from './informer';

// Pods are listed whole, not as metadata, because a pod's ServiceAccount is in its spec.
export const PODS: ResourceQuery<Pod> = {
  apiVersion: 'v1',
  resource: 'pods',
  fieldSelector: 'status.phase!=Succeeded',
  shape: {
    'spec?': { 'initContainers?': [{}], 'containers?': [{}] },
    'status?': { 'conditions?': [{}], 'initContainerStatuses?': [{}], 'containerStatuses?': [{}] },
  },
  transform: podOf,
};

export const WARNINGS: ResourceQuery<WarningEvent> = {
  apiVersion: 'v1',
  resource: 'events',
  fieldSelector: 'type=Warning',
  transform: (event: Wire<CoreV1Event>) => warningEventOf(event),
};

export const LEASES: ResourceQuery<Lease> = {
  apiVersion: 'coordination.k8s.io/v1',
  resource: 'leases',
  fieldSelector: 'metadata.namespace!=kube-node-lease',
  transform: ({ metadata, spec }: Wire<V1Lease>) => {
    const renewed = timeOf(spec?.renewTime);
    return {
      namespace: metadata?.namespace ?? '',
      name: metadata?.name ?? '',
      holder: spec?.holderIdentity ?? '',
      // A lease is renewed every few seconds. Rounded, most renewals are no change to whoever watches it.
      renewedAt: renewed && renewed - (renewed % 60_000),
      durationMs: (spec?.leaseDurationSeconds ?? 0) * 1000,
    };
  },
};

export const ROLES = ['ClusterRole', 'Role'].map((kind) =>
  rbacQuery(kind, ({ rules }, named): Role => ({ ...named, rules: rules ?? [] })),
);

export const BINDINGS = ['ClusterRoleBinding', 'RoleBinding'].map((kind) =>
  rbacQuery(kind, ({ roleRef, subjects }, named): Binding => ({ ...named, roleRef, subjects: subjects ?? [] })),
);

type RbacObject = Wire<V1Role & V1RoleBinding>;

function rbacQuery<T>(kind: string, transform: (item: RbacObject, named: Named) => T): ResourceQuery<T> {
  return {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    resource: `${kind.toLowerCase()}s`,
    clusterScoped: kind.startsWith('Cluster'),
    transform: (item: RbacObject) =>
      transform(item, { kind, namespace: item.metadata?.namespace, name: item.metadata?.name ?? '' }),
  };
}
