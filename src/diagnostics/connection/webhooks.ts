import type { V1ValidatingWebhook } from '@kubernetes/client-node';
import type { Finding, ObjectReference } from '../../model/finding';
import type { Wire } from '../../model/wire';
import { connectionFinding, someOf } from './problem';

/** A mutating webhook has all of these fields too. */
export type Webhook = Wire<V1ValidatingWebhook> & { readonly configuration: ObjectReference };

export interface WebhookService {
  readonly namespace: string;
  readonly name: string;
  readonly webhooks: Webhook[];
}

export function isOptional({ failurePolicy }: Webhook): boolean {
  return failurePolicy === 'Ignore';
}

/** A webhook with a URL has no endpoints to look at, and one without rules is never called. */
export function servicesOf(webhooks: readonly Webhook[]): WebhookService[] {
  const services = new Map<string, WebhookService>();
  for (const webhook of webhooks) {
    if (!webhook.clientConfig.service || !webhook.rules?.length) continue;
    const { namespace, name } = webhook.clientConfig.service;
    const service = services.get(`${namespace}/${name}`) ?? { namespace, name, webhooks: [] };
    service.webhooks.push(webhook);
    services.set(`${namespace}/${name}`, service);
  }
  return [...services.values()];
}

/** One finding for a Service, however many webhooks it serves. `backend` says what is wrong with it. */
export function webhookUnavailable({ namespace, name, webhooks }: WebhookService, backend: string): Finding {
  const blocking = webhooks.filter((webhook) => !isOptional(webhook));
  const affected = blocking.length ? blocking : webhooks;
  const names = [...new Set(affected.map((webhook) => webhook.name))];
  const requests = someOf([...new Set(affected.flatMap(requestsOf))]);
  const effect = blocking.length ? `That blocks ${requests}` : `With failurePolicy Ignore, ${requests} goes unchecked`;
  const configuration = affected[0]?.configuration;
  return connectionFinding('webhook-unavailable', {
    severity: blocking.length ? 'error' : 'warning',
    // One configuration may call several Services.
    key: `${namespace}/${name}`,
    title: `Webhook ${names[0] ?? ''} has no endpoints`,
    fact: `${names.length > 1 ? 'Webhooks' : 'Webhook'} ${someOf(names, 3)} cannot be called. ${backend} ${effect}.`,
    cause: 'Its pods are down, or its operator was removed and the webhook configuration was left behind.',
    nextStep:
      `Get the pods behind Service ${namespace}/${name} ready, or, if they are gone for good, ` +
      `delete ${configuration?.kind ?? ''} ${configuration?.name ?? ''}.`,
    object: configuration,
    facts: { webhook: names[0] ?? '', service: name, serviceNamespace: namespace },
  });
}

/** As in "create/update of deployments.apps". */
function requestsOf({ rules = [], namespaceSelector, objectSelector, matchConditions }: Webhook): string[] {
  const narrowed = [namespaceSelector, objectSelector, matchConditions].some((part) => Object.keys(part ?? {}).length);
  return rules.flatMap(({ operations = [], apiGroups = [], resources = [] }) => {
    const verbs = operations.includes('*') ? 'every change' : operations.join('/').toLowerCase();
    const targets = apiGroups.flatMap((group) => resources.map((resource) => describeResource(resource, group)));
    return targets.map((target) => `${verbs} of ${target}${narrowed ? ' that it selects' : ''}`);
  });
}

function describeResource(resource: string, group: string): string {
  const everything = resource === '*' || resource === '*/*';
  if (group === '*') return everything ? 'all resources' : resource;
  if (everything) return `all resources in ${group || 'the core group'}`;
  return group ? `${resource}.${group}` : resource;
}
