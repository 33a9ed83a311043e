import { statusExamples, statusPatterns } from '../matching/api-server';
import { capture, DNS_NAME } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

export const namespaceTerminating: LogClass = {
  code: 'namespace-terminating',
  rank: 230,
  severity: 'error',
  patterns: [
    /unable to create new content in namespace (?<namespace>\S{1,253}) because it is being terminated/,
    /namespaces "(?<namespace>[^"]{1,63})": The system is ensuring all content is removed/,
  ],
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

const INVALID_OBJECT =
  /(?<![\w.-])(?<kind>[A-Z]\w{0,62})(?:\.[a-z\d.-]{1,253})? "(?<name>[^"]{0,253})" is invalid(?:[:.] (?:\[|\* )?(?<field>[\w.[\]/-]{1,200}(?=:)))?/;

export const immutableField: LogClass = {
  code: 'immutable-field',
  rank: 270,
  severity: 'error',
  patterns: [
    /field is immutable/,
    /updates to statefulset spec for fields other than/,
    /pod updates may not change fields other than/,
    /is immutable after creation/,
    /may not change once set/,
    /cannot change roleRef/,
    /updates to \w{1,30} are forbidden/,
    // The wording of a CRD's own rule
    /is invalid: .{0,600}\b(?:immutable|cannot be changed)\b/,
  ],
  factPatterns: [INVALID_OBJECT],
  identity: ['kind', 'field'],
  title: ({ kind = 'an object', field = 'A field' }) => `${field} of ${kind} cannot change`,
  message: ({ kind = 'the object', field = 'a field' }) =>
    `The update changes ${field} of ${kind} in a way that is only allowed at creation. Keep the old value, or recreate the object.`,
  meaning: 'Some fields are fixed once an object exists, so this update fails however often it is tried.',
  cause:
    'A new chart or operator version changed a selector, a volume claim template or a Job, or the update leaves out a value that the server assigned.',
  nextStep:
    'Restore the value, or delete and recreate the object (--cascade=orphan keeps its pods). To see what differs: kubectl diff -f FILE',
  examples: [
    {
      text: 'Job.batch "a" is invalid: spec.template: Invalid value: core.PodTemplateSpec{}: field is immutable',
      facts: { kind: 'Job', field: 'spec.template' },
    },
    {
      text: `StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other than 'replicas', 'template', and 'updateStrategy' are forbidden`,
      facts: { kind: 'StatefulSet', name: 'db', field: 'spec' },
    },
    'Pod "web-0" is invalid: spec: Forbidden: pod updates may not change fields other than `spec.containers[*].image`',
    'PersistentVolumeClaim "data" is invalid: spec: Forbidden: spec is immutable after creation except resources.requests for bound claims',
    {
      text: 'Service "web" is invalid: spec.clusterIPs[0]: Invalid value: []string{"None"}: may not change once set',
      facts: { field: 'spec.clusterIPs[0]' },
    },
    'RoleBinding.rbac.authorization.k8s.io "a" is invalid: roleRef: Invalid value: {}: cannot change roleRef',
    'StorageClass.storage.k8s.io "fast" is invalid: parameters: Forbidden: updates to parameters are forbidden.',
    'Backup.example.com "nightly" is invalid: spec.bucket: Invalid value: "string": Value is immutable',
  ],
};

