// What a namespace's state, security level or quota refuses.
import { DNS_NAME } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

export const namespaceTerminating: LogClass = {
  code: 'namespace-terminating',
  rank: 230,
  severity: 'error',
  patterns: [
    /unable to create new content in namespace (?<namespace>\S{1,253}) because it is being terminated/,
    /namespaces "(?<namespace>[^"]{1,63})": The system is ensuring all content is removed/,
  ],
  errorPatterns: [/amespace ["']?(?<namespace>[a-z\d-]{1,63})["']? is (?:terminating|being (?:deleted|terminated))/],
  identity: ['namespace'],
  title: ({ namespace = '' }) => `Namespace ${namespace} is being deleted`,
  message: ({ namespace = '' }) =>
    `Namespace ${namespace} is being deleted, so nothing can be created in it. Wait until it is gone.`,
  meaning: 'A namespace in the Terminating phase refuses new objects.',
  cause:
    'It was deleted a moment ago, or it is stuck on a finalizer whose controller is gone, or on an APIService that is down.',
  nextStep: ({ namespace = 'NAMESPACE' }) =>
    `If it is stuck, its conditions name what holds it: kubectl describe namespace ${namespace}`,
  docs: {
    meaning: 'The namespace is being deleted, and refuses new objects.',
    nextStep: 'Wait. If it is stuck, `kubectl describe namespace` names what holds it.',
  },
  examples: [
    {
      text: 'pods "a" is forbidden: unable to create new content in namespace shop because it is being terminated',
      facts: { namespace: 'shop' },
    },
    {
      text: 'Operation cannot be fulfilled on namespaces "shop": The system is ensuring all content is removed',
      facts: { namespace: 'shop' },
    },
    'namespace shop is terminating',
  ],
};

export const podSecurity: LogClass = {
  code: 'pod-security',
  rank: 240,
  severity: ({ wording }) => (wording === 'would' ? 'warning' : 'error'),
  patterns: [
    /(?:(?<wording>would) violate|violates) PodSecurity "?(?<policy>[\w.:-]{0,62}\w)"?(?:: (?<reason>.{1,2000}))?/,
    /violate the new PodSecurity enforce level "(?<policy>[^"]{1,63})"/,
    /unable to validate against any (?<wording>security context constraint|pod security policy)/,
    /PodSecurityPolicy: unable to admit pod/,
    /no providers available to validate pod request/,
  ],
  identity: ['policy', 'wording'],
  title: ({ policy }) => (policy ? `Pod violates the ${policy} standard` : 'Pod refused by a security policy'),
  message: ({ policy, wording, reason }) =>
    `The pod ${wording === 'would' ? 'would be' : 'was'} refused by ${policy ? `Pod Security level ${policy}` : 'a security policy'}${reason ? `: ${reason}` : '. Change its securityContext, or allow its ServiceAccount what it needs.'}`,
  meaning:
    'The pod asks for more privilege than it is allowed. Its workload is accepted all the same, and stays without pods.',
  cause: ({ policy }) =>
    policy
      ? "The namespace's pod-security.kubernetes.io labels demand settings that the pod's securityContext lacks."
      : 'No SecurityContextConstraints or PodSecurityPolicy that its ServiceAccount may use allows it. On OpenShift, a fixed runAsUser or fsGroup is the usual reason.',
  nextStep:
    'Set the fields that the entry lists in the pod template. Loosen the policy only for a workload that needs the privilege.',
  docs: {
    meaning: 'Pod Security, a SecurityContextConstraint or a PodSecurityPolicy refused the pod.',
    nextStep: 'Set the listed `securityContext` fields in the pod template.',
  },
  examples: [
    {
      text: 'pods "a" is forbidden: violates PodSecurity "restricted:latest": runAsNonRoot != true',
      facts: { policy: 'restricted:latest' },
    },
    {
      text: 'existing pods in namespace "shop" violate the new PodSecurity enforce level "baseline:latest"',
      facts: { policy: 'baseline:latest' },
    },
    'pods "a" is forbidden: unable to validate against any security context constraint: []',
    'pods "web-0" is forbidden: PodSecurityPolicy: unable to admit pod: []',
    'pods "web-0" is forbidden: no providers available to validate pod request',
  ],
};

export const quotaExceeded: LogClass = {
  code: 'quota-exceeded',
  rank: 250,
  severity: 'error',
  patterns: [
    /orbidden: exceeded quota(?!: \w)/,
    /exceeded quota: (?<quota>[\w.-]{1,253})(?:, (?<reason>requested: [^"]{1,600}))?/,
    /ailed quota: (?<quota>[\w.-]{1,253}): (?<reason>must specify [^"]{1,600})/,
    /forbidden: status unknown for quota: (?<quota>[\w.-]{1,253})/,
    /insufficient quota to (?:match these scopes|consume)/,
    // A LimitRange
    /forbidden: \[?(?<reason>(?:minimum|maximum) [\w-]{1,30} usage per \w{1,30} is [\w.]{1,30}(?:, but \w{1,10} is [\w.]{0,30}\w)?)/,
    /max limit to request ratio per /,
  ],
  factForms: { quota: DNS_NAME },
  identity: ['quota'],
  title: ({ quota }) => (quota ? `Over quota ${quota}` : "Outside the namespace's limits"),
  message: ({ quota, reason }) =>
    `${quota ? `ResourceQuota ${quota}` : 'A quota or LimitRange'} refused the object${reason ? `: ${reason}` : '. Ask for less, or raise it.'}`,
  meaning: "The object does not fit its namespace's ResourceQuota or LimitRange. The nodes may well have room.",
  cause: ({ reason }) =>
    reason?.startsWith('must specify')
      ? 'The quota counts requests or limits, and a container sets none. Init containers and sidecars count too.'
      : 'The namespace is full, or the request is out of the allowed range. A rolling update needs room for old and new pods at once.',
  nextStep: 'Compare what is used with what is allowed: kubectl describe resourcequota,limitrange -n NAMESPACE',
  docs: { nextStep: 'Set or lower its requests and limits, or raise the quota.' },
  examples: [
    'pods "web-0" is forbidden: exceeded quota',
    {
      text: 'pods "a" is forbidden: exceeded quota: team, requested: pods=1, used: pods=5, limited: pods=5',
      facts: { quota: 'team' },
    },
    {
      text: 'pods "web-0" is forbidden: failed quota: team: must specify limits.cpu for: web',
      facts: { quota: 'team' },
    },
    { text: 'pods "web-0" is forbidden: status unknown for quota: team, resources: pods', facts: { quota: 'team' } },
    'pods "web-0" is forbidden: insufficient quota to match these scopes: [{PriorityClass In [system-node-critical]}]',
    'pods "a" is forbidden: maximum memory usage per Container is 1Gi, but limit is 2Gi',
    'pods "web-0" is forbidden: cpu max limit to request ratio per Container is 2, but provided ratio is 4.000000',
  ],
};
