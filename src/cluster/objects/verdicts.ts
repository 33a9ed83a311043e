import type { V1APIService, V1Namespace, V1ValidatingWebhookConfiguration } from '@kubernetes/client-node';
import { type Confirmation, confirmation } from '../../diagnostics/health/confirmation';
import { statusOf } from '../../diagnostics/health/pods/pod';
import { statusFindings } from '../../diagnostics/health/pods/status-findings';
import type { Code } from '../../model/codes';
import { splitApiVersion } from '../../model/discovery';
import type { Wire } from '../../model/wire';
import { apiPath, type Connection } from '../client/connection';
import { isRefusal, unlessRefused } from '../errors';
import { describeBackend } from './services';
import { readPod } from './workloads';

// Names from a log are only ever looked up on the API server. No address that it gives is dialled.
type Facts = Readonly<Partial<Record<string, string>>>;
type Webhook = NonNullable<Wire<V1ValidatingWebhookConfiguration>['webhooks']>[number];

const ENDED_BY_ENDPOINTS = new Set(['no-endpoints', 'no-service', 'refused']);

/** Undefined if the user may not read APIServices. */
export async function judgeApiService(connection: Connection, apiVersion: string): Promise<Confirmation | undefined> {
  const { group, version } = splitApiVersion(apiVersion);
  const name = `${version}.${group}`;
  const path = apiPath({ apiVersion: 'apiregistration.k8s.io/v1', resource: 'apiservices', name });
  const found = await lookUp(connection.json<Wire<V1APIService>>(path));
  if (found === 'hidden') return undefined;
  if (found === 'absent') return confirmation('active', `No APIService ${name} is registered.`);
  const { status, message, reason } = found.status?.conditions?.find(({ type }) => type === 'Available') ?? {};
  if (status === 'True') return confirmation('resolved', `APIService ${name} is available now.`);
  const { namespace, name: service } = found.spec?.service ?? {};
  const backend =
    namespace && service ? [(await describeBackend(connection, { namespace, name: service })).evidence] : [];
  return confirmation(
    'active',
    `APIService ${name} is not available: ${message ?? reason ?? 'it has no status yet'}`,
    ...backend,
  );
}

export async function judgeWebhook(connection: Connection, facts: Facts): Promise<Confirmation | undefined> {
  const { webhook: name, service, serviceNamespace, reason = '' } = facts;
  const logged = service && serviceNamespace ? { namespace: serviceNamespace, name: service } : undefined;
  const webhooks = name ? await unlessRefused(readWebhooks(connection, name)) : undefined;
  if (webhooks?.length === 0) return confirmation('resolved', `No webhook ${name ?? ''} is registered any more.`);

  // A webhook's name is unique only within its configuration.
  const services = webhooks?.flatMap(({ clientConfig }) => clientConfig.service ?? []);
  const target = services ? (services.find((each) => each.name === service) ?? services[0]) : logged;
  if (!target) {
    if (webhooks) return confirmation('unverified', `Webhook ${name ?? ''} is called at a URL, which is not followed.`);
    return name
      ? confirmation('unverified', 'You may not read webhook configurations, so its Service is unknown.')
      : undefined;
  }
  const { ready, evidence } = await describeBackend(connection, target);
  if (ready === undefined) return confirmation('unverified', evidence);
  if (!ready) return confirmation('active', evidence);
  if (ENDED_BY_ENDPOINTS.has(reason)) return confirmation('resolved', evidence);
  return confirmation(
    'unverified',
    evidence,
    'Endpoints do not show whether its certificate and the network are in order.',
  );
}

export async function judgeNamespace(
  connection: Connection,
  { namespace: name }: Facts,
): Promise<Confirmation | undefined> {
  if (!name) return undefined;
  const found = await lookUp(
    connection.json<Wire<V1Namespace>>(apiPath({ apiVersion: 'v1', resource: 'namespaces', name })),
  );
  if (found === 'hidden') return confirmation('unverified', `You may not read namespace ${name}.`);
  if (found === 'absent') return confirmation('resolved', `Namespace ${name} is gone.`);
  if (found.status?.phase !== 'Terminating') return confirmation('resolved', `Namespace ${name} is Active again.`);
  const holds = (found.status.conditions ?? []).flatMap(({ status, message }) =>
    status === 'True' && message ? message : [],
  );
  return confirmation('active', `Namespace ${name} is still Terminating.`, ...holds);
}

/** For an entry that says of some pod that it cannot run. */
export async function judgePod(connection: Connection, code: Code, facts: Facts): Promise<Confirmation | undefined> {
  const { namespace, pod: name } = facts;
  if (!namespace || !name) return undefined;
  const pod = await lookUp(readPod(connection, { namespace, name }));
  if (pod === 'hidden') return confirmation('unverified', `You may not read pod ${namespace}/${name}.`);
  if (pod === 'absent')
    return confirmation('unverified', `Pod ${namespace}/${name} is gone, and another may have its fault.`);
  const same = statusFindings(pod, Date.now()).find((finding) => finding.code === code);
  const status = `Pod ${namespace}/${name} is ${statusOf(pod)}.`;
  return confirmation(same?.state ?? (pod.ready ? 'resolved' : 'unverified'), status, ...(same?.evidence ?? []));
}

async function readWebhooks(connection: Connection, name: string): Promise<Webhook[]> {
  const lists = ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations'].map((resource) =>
    connection.all<Wire<V1ValidatingWebhookConfiguration>>(
      apiPath({ apiVersion: 'admissionregistration.k8s.io/v1', resource }),
    ),
  );
  const webhooks = (await Promise.all(lists)).flat().flatMap((configuration) => configuration.webhooks ?? []);
  return webhooks.filter((webhook) => webhook.name === name);
}

async function lookUp<T extends object>(answer: Promise<T>): Promise<T | 'absent' | 'hidden'> {
  return answer.catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    return error.status === 403 ? 'hidden' : 'absent';
  });
}
