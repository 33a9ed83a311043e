import type { V1ServiceAccount } from '@kubernetes/client-node';
import type { Account, ClusterPolicy } from '../../diagnostics/rbac/policy';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { unlessRefused } from '../errors';
import { RecentAnswers } from '../recent-answers';
import type { ResourceQuery } from './informer';
import { BINDINGS, ROLES } from './queries';

const KINDS = ['ClusterRole', 'ClusterRoleBinding', 'Role', 'RoleBinding'];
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
  const pages = connection.list<Wire<V1ServiceAccount>>(path, { metadataOnly: true });
  return unlessRefused(collect(pages, ({ metadata }) => ({ namespace, name: metadata?.name ?? '' })));
}

async function readScope(connection: Connection, namespace: string | undefined): Promise<ClusterPolicy> {
  const hidden: string[] = [];
  async function list<T>(sources: readonly ResourceQuery<T>[]): Promise<T[]> {
    const inScope = sources.filter(({ clusterScoped }) => !(namespace && clusterScoped));
    const lists = inScope.map(async (source) => {
      const pages = connection.list<object>(apiPath({ ...source, namespace }));
      const items = await unlessRefused(collect(pages, (item) => source.transform(item)));
      if (!items) hidden.push(...KINDS.filter((kind) => `${kind.toLowerCase()}s` === source.resource));
      return items ?? [];
    });
    return (await Promise.all(lists)).flat();
  }
  const [roles, bindings] = await Promise.all([list(ROLES), list(BINDINGS)]);
  return { roles, bindings, hidden: hidden.sort(), namespaces: namespace && hidden.length === 0 ? [namespace] : [] };
}

async function collect<Item, T>(pages: AsyncIterable<readonly Item[]>, slim: (item: Item) => T): Promise<T[]> {
  const items: T[] = [];
  for await (const page of pages) for (const item of page) items.push(slim(item));
  return items;
}
