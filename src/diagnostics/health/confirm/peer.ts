// Failed calls to an address that names a Service.
import type { Facts } from '../../../model/finding';
import { serviceAt } from '../../logs/matching/peers';
import { type Confirmation, confirmation } from '../confirmation';
import type { ClusterView } from './cluster-view';
import { backendOf } from './service';

export function confirmUnreachable(facts: Facts, cluster: ClusterView): Confirmation | undefined {
  const service = serviceIn(facts);
  const backend = service && backendOf(service, cluster);
  if (!backend) return undefined;
  const { ready, evidence } = backend;
  if (ready === undefined) return confirmation('unverified', evidence);
  return ready
    ? confirmation('unverified', evidence, 'Endpoints do not show whether its port and the network are in order.')
    : confirmation('active', evidence);
}

export function confirmName(facts: Facts, cluster: ClusterView): Confirmation | undefined {
  // Where DNS gave no answer at all, the Service is beside the point.
  const service = facts.wording ? undefined : serviceIn(facts);
  const backend = service && backendOf(service, cluster);
  if (!service || !backend) return undefined;
  if (cluster.get('Service', service) === 'absent') return confirmation('active', backend.evidence);
  // A name below a Service's is that of one pod, which may still be missing.
  const isOwnName = facts.address?.split(/[.:]/)[0] === service.name;
  return confirmation(backend.ready && isOwnName ? 'resolved' : 'unverified', backend.evidence);
}

function serviceIn({ address, callerNamespace }: Facts): { namespace: string; name: string } | undefined {
  const { name, namespace = callerNamespace } = serviceAt(address) ?? {};
  return name && namespace ? { namespace, name } : undefined;
}
