import type { V1ServiceAccount } from '@kubernetes/client-node';
import type { Account, ClusterPolicy } from '../../diagnostics/rbac/policy';
import { Store } from '../../model/store';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { unlessRefused } from '../errors';
import type { ResourceQuery } from './informer';
import { BINDINGS, ROLES } from './queries';

const KINDS = ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'];
const KEEP_MS = 30_000;

/** By namespace, with '' for the whole cluster. */
const policyStores = new WeakMap<Connection, Store<string, ClusterPolicy>>();

/**
 * The roles and bindings that this user may read: of the whole cluster, else of the namespaces given. All callers share
 * an answer for half a minute. Rejects if the cluster cannot be used.
 */
export async function readPolicy(connection: Connection, namespaces: readonly string[]): Promise<ClusterPolicy> {
  const store =
    policyStores.get(connection) ??
    new Store({ load: (namespace: string) => readScope(connection, namespace || undefined), maxAgeMs: () => KEEP_MS });
  policyStores.set(connection, store);

  const whole = await store.get('');
  if (!whole.hidden.includes('Role') && !whole.hidden.includes('RoleBinding')) return whole;
  const parts = await Promise.all([...new Set(namespaces)].filter(Boolean).map((namespace) => store.get(namespace)));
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
  const pages = connection.list<Wire<V1ServiceAccount>>(path, { metadataOnly: true });
  return unlessRefused(collect(pages, ({ metadata }) => ({ namespace, name: metadata?.name ?? '' })));
}

async function readScope(connection: Connection, namespace: string | undefined): Promise<ClusterPolicy> {
  const hidden: string[] = [];
  async function list<T>(queries: readonly ResourceQuery<T>[]): Promise<T[]> {
    const inScope = queries.filter(({ clusterScoped }) => !(namespace && clusterScoped));
    const lists = inScope.map(async (query) => {
      const pages = connection.list<object>(apiPath({ ...query, namespace }));
      const items = await unlessRefused(collect(pages, (item) => query.transform(item)));
      if (!items) hidden.push(...KINDS.filter((kind) => `${kind.toLowerCase()}s` === query.resource));
      return items ?? [];
    });
    return (await Promise.all(lists)).flat();
  }
  const [roles, bindings] = await Promise.all([list(ROLES), list(BINDINGS)]);
  return { roles, bindings, hidden: hidden.sort(), namespaces: namespace && hidden.length === 0 ? [namespace] : [] };
}

async function collect<Item, T>(pages: AsyncIterable<readonly Item[]>, transform: (item: Item) => T): Promise<T[]> {
  const items: T[] = [];
  for await (const page of pages) for (const item of page) items.push(transform(item));
  return items;
}
