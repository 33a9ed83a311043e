import type {
  CoreV1Event,
  V1APIService,
  V1Node,
  V1Pod,
  V1ValidatingWebhookConfiguration,
} from '@kubernetes/client-node';
import type { AnswerShape } from '../../cluster/client/answer-shape';
import { apiPath, type Connection } from '../../cluster/client/connection';
import { unlessRefused } from '../../cluster/errors';
import { readService } from '../../cluster/objects/services';
import type { ServedApis } from '../../cluster/targets/discovery';
import {
  apiServiceUnavailable,
  apiVersionOf,
  discoveryFailed,
  isUnavailable,
} from '../../diagnostics/connection/api-services';
import { checkCaBundle } from '../../diagnostics/connection/ca-bundles';
import type { CheckResult } from '../../diagnostics/connection/diagnosis';
import { type NodeState, stateOf } from '../../diagnostics/connection/nodes';
import { tally } from '../../diagnostics/connection/problem';
import { checkPendingPods } from '../../diagnostics/connection/system-pods';
import { isOptional, servicesOf, type Webhook, webhookUnavailable } from '../../diagnostics/connection/webhooks';
import { describeBackend } from '../../diagnostics/health/confirm/service';
import { plural } from '../../diagnostics/text/plural';
import { firstOfEach } from '../../model/group-by';
import type { Wire } from '../../model/wire';
import { API_SERVICE_SHAPE, EVENT_SHAPE, NODE_SHAPE, POD_SHAPE, WEBHOOK_CONFIGURATION_SHAPE } from './shapes';

const SYSTEM = { apiVersion: 'v1', namespace: 'kube-system' };
const NO_METRICS = 'metrics.k8s.io is not installed, which matters only to kubectl top and to autoscalers.';

/** The checks that the doctor runs once it has logged in. Each rejects if the server refuses its requests. */
export class ClusterChecks {
  constructor(
    private readonly connection: Connection,
    private readonly signal: AbortSignal,
  ) {}

  async apiServices({ kinds, unknown }: ServedApis): Promise<CheckResult> {
    const listing = this.all<V1APIService>('/apis/apiregistration.k8s.io/v1/apiservices', API_SERVICE_SHAPE);
    // A user who may not list APIServices still sees in discovery that a group is down, though not why.
    const all = (await (unknown.length ? unlessRefused(listing) : listing)) ?? [];
    const down = all.filter(isUnavailable);
    const explained = await Promise.all(
      down.map(async (apiService) => {
        const { namespace = '', name } = apiService.spec?.service ?? {};
        const backend = name
          ? describeBackend({ namespace, name }, await readService(this.connection, { namespace, name }, this.signal))
          : undefined;
        return apiServiceUnavailable(apiService, backend?.evidence);
      }),
    );
    const expired = all.flatMap(({ metadata, spec }) => {
      const callee = {
        what: `APIService ${metadata?.name ?? ''}`,
        object: { kind: 'APIService', name: metadata?.name },
      };
      return checkCaBundle({ code: 'apiservice-unavailable', ...callee, caBundle: spec?.caBundle }, Date.now());
    });
    const unexplained = unknown.filter((apiVersion) => !down.some((one) => apiVersionOf(one) === apiVersion));
    const versions = [...kinds.map(({ apiVersion }) => apiVersion), ...unknown, ...all.map(apiVersionOf)];
    return {
      evidence: [
        all.length
          ? tally(all.length, down.length, 'APIService', 'available')
          : 'This user may not list APIServices, so this rests on discovery alone.',
        ...(versions.some((apiVersion) => apiVersion.startsWith('metrics.k8s.io/')) ? [] : [NO_METRICS]),
      ],
      findings: [...expired, ...explained, ...unexplained.map(discoveryFailed)],
    };
  }

