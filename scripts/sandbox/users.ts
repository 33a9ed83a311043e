import type { V1ClusterRole, V1ClusterRoleList } from '@kubernetes/client-node';
import type { ControlPlane } from './control-plane';

const ROLES = '/apis/rbac.authorization.k8s.io/v1/clusterroles';

/** A kubeconfig for a user who holds one of the built-in roles in one namespace, and nothing else. */
export async function namespaceUser(
  plane: ControlPlane,
  role: 'view' | 'edit' | 'admin',
  namespace: string,
): Promise<string> {
  await aggregateRoles(plane);
  const metadata = { name: `${role}-user`, namespace };
  await plane.apply(
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: role },
      subjects: [{ kind: 'ServiceAccount', ...metadata }],
    },
  );
  return plane.kubeconfigOf(namespace, metadata.name);
}

/** The built-in roles are empty until the aggregation controller, which does not run here, has filled them. */
async function aggregateRoles(plane: ControlPlane): Promise<void> {
  for (const name of ['view', 'edit', 'admin']) {
    const { items } = (await plane.request('GET', ROLES)).json as V1ClusterRoleList;
    const isPart = (role: V1ClusterRole): boolean =>
      role.metadata?.labels?.[`rbac.authorization.k8s.io/aggregate-to-${name}`] === 'true';
    const rules = items.filter(isPart).flatMap((role) => role.rules ?? []);
    await plane.request('PATCH', `${ROLES}/${name}`, { rules }, { 'content-type': 'application/merge-patch+json' });
  }
}
