import { statusExamples, statusPatterns } from '../matching/api-server';
import { capture, merged } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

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
  errorPatterns: [
    /cannot make changes to immutable field/,
    /following update requires replacing it/,
    /cannot be (?:changed|modified|updated) (?:after|once) /,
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
    'Update call failed: cannot make changes to immutable field(s): [region]',
    'refuse to update the external resource because the following update requires replacing it',
    'the storage class cannot be changed after creation',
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
  errorPatterns: [
    /Object '(?:Kind|apiVersion)' is missing/,
    /resource name may not be empty/,
    /the namespace (?:from|of) the provided object/,
    /a lowercase RFC 1123 /,
    /provided (?:port|IP) is already allocated/,
    /quantities must match the regular expression/,
    /duplicate entries for key \[/,
    /The order in patch list/,
    /into Go struct field \w{0,63}\.(?:spec|metadata|items)\./,
  ],
  facts: ({ warns, ...captured }, entry) =>
    merged(
      captured,
      capture(INVALID_OBJECT, entry),
      warns !== undefined && {
        wording: 'dropped',
        reason: `the server dropped its unknown field ${captured.field ?? ''}`,
      },
    ),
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
    "unable to decode \"web.yaml\": Object 'Kind' is missing in '{}'",
    'cannot get the Secret: resource name may not be empty',
    'the namespace from the provided object "shop" does not match the namespace "ops"',
    'a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters',
    'provided port is already allocated',
    'quantities must match the regular expression',
    '.spec.ports: duplicate entries for key [port=80,protocol="TCP"]',
    "The order in patch list: [a b] doesn't match $setElementOrder list",
    'json: cannot unmarshal number into Go struct field EnvVar.spec.containers.env.value of type string',
  ],
};
