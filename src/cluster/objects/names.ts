import type { V1ObjectMeta } from '@kubernetes/client-node';
import type { Lookup, Release, TypedName } from '../../diagnostics/health/confirm/cluster-view';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { lookUp } from './lookup';

/** Asks for a table's row alone. Even a Secret's metadata can hold its values, in kubectl's last-applied annotation. */
export async function readPresence(connection: Connection, name: TypedName): Promise<Lookup<'present'>> {
  const row = await lookUp(
    connection.json<object>(apiPath(name), {
      accept: 'application/json;as=Table;v=v1;g=meta.k8s.io',
      query: { includeObject: 'None' },
    }),
  );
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
