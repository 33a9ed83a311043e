import type { V1ObjectMeta } from '@kubernetes/client-node';
import type { Lookup, Release, TypedName } from '../../diagnostics/health/confirm/cluster-view';
import type { Wire } from '../../model/wire';
import type { ResourceAddress } from '../client/api-path';
import { apiPath, type Connection } from '../client/connection';
import { ApiError } from '../errors';
import { lookUp } from './lookup';

/** A table's rows alone. Even a Secret's metadata can hold its values, in kubectl's last-applied annotation. */
const ROWS_ONLY = { accept: 'application/json;as=Table;v=v1;g=meta.k8s.io', query: { includeObject: 'None' } };
const ROWS_A_PAGE = 1000;
const MAX_PAGES = 20;

interface Table {
  readonly metadata: { readonly continue?: string };
  readonly columnDefinitions: readonly { readonly name: string }[];
  readonly rows: readonly { readonly cells?: readonly unknown[] }[];
}

/** One column of what `kubectl get` prints, by its title in any case. */
export async function readColumn(connection: Connection, list: ResourceAddress, title: string): Promise<Set<string>> {
  const path = apiPath(list);
  const values = new Set<string>();
  let token: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const { metadata, columnDefinitions, rows } = await connection.json<Table>(path, {
      ...ROWS_ONLY,
      query: { ...ROWS_ONLY.query, limit: ROWS_A_PAGE, continue: token },
      shape: { metadata: { 'continue?': 'string' }, columnDefinitions: [{ name: 'string' }], rows: [{}] },
    });
    const column = columnDefinitions.findIndex(({ name }) => name.toLowerCase() === title.toLowerCase());
    if (column < 0 && rows.length > 0) throw new ApiError(502, `The table of ${path} has no column ${title}.`);
    for (const { cells } of rows) if (typeof cells?.[column] === 'string') values.add(cells[column]);
    token = metadata.continue;
    if (!token) return values;
  }
  throw new ApiError(502, `There are over ${ROWS_A_PAGE * MAX_PAGES} at ${path}.`);
}

export async function readPresence(connection: Connection, name: TypedName): Promise<Lookup<'present'>> {
  const row = await lookUp(connection.json<object>(apiPath(name), ROWS_ONLY));
  return typeof row === 'string' ? row : 'present';
}

/** The release that Helm's annotations name. A Secret's metadata is never read, for the reason above. */
export async function readRelease(connection: Connection, name: TypedName): Promise<Lookup<Release | 'withheld'>> {
  if (name.resource === 'secrets') {
    const presence = await readPresence(connection, name);
    return presence === 'present' ? 'withheld' : presence;
  }
  const object = await lookUp(
    connection.json<{ metadata?: Wire<V1ObjectMeta> }>(apiPath(name), {
      accept: 'application/json;as=PartialObjectMetadata;v=v1;g=meta.k8s.io',
    }),
  );
  if (typeof object === 'string') return object;
  const { annotations, labels } = object.metadata ?? {};
  return {
    name: annotations?.['meta.helm.sh/release-name'],
    namespace: annotations?.['meta.helm.sh/release-namespace'],
    isLabelled: labels?.['app.kubernetes.io/managed-by'] === 'Helm',
  };
}