export const invalidObject: LogClass = {
  code: 'invalid-object',
  rank: 280,
  severity: ({ wording }) => (wording ? 'warning' : 'error'),
  patterns: [
    /\bThe [A-Z]\w{0,62} "[^"]{0,253}" is invalid[:.]?(?: (?:\* )?(?<reason>.{1,2000})|$)/,
    /(?:[A-Z][\w.-]{0,320}|\.[a-z]{1,20}(?= \S{2,255} is invalid:)) (?:"[^"]{0,253}"|'[^']{0,253}'(?= is invalid: \S{1,200}: )) is invalid(?:: (?<reason>.{1,2000})|:?$)/,
    /is invalid: (?<reason>\[?(?:spec|metadata|status|data|patch)\b\S{0,200}: [A-Z].{1,2000})/,
    /error validating data: (?<reason>[^;]{1,2000})/,
    /cannot be handled as a (?<kind>\w{1,63}): (?<reason>.{1,2000})/,
    /strict decoding error: (?<reason>.{1,2000})/,
    /failed to create typed (?:patch|live) object(?<reason>.{1,2000})/,
    /field not declared in schema/,
    /unknown field "[^"]{1,253}" in io\.k8s\./,
    /unable to decode "[^"]{1,300}": (?<reason>json: cannot unmarshal .{1,300})/,
    // One cause, as kubectl lists them
    ...[
      'Invalid value',
      'Required value',
      'Unsupported value',
      'Duplicate value',
      'Too long:',
      'Too many:',
      'Not found:',
      'Forbidden:',
    ].map((cause) => new RegExp(String.raw`(?:^\* |\b(?=(?:spec|metadata)\.))(?<field>[\w<][^ :]{0,200}): ${cause}`)),
    /\b(?<field>[a-z][\w.[\]]{0,200}) in body (?:must|should|is required)/,
    // Without strict field validation, the server drops an unknown field and only warns.
    /(?:^Warning: |warnings\.go:\d{1,5}\] "?(?:Warning: )?|KubeAPIWarningLogger\W{1,10})unknown field "(?<field>[^"]{1,200})"(?<warns>)/,
    /the object provided is unrecognized \(must be of type/,
    /ValidationError\([A-Z]\w{0,62}[.)]/,
    /Error from server \(Invalid\)/,
    /The request is invalid/,
    /server rejected our request due to an error in our request/,
    ...statusPatterns(422, 'Unprocessable Entity'),
  ],
  facts: ({ warns, ...captured }, entry) => ({
    ...captured,
    ...capture(INVALID_OBJECT, entry),
    ...(warns !== undefined && {
      wording: 'dropped',
      reason: `the server dropped its unknown field ${captured.field ?? ''}`,
    }),
  }),
  identity: ['kind', 'field'],
  title: ({ kind = 'object', field }) => `Invalid ${kind}${field ? `: ${field}` : ''}`,
  message: ({ kind = 'object', reason }) =>
    `The ${kind} is not valid${reason ? `: ${reason}` : '. Correct the field that the entry names.'}`,
  meaning: ({ wording }) =>
    wording
      ? 'The object was stored without that field.'
      : 'The object failed validation and was not stored. Trying again cannot help.',
  cause:
    'A wrong or missing value in the manifest or in what the operator builds from it, or a CRD that is older than the operator.',
  nextStep: ({ kind = 'KIND', field }) =>
    `Correct the value at its source. To read what the field takes: kubectl explain ${kind}${field ? `.${field.replace(/\[[^\]]*\]?|\]/g, '')}` : ''}`,
  docs: {
    meaning: 'The object failed validation. It is a warning if the server only dropped an unknown field.',
    nextStep: 'Correct the field in the manifest, or in what the operator builds it from.',
  },
  examples: [
    {
      text: 'The Service "web" is invalid: spec.ports: Required value',
      facts: { kind: 'Service', name: 'web', field: 'spec.ports' },
    },
    {
      text: 'Service "web" is invalid: spec.ports[0].port: Invalid value: 0: must be between 1 and 65535',
      facts: { kind: 'Service', field: 'spec.ports[0].port' },
    },
    'Service web is invalid: spec.ports: Required value',
    {
      text: 'error validating "web.yaml": error validating data: apiVersion not set; if you choose to ignore these errors, turn validation off with --validate=false',
      facts: { reason: 'apiVersion not set' },
    },
    {
      text: 'Job in version "v1" cannot be handled as a Job: strict decoding error: unknown field "spec.tempalte"',
      facts: { kind: 'Job' },
    },
    'strict decoding error: unknown field "spec.replica"',
    'failed to create typed patch object (shop/web; apps/v1, Kind=Deployment): .spec.replicas: expected numeric (int or float), got string',
    '.spec.retention: field not declared in schema',
    'unknown field "replica" in io.k8s.api.apps.v1.DeploymentSpec',
    'unable to decode "web.yaml": json: cannot unmarshal number into Go struct field ObjectMeta.metadata.labels of type string',
    { text: 'spec.replicas: Invalid value: -1: must be greater than or equal to 0', facts: { field: 'spec.replicas' } },
    'spec.containers[0].image: Required value',
    'spec.type: Unsupported value: "Nodeport": supported values: "ClusterIP", "ExternalName", "LoadBalancer", "NodePort"',
    'spec.ports[1].name: Duplicate value: "http"',
    'spec.schedule: Too long: may not be more than 63 bytes',
    'spec.targets: Too many: 9: must have at most 8 items',
    'spec.containers[0].volumeMounts[0].name: Not found: "data"',
    'spec.volumes[0].secret: Forbidden: may not specify more than 1 volume type',
    {
      text: 'validation failure list: spec.keep in body must be of type integer: "string"',
      facts: { field: 'spec.keep' },
    },
    {
      text: 'Warning: unknown field "spec.tempalte"',
      facts: { field: 'spec.tempalte', wording: 'dropped' },
      wholeLine: true,
    },
    'the object provided is unrecognized (must be of type Secret): illegal base64 data at input byte 4',
    'ValidationError(Deployment.spec): missing required field "selector"',
    'Error from server (Invalid): error when applying patch:',
    'The request is invalid',
    'the server rejected our request due to an error in our request',
    ...statusExamples(422, 'Unprocessable Entity'),
  ],
};
