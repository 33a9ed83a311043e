import type { Facts } from '../../../model/finding';
import { type Confirmation, confirmation } from '../confirmation';
import type { ClusterView, ObjectName } from './cluster-view';
import { backendOf } from './service';

/** The reasons for a failed call that a ready endpoint puts an end to. */
const ENDED_BY_ENDPOINTS = new Set(['no-endpoints', 'no-service', 'refused']);

export function confirmWebhook(facts: Facts, cluster: ClusterView): Confirmation | undefined {
  const { webhook: name, service, serviceNamespace: namespace, reason = '' } = facts;
  const logged = service && namespace ? { namespace, name: service } : undefined;
  if (!name) return logged && confirmByService(logged, reason, cluster);

  const webhooks = cluster.get('Webhook', { name });
  if (!webhooks) return undefined;
  if (webhooks === 'forbidden') {
    return logged
      ? confirmByService(logged, reason, cluster)
      : confirmation('unverified', 'You may not read webhook configurations, so its Service is unknown.');
  }
  if (webhooks.length === 0) return confirmation('resolved', `No webhook ${name} is registered any more.`);

  const services = webhooks.flatMap(({ clientConfig }) => clientConfig.service ?? []);
  const configured = services.find((each) => each.name === service) ?? services[0];
  return configured
    ? confirmByService(configured, reason, cluster)
    : confirmation('unverified', `Webhook ${name} is called at a URL, which is not followed.`);
}

function confirmByService(
  service: Required<ObjectName>,
  reason: string,
  cluster: ClusterView,
): Confirmation | undefined {
  const backend = backendOf(service, cluster);
  if (!backend) return undefined;
  const { ready, evidence } = backend;
  if (ready === undefined) return confirmation('unverified', evidence);
  if (!ready) return confirmation('active', evidence);
  if (ENDED_BY_ENDPOINTS.has(reason)) return confirmation('resolved', evidence);
  return confirmation(
    'unverified',
    evidence,
    'Endpoints do not show whether its certificate and the network are in order.',
  );
}
