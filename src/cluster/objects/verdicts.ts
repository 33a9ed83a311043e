import type { V1APIService, V1Namespace, V1ValidatingWebhookConfiguration } from '@kubernetes/client-node';
import { statusOf } from '../../diagnostics/health/pod';
import { statusFindings } from '../../diagnostics/health/status-findings';
import { type Verdict, verdict } from '../../diagnostics/health/verdict';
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
export async function judgeApiService(connection: Connection, apiVersion: string): Promise<Verdict | undefined> {
  const { group, version } = splitApiVersion(apiVersion);
  const name = `${version}.${group}`;
  const path = apiPath({ apiVersion: 'apiregistration.k8s.io/v1', resource: 'apiservices', name });
  const found = await lookUp(connection.json<Wire<V1APIService>>(path));
  if (found === 'hidden') return undefined;
  if (found === 'absent') return verdict('active', `No APIService ${name} is registered.`);
  const { status, message, reason } = found.status?.conditions?.find(({ type }) => type === 'Available') ?? {};
  if (status === 'True') return verdict('resolved', `APIService ${name} is available now.`);
  const { namespace, name: service } = found.spec?.service ?? {};
  const backend =
    namespace && service ? [(await describeBackend(connection, { namespace, name: service })).evidence] : [];
  return verdict(
    'active',
    `APIService ${name} is not available: ${message ?? reason ?? 'it has no status yet'}`,
    ...backend,
  );
}

export async function judgeWebhook(connection: Connection, facts: Facts): Promise<Verdict | undefined> {
  const { webhook: name, service, serviceNamespace, reason = '' } = facts;
  const logged = service && serviceNamespace ? { namespace: serviceNamespace, name: service } : undefined;
  const webhooks = name ? await unlessRefused(readWebhooks(connection, name)) : undefined;
  if (webhooks?.length === 0) return verdict('resolved', `No webhook ${name ?? ''} is registered any more.`);

  // A webhook's name is unique only within its configuration.
  const services = webhooks?.flatMap(({ clientConfig }) => clientConfig.service ?? []);
  const target = services ? (services.find((each) => each.name === service) ?? services[0]) : logged;
  if (!target) {
    if (webhooks) return verdict('unverified', `Webhook ${name ?? ''} is called at a URL, which is not followed.`);
    return name
      ? verdict('unverified', 'You may not read webhook configurations, so its Service is unknown.')
      : undefined;
  }
  const { ready, evidence } = await describeBackend(connection, target);
  if (ready === undefined) return verdict('unverified', evidence);
  if (!ready) return verdict('active', evidence);
  if (ENDED_BY_ENDPOINTS.has(reason)) return verdict('resolved', evidence);
  return verdict('unverified', evidence, 'Endpoints do not show whether its certificate and the network are in order.');
}

export async function judgeNamespace(connection: Connection, { namespace: name }: Facts): Promise<Verdict | undefined> {
  if (!name) return undefined;
  const found = await lookUp(
    connection.json<Wire<V1Namespace>>(apiPath({ apiVersion: 'v1', resource: 'namespaces', name })),
  );
  if (found === 'hidden') return verdict('unverified', `You may not read namespace ${name}.`);
  if (found === 'absent') return verdict('resolved', `Namespace ${name} is gone.`);
  if (found.status?.phase !== 'Terminating') return verdict('resolved', `Namespace ${name} is Active again.`);
  const holds = (found.status.conditions ?? []).flatMap(({ status, message }) =>
    status === 'True' && message ? message : [],
  );
  return verdict('active', `Namespace ${name} is still Terminating.`, ...holds);
}

/** For an entry that says of some pod that it cannot run. */
export async function judgePod(connection: Connection, code: Code, facts: Facts): Promise<Verdict | undefined> {
  const { namespace, pod: name } = facts;
  if (!namespace || !name) return undefined;
  const pod = await lookUp(readPod(connection, { namespace, name }));
  if (pod === 'hidden') return verdict('unverified', `You may not read pod ${namespace}/${name}.`);
  if (pod === 'absent')
    return verdict('unverified', `Pod ${namespace}/${name} is gone, and another may have its fault.`);
  const same = statusFindings(pod, Date.now()).find((finding) => finding.code === code);
  const status = `Pod ${namespace}/${name} is ${statusOf(pod)}.`;
  return verdict(same?.state ?? (pod.ready ? 'resolved' : 'unverified'), status, ...(same?.evidence ?? []));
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