  async webhooks(): Promise<CheckResult> {
    const webhooks = (await Promise.all(['Mutating', 'Validating'].map((type) => this.webhooksOf(type)))).flat();
    const services = await Promise.all(
      servicesOf(webhooks).map(async (service) => ({
        service,
        ...describeBackend(service, await readService(this.connection, service, this.signal)),
      })),
    );
    const called = webhooks
      .filter(({ rules }) => rules?.length)
      .sort((a, b) => Number(isOptional(a)) - Number(isOptional(b)));
    const expired = called.flatMap((webhook) => {
      const {
        name,
        configuration: object,
        clientConfig: { caBundle },
      } = webhook;
      return checkCaBundle(
        { code: 'webhook-unavailable', what: `webhook ${name}`, object, caBundle, isOptional: isOptional(webhook) },
        Date.now(),
      );
    });
    const withUrl = webhooks.filter(({ clientConfig }) => clientConfig.url).length;
    const unready = services.filter(({ ready }) => !ready);
    return {
      evidence: [
        tally(services.length, unready.length, 'webhook Service', 'ready'),
        ...unready.filter(({ ready }) => ready === undefined).map(({ evidence }) => evidence),
        ...(withUrl ? [`Not checked: ${plural(withUrl, 'webhook')} with a URL in place of a Service.`] : []),
      ],
      findings: [
        ...unready.filter(({ ready }) => ready === false).map((one) => webhookUnavailable(one.service, one.evidence)),
        // The webhooks of one configuration mostly share their bundle.
        ...firstOfEach(expired, ({ id }) => id),
      ],
    };
  }

  async nodes(): Promise<NodeState[]> {
    const nodes: NodeState[] = [];
    for await (const page of this.connection.list<Wire<V1Node>>('/api/v1/nodes', {
      shape: NODE_SHAPE,
      signal: this.signal,
    })) {
      nodes.push(...page.map(stateOf));
    }
    return nodes;
  }

  async systemPods(nodes: Promise<readonly NodeState[] | undefined>): Promise<CheckResult> {
    const listed = await this.all<V1Pod>(apiPath({ ...SYSTEM, resource: 'pods' }), POD_SHAPE, 'status.phase=Pending');
    const pods = listed.filter(({ metadata }) => !metadata?.deletionTimestamp);
    if (!pods.length) return { evidence: [`No pod in ${SYSTEM.namespace} is Pending.`], findings: [] };
    const events = await unlessRefused(
      this.all<CoreV1Event>(
        apiPath({ ...SYSTEM, resource: 'events' }),
        EVENT_SHAPE,
        'type=Warning,involvedObject.kind=Pod',
      ),
    );
    const timeOf = (event: Wire<CoreV1Event>): string => event.lastTimestamp ?? event.eventTime ?? '';
    const oldestFirst = (events ?? []).sort((a, b) => timeOf(a).localeCompare(timeOf(b)));
    const warnings = new Map(oldestFirst.map(({ involvedObject, message }) => [involvedObject.uid, message]));
    const pending = pods.map((pod) => ({ pod, warning: warnings.get(pod.metadata?.uid) }));
    return {
      evidence: [`Pending in ${SYSTEM.namespace}: ${plural(pods.length, 'pod')}.`],
      findings: checkPendingPods(pending, await nodes, Date.now()),
    };
  }

  private async webhooksOf(type: string): Promise<Webhook[]> {
    const kind = `${type}WebhookConfiguration`;
    const path = apiPath({ apiVersion: 'admissionregistration.k8s.io/v1', resource: `${kind.toLowerCase()}s` });
    return (await this.all<V1ValidatingWebhookConfiguration>(path, WEBHOOK_CONFIGURATION_SHAPE)).flatMap(
      ({ metadata, webhooks = [] }) =>
        webhooks.map((webhook) => ({ ...webhook, configuration: { kind, name: metadata?.name } })),
    );
  }

  private all<T>(path: string, shape: AnswerShape, fieldSelector?: string): Promise<Wire<T>[]> {
    return this.connection.all<Wire<T>>(path, { query: { fieldSelector }, shape, signal: this.signal });
  }
}
