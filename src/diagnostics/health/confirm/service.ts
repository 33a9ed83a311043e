import type { ClusterView, Lookup, ObjectName, ServiceState } from './cluster-view';

/** Whether the Service behind a webhook or an APIService has a ready endpoint. */
interface Backend {
  /** Undefined where this user cannot tell. */
  readonly ready: boolean | undefined;
  readonly evidence: string;
}

export function backendOf({ namespace, name }: Required<ObjectName>, cluster: ClusterView): Backend | undefined {
  const service = cluster.get('Service', { namespace, name });
  return service && describeBackend({ namespace, name }, service);
}

export function describeBackend({ namespace, name }: Required<ObjectName>, service: Lookup<ServiceState>): Backend {
  const backend = (ready: boolean | undefined, fact: string): Backend => ({
    ready,
    evidence: `Service ${namespace}/${name} ${fact}.`,
  });
  if (service === 'absent') return backend(false, 'does not exist');
  if (service === 'forbidden') return backend(undefined, 'was not checked: this user may not read it');
  if ('error' in service) return backend(undefined, `was not checked: ${service.error.replace(/\.$/, '')}`);
  if ('externalName' in service) return backend(undefined, `points outside the cluster, at ${service.externalName}`);

  const { endpoints } = service;
  const ready = endpoints.filter((endpoint) => endpoint.ready).length;
  if (endpoints.length > 0) return backend(ready > 0, `has ${ready} of ${endpoints.length} endpoints ready`);
  const selector = Object.entries(service.selector).map((pair) => pair.join('='));
  return backend(false, `has no endpoints${selector.length ? `: no running pod matches ${selector.join(',')}` : ''}`);
}
