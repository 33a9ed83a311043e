import type { V1Endpoints, V1EndpointSlice, V1Service } from '@kubernetes/client-node';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { ApiError, unlessRefused } from '../errors';

interface ServiceName {
  readonly namespace: string;
  readonly name: string;
}

export interface Backend {
  /** Undefined where this user cannot tell. */
  readonly ready: boolean | undefined;
  readonly evidence: string;
}

/** Follows a Service to its endpoints. Rejects only if the connection fails, or the signal aborts. */
export async function describeBackend(
  connection: Connection,
  service: ServiceName,
  signal?: AbortSignal,
): Promise<Backend> {
  const { namespace, name } = service;
  const subject = `Service ${namespace}/${name}`;
  try {
    const path = apiPath({ apiVersion: 'v1', resource: 'services', namespace, name });
    const { spec } = await connection.json<Wire<V1Service>>(path, { signal });
    if (spec?.type === 'ExternalName') {
      return { ready: undefined, evidence: `${subject} points outside the cluster, at ${spec.externalName ?? ''}.` };
    }
    const endpoints = await readinessOf(connection, service, signal);
    const ready = endpoints.filter(Boolean).length;
    if (endpoints.length) {
      return { ready: ready > 0, evidence: `${subject} has ${ready} of ${endpoints.length} endpoints ready.` };
    }
    const selector = Object.entries(spec?.selector ?? {}).map((pair) => pair.join('='));
    const why = selector.length ? `: no running pod matches ${selector.join(',')}` : '';
    return { ready: false, evidence: `${subject} has no endpoints${why}.` };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 404) return { ready: false, evidence: `${subject} does not exist.` };
    const why = error.status === 403 ? 'this user may not read it' : error.message.replace(/\.$/, '');
    return { ready: undefined, evidence: `${subject} was not checked: ${why}.` };
  }
}

/** Whether each endpoint is ready: from EndpointSlices, or else from the Endpoints that they replace. */
async function readinessOf(
  connection: Connection,
  { namespace, name }: ServiceName,
  signal?: AbortSignal,
): Promise<boolean[]> {
  const slices = await unlessRefused(
    connection.all<Wire<V1EndpointSlice>>(
      apiPath({ apiVersion: 'discovery.k8s.io/v1', resource: 'endpointslices', namespace }),
      { query: { labelSelector: `kubernetes.io/service-name=${name}` }, signal },
    ),
  );
  // An empty slice has null for its endpoints, whatever the type says.
  const endpoints = slices?.flatMap((slice) => (slice as Partial<typeof slice>).endpoints ?? []);
  if (endpoints?.length) return endpoints.map(({ conditions }) => conditions?.ready !== false);
  const { subsets = [] } = await connection
    .json<Wire<V1Endpoints>>(apiPath({ apiVersion: 'v1', resource: 'endpoints', namespace, name }), { signal })
    .catch((error: unknown): Wire<V1Endpoints> => {
      if (error instanceof ApiError && (error.status === 404 || slices)) return {};
      throw error;
    });
  return subsets.flatMap(({ addresses = [], notReadyAddresses = [] }) => [
    ...addresses.map(() => true),
    ...notReadyAddresses.map(() => false),
  ]);
}
