import type { Facts } from '../../../model/finding';
import { DNS_LABEL, merged } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

const CALL_FAILURES = {
  tls: /x509: |tls: /,
  'no-endpoints': /no endpoints available/,
  'no-service': /service "[^"]{1,63}" not found/,
  refused: /connection refused/,
  timeout: /deadline exceeded|Timeout exceeded|timeout(?![=\w])|no route to host/,
};

const CALL_FAILURE_WORDS: Readonly<Partial<Record<string, string>>> = {
  tls: 'TLS failed',
  'no-endpoints': 'its Service has no endpoints',
  'no-service': 'its Service is not there',
  refused: 'connection refused',
  timeout: 'no answer',
};

export const webhookUnavailable: LogClass = {
  code: 'webhook-unavailable',
  rank: 130,
  severity: 'error',
  patterns: [
    /ailed calling (?:admission )?webhook(?:,? failing (?:open|closed))? ?["']?(?<webhook>[\w.-]*\w)?/,
    /failed to connect to webhook "(?<webhook>[^"]{1,253})"/,
    /conversion webhook for (?<apiVersion>[\w./-]{1,320}), Kind=(?<kind>\w{1,63}) failed/,
    /failed to call webhook: /,
  ],
  // The second line of a wrapped message
  complaintPatterns: [/Post "?https:\/\/[a-z\d.-]{1,130}\.svc:\d{1,5}\/\S{0,300}\?timeout=\d{1,2}s"?: /],
  factPatterns: [/(?:https:\/\/|service ")(?<service>[a-z\d-]{1,63})\.(?<serviceNamespace>[a-z\d-]{1,63})\.svc\b/],
  facts: (captured, entry) =>
    merged(captured, { reason: Object.entries(CALL_FAILURES).find(([, wording]) => wording.test(entry))?.[0] }),
  factForms: { service: DNS_LABEL, serviceNamespace: DNS_LABEL },
  identity: ['webhook', 'kind'],
  title: (facts) => `${webhookName(facts)} cannot be called`,
  message: (facts) => {
    const why = CALL_FAILURE_WORDS[facts.reason ?? ''];
    return `${webhookName(facts)} could not be called${why ? ` (${why})` : ''}, so the requests that it handles fail. Check its pods and its certificate.`;
  },
  meaning:
    'The API server has to call this webhook before it can answer, and the call failed. The object itself was not judged.',
  cause: ({ reason }) => {
    if (reason === 'tls')
      return "The webhook's certificate has expired, is for another name, or does not match the configured caBundle.";
    return reason !== 'timeout'
      ? 'Its pods are not ready yet, or it was uninstalled and its configuration was left behind.'
      : "A firewall or NetworkPolicy keeps the control plane from the webhook's port, or the webhook is overloaded.";
  },
  nextStep: ({ service, serviceNamespace }) =>
    service && serviceNamespace
      ? `See whether its Service has ready endpoints: kubectl describe service ${service} -n ${serviceNamespace}`
      : 'Find its Service, and check the pods behind it: kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations -o yaml',
  docs: { facts: { kind: 'for a conversion webhook', apiVersion: 'for a conversion webhook' } },
  examples: [
    {
      text: 'failed calling webhook "check.example.com": failed to call webhook: Post "https://check.ops.svc:443/v?timeout=10s": dial tcp 10.43.0.9:443: connect: connection refused',
      facts: { webhook: 'check.example.com', service: 'check', serviceNamespace: 'ops', reason: 'refused' },
    },
    {
      text: 'failed to connect to webhook "check.example.com": context deadline exceeded',
      facts: { webhook: 'check.example.com', reason: 'timeout' },
    },
    {
      text: 'Failed to list *v1.Backup: conversion webhook for example.com/v1beta1, Kind=Backup failed: x509: certificate has expired',
      facts: { kind: 'Backup', reason: 'tls' },
    },
    {
      text: 'failed to call webhook: Post "https://check.ops.svc:443/v?timeout=10s": service "check" not found',
      facts: { reason: 'no-service' },
    },
    {
      text: 'Post "https://check.ops.svc:443/v?timeout=10s": no endpoints available for service "check"',
      facts: { service: 'check', reason: 'no-endpoints' },
    },
  ],
};

function webhookName({ webhook, kind }: Facts): string {
  if (webhook) return `Webhook ${webhook}`;
  return kind ? `The conversion webhook of ${kind}` : 'A webhook';
}

export const admissionDenied: LogClass = {
  code: 'admission-denied',
  rank: 120,
  severity: 'error',
  patterns: [
    /dmission webhook ["']?(?<webhook>[^"' ]{1,253})["']? denied the request(?:: (?<reason>.{1,2000}))?/,
    /ValidatingAdmissionPolicy ["'](?<policy>[^"']{1,253})["'](?: with binding \S{1,260})? denied request(?:: (?<reason>.{1,2000}))?/,
    /admission webhook.{0,300} denied the request/,
    // Gatekeeper's and Kyverno's own logs
    /denied admission\b(?!.{0,1000}"constraint_action": ?"(?:dryrun|warn))(?:.{0,1000}"constraint_name": ?"(?<policy>[^"]{1,253}))?/,
    /was blocked due to the following policies/,
  ],
  identity: ['webhook', 'policy'],
  title: ({ webhook, policy = 'an admission policy' }) => `Denied by ${webhook ?? policy}`,
  message: ({ webhook, policy, reason }) =>
    `${webhook ? `Webhook ${webhook}` : `Admission policy${policy ? ` ${policy}` : ''}`} denied the request${reason ? `: ${reason}` : '. Change the object to meet it.'}`,
  meaning: 'An admission webhook or policy examined the object and said no. RBAC and the schema are not at fault.',
  cause: 'The object breaks a policy of this cluster, or a rule of the operator that owns its kind.',
  nextStep:
    "Change the object as the reason says, or ask the policy's owner for an exemption. To try a change: kubectl apply --dry-run=server -f FILE",
  examples: [
    {
      text: 'admission webhook "check.example.com" denied the request: field is immutable',
      facts: { webhook: 'check.example.com' },
    },
    {
      text: `jobs.batch "a" is forbidden: ValidatingAdmissionPolicy 'owners' with binding 'all' denied request: no owner`,
      facts: { policy: 'owners' },
    },
    'admission webhook denied the request: replicas must be odd',
    {
      text: 'denied admission {"process": "admission", "event_type": "violation", "constraint_name": "must-have-owner", "constraint_action": "deny"}',
      facts: { policy: 'must-have-owner' },
    },
    'resource Deployment/shop/web was blocked due to the following policies',
  ],
};

const GROUP_VERSION = /(?<apiVersion>[\w.-]{1,253}\/v\w{1,30})/.source;
const API_SERVICE = /(?<version>v\d\w{0,30})\.(?<group>[a-z\d.-]{0,252}[a-z])/.source;
/** Rules out failures that are not an aggregated API's fault: no connection, a refused login, or a missing CRD. */
const OTHER_CAUSE = /(?!: (?:Get |Unauthorized|the server has asked|no matches|the server could not find))/.source;

export const apiserviceUnavailable: LogClass = {
  code: 'apiservice-unavailable',
  rank: 400,
  severity: (facts) => (lacksMetrics(facts) ? 'warning' : 'error'),
  patterns: [
    new RegExp(`apiservices(?:\\.apiregistration\\.k8s\\.io)? "${API_SERVICE}" (?<absent>not found)`),
    new RegExp(`complete list of server APIs: ${GROUP_VERSION}\\b${OTHER_CAUSE}`),
    new RegExp(
      `(?<!API group resources: unable to retrieve the )complete list of server APIs: ${GROUP_VERSION}: the server could not find`,
    ),
    new RegExp(`t get resource list for ${GROUP_VERSION}\\b${OTHER_CAUSE}`),
    new RegExp(`t get resource list for ${GROUP_VERSION}: the server could not find`),
    // The metrics APIs are always aggregated, so a refusal from one is not about the client's login.
    /complete list of server APIs: (?<apiVersion>[a-z.]{0,30}metrics\.k8s\.io\/v\w{1,30}): (?!Get )/,
    new RegExp(`stale GroupVersion discovery(?:: ${GROUP_VERSION})?`),
    new RegExp(`empty response for: ${GROUP_VERSION}`),
    new RegExp(`failing or missing response from (?:\\S{1,300}/apis/${GROUP_VERSION})?`),
    new RegExp(`loading OpenAPI spec for "${API_SERVICE}" failed`),
    /unable to handle the request \([a-z]{1,20} [a-z]{1,63}\.(?!coordination\.)(?<group>[a-z\d.-]{1,253}\.[a-z]{1,20})/,
    /could not find the requested resource \([a-z]{1,20} [a-z]{1,63}\.(?<group>metrics\.k8s\.io)/,
    /(?<absent>)Metrics API not available/,
    new RegExp(`(?<![\\w.-])${API_SERVICE} failed with: (?!Operation cannot)`),
    new RegExp(`bad status from \\S{1,300}/apis/${GROUP_VERSION}`),
    /FailedDiscoveryCheck/,
    /MissingEndpoints/,
    /retrieve the complete list of server APIs(?!: \S)/,
    /failed to discover some groups/,
    // With a built-in resource in brackets, this means that the API server itself is overloaded.
    /(?<!API group list: the |unreachable: the )server is currently unable to handle the request(?! \([a-z]{1,20} [a-z])/,
  ],
  facts: ({ apiVersion, group, version, absent }) => ({
    apiVersion: apiVersion ?? (group && version && `${group}/${version}`),
    group: group ?? apiVersion?.split('/')[0] ?? (absent === undefined ? undefined : 'metrics.k8s.io'),
    wording: absent === undefined ? undefined : 'not registered',
  }),
  identity: ['group', 'wording'],
  title: ({ group = 'An aggregated API', wording = 'unavailable' }) => `${group} is ${wording}`,
  message: (facts) => {
    const api = facts.apiVersion ?? facts.group ?? 'An aggregated API';
    if (lacksMetrics(facts))
      return `Metrics are not installed (${api} is not registered), which may be harmless: only kubectl top and autoscaling need them.`;
    return facts.wording
      ? `${api} is not registered. Install the server that provides it.`
      : `${api} does not answer. Check the pods behind its APIService.`;
  },
  meaning:
    'This API is served by an add-on behind the API server. While a registered one is down, discovery is incomplete, which can stop Helm, operators and the deletion of namespaces.',
  cause: ({ wording }) =>
    wording
      ? 'The add-on was never installed. If this entry is only a check for it, look for the real failure further on.'
      : 'Its pods are down or out of reach of the control plane, or it was uninstalled and its APIService was left behind.',
  nextStep: 'See which APIServices are registered, and why any is not available: kubectl get apiservices',
  examples: [
    {
      text: 'apiservices.apiregistration.k8s.io "v1.tap.example.com" not found',
      facts: { apiVersion: 'tap.example.com/v1', wording: 'not registered' },
    },
    {
      text: 'unable to retrieve the complete list of server APIs: tap.example.com/v1: the server is currently unable to handle the request',
      facts: { apiVersion: 'tap.example.com/v1' },
    },
    {
      text: 'unable to retrieve the complete list of server APIs: tap.example.com/v1: the server could not find the requested resource',
      facts: { apiVersion: 'tap.example.com/v1' },
    },
    "couldn't get resource list for tap.example.com/v1: the server is currently unable to handle the request",
    {
      text: "couldn't get resource list for tap.example.com/v1: the server could not find the requested resource",
      facts: { group: 'tap.example.com' },
    },
    {
      text: 'unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: Unauthorized',
      facts: { group: 'metrics.k8s.io' },
    },
    { text: 'stale GroupVersion discovery: tap.example.com/v1', facts: { apiVersion: 'tap.example.com/v1' } },
    { text: 'Got empty response for: external.metrics.k8s.io/v1beta1', facts: { group: 'external.metrics.k8s.io' } },
    {
      text: 'v1.tap.example.com failed with: failing or missing response from https://10.1.2.3:8443/apis/tap.example.com/v1: dial tcp 10.1.2.3:8443: i/o timeout',
      facts: { apiVersion: 'tap.example.com/v1' },
    },
    {
      text: 'loading OpenAPI spec for "v1.tap.example.com" failed with: failed to retrieve openAPI spec, http error: ResponseCode: 503',
      facts: { apiVersion: 'tap.example.com/v1' },
    },
    {
      text: 'the server is currently unable to handle the request (get pods.metrics.k8s.io)',
      facts: { group: 'metrics.k8s.io' },
    },
    {
      text: 'the server could not find the requested resource (get nodes.metrics.k8s.io)',
      facts: { group: 'metrics.k8s.io' },
    },
    { text: 'Metrics API not available', facts: { group: 'metrics.k8s.io', wording: 'not registered' } },
    {
      text: 'v1.tap.example.com failed with: Get https://10.1.2.3:443: i/o timeout',
      facts: { apiVersion: 'tap.example.com/v1' },
    },
    {
      text: 'bad status from https://10.1.2.3:8443/apis/tap.example.com/v1: 403',
      facts: { apiVersion: 'tap.example.com/v1' },
    },
    'v1.tap.example.com   ops/tap   False (FailedDiscoveryCheck)   4d',
    'v1.tap.example.com   ops/tap   False (MissingEndpoints)   4d',
    'could not get apiVersions from Kubernetes: unable to retrieve the complete list of server APIs',
    'failed to discover some groups: map[tap.example.com/v1:the server is currently unable to handle the request]',
    'Error from server (ServiceUnavailable): the server is currently unable to handle the request',
  ],
};

function lacksMetrics({ group, wording }: Facts): boolean {
  return wording === 'not registered' && group === 'metrics.k8s.io';
}
