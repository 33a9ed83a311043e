import type { V1Role, V1RoleBinding } from '@kubernetes/client-node';
import type { Account, Binding, ClusterPolicy, Named, Role } from '../diagnostics/rbac/policy';
import type { Wire } from '../diagnostics/wire';
import { apiPath, type Connection } from './connection';
import { unlessRefused } from './errors';
import { RecentAnswers } from './recent-answers';

const RBAC = 'rbac.authorization.k8s.io/v1';
const KEEP_MS = 30_000;

const recentPolicies = new WeakMap<Connection, RecentAnswers<ClusterPolicy>>();

/**
 * The roles and bindings that this user may read: of the whole cluster, else of the namespaces given. All callers share
 * an answer for half a minute. Rejects if the cluster cannot be used.
 */
export async function readPolicy(connection: Connection, namespaces: readonly string[]): Promise<ClusterPolicy> {
  const recent = recentPolicies.get(connection) ?? new RecentAnswers<ClusterPolicy>(() => KEEP_MS);
  recentPolicies.set(connection, recent);
  const read = (namespace?: string): Promise<ClusterPolicy> =>
    recent.get(namespace ?? '', () => readScope(connection, namespace));

  const whole = await read();
  if (!whole.hidden.includes('Role') && !whole.hidden.includes('RoleBinding')) return whole;
  const parts = await Promise.all([...new Set(namespaces)].filter(Boolean).map(read));
  const partsIfHidden = (kind: string): ClusterPolicy[] => (whole.hidden.includes(kind) ? parts : []);
  return {
    roles: [whole, ...partsIfHidden('Role')].flatMap(({ roles }) => roles),
    bindings: [whole, ...partsIfHidden('RoleBinding')].flatMap(({ bindings }) => bindings),
    hidden: whole.hidden,
    namespaces: parts.flatMap((part) => part.namespaces),
  };
}

/** Undefined if this user may not list them. */
export function readAccounts(connection: Connection, namespace: string): Promise<Account[] | undefined> {
  const path = apiPath({ apiVersion: 'v1', resource: 'serviceaccounts', namespace });
  const pages = connection.list<Wire<V1Role>>(path, { metadataOnly: true });
  return unlessRefused(collect(pages, ({ metadata }) => ({ namespace, name: metadata?.name ?? '' })));
}

async function readScope(connection: Connection, namespace: string | undefined): Promise<ClusterPolicy> {
  const hidden: string[] = [];
  async function list<Item extends Wire<V1Role>, T>(kind: string, slim: (item: Item, named: Named) => T): Promise<T[]> {
    if (namespace && kind.startsWith('Cluster')) return [];
    const pages = connection.list<Item>(apiPath({ apiVersion: RBAC, resource: `${kind.toLowerCase()}s`, namespace }));
    const items = await unlessRefused(
      collect(pages, (item) =>
        slim(item, { kind, namespace: item.metadata?.namespace, name: item.metadata?.name ?? '' }),
      ),
    );
    if (!items) hidden.push(kind);
    return items ?? [];
  }
  const [roles, bindings] = await Promise.all([
    Promise.all(['ClusterRole', 'Role'].map((kind) => list(kind, toRole))),
    Promise.all(['ClusterRoleBinding', 'RoleBinding'].map((kind) => list(kind, toBinding))),
  ]);
  const namespaces = namespace && hidden.length === 0 ? [namespace] : [];
  return { roles: roles.flat(), bindings: bindings.flat(), hidden: hidden.sort(), namespaces };
}

function toRole({ rules }: Wire<V1Role>, named: Named): Role {
  return { ...named, rules: rules ?? [] };
}

function toBinding({ roleRef, subjects }: Wire<V1RoleBinding>, named: Named): Binding {
  return { ...named, roleRef, subjects: subjects ?? [] };
}

async function collect<Item, T>(pages: AsyncIterable<readonly Item[]>, slim: (item: Item) => T): Promise<T[]> {
  const items: T[] = [];
  for await (const page of pages) for (const item of page) items.push(slim(item));
  return items;
}
