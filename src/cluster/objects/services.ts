import type { V1Endpoints, V1EndpointSlice, V1Service } from '@kubernetes/client-node';
import type { Lookup, ObjectName, ServiceState } from '../../diagnostics/health/confirm/cluster-view';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { ApiError, unlessRefused } from '../errors';
import { lookUp } from './lookup';

/** A Service and its endpoints. Rejects only if the connection fails, or the signal aborts. */
export function readService(
  connection: Connection,
  { namespace, name }: ObjectName,
  signal?: AbortSignal,
): Promise<Lookup<ServiceState>> {
  const read = async (): Promise<ServiceState> => {
    const path = apiPath({ apiVersion: 'v1', resource: 'services', namespace, name });
    const { spec } = await connection.json<Wire<V1Service>>(path, { signal });
    if (spec?.type === 'ExternalName') return { externalName: spec.externalName ?? '' };
    return { selector: spec?.selector ?? {}, endpoints: await readEndpoints(connection, { namespace, name }, signal) };
  };
  return lookUp(read()).catch((error: unknown) => {
    if (!(error instanceof ApiError)) throw error;
    return { error: error.message };
  });
}

/** From EndpointSlices, or else from the older Endpoints object. */
async function readEndpoints(
  connection: Connection,
  { namespace, name }: ObjectName,
  signal?: AbortSignal,
): Promise<{ ready: boolean }[]> {
  // An empty slice has null for its endpoints, whatever the client library's type says.
  const slices = await unlessRefused(
    connection.all<Partial<Wire<V1EndpointSlice>>>(
      apiPath({ apiVersion: 'discovery.k8s.io/v1', resource: 'endpointslices', namespace }),
      { query: { labelSelector: `kubernetes.io/service-name=${name}` }, signal },
    ),
  );
  const endpoints = slices?.flatMap((slice) => slice.endpoints ?? []);
  if (endpoints?.length) return endpoints.map(({ conditions }) => ({ ready: conditions?.ready !== false }));
  const { subsets } = await connection
    .json<Wire<V1Endpoints>>(apiPath({ apiVersion: 'v1', resource: 'endpoints', namespace, name }), { signal })
    .catch((error: unknown): Wire<V1Endpoints> => {
      if (error instanceof ApiError && (error.status === 404 || slices)) return {};
      throw error;
    });
  return (subsets ?? []).flatMap(({ addresses, notReadyAddresses }) => [
    ...(addresses ?? []).map(() => ({ ready: true })),
    ...(notReadyAddresses ?? []).map(() => ({ ready: false })),
  ]);
}
