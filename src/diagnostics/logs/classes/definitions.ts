// Objects that do not fit the installed CRD, or any store.
import { DNS_NAME, merged } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

/** The built-in groups have no dot, or end in k8s.io. Gateway API's and the SIGs' are CRDs all the same. */
const CUSTOM_GROUP =
  /(?:[a-z\d-]{1,63}\.){1,6}(?:(?<!(?<!gateway\.networking|snapshot\.storage|autoscaling)\.k8s\.)io|(?!io\b)[a-z]{2,20})/
    .source;

export const objectTooLarge: LogClass = {
  code: 'object-too-large',
  rank: 215,
  severity: 'error',
  patterns: [
    /metadata\.(?<wording>annotations): Too long: (?:must have at most|may not be more than) 262144/,
    /Too long: (?:must have at most|may not be more than) 1048576/,
    /etcdserver: request is too large/,
    /trying to send message larger than max \(\d{1,20} vs\. 2097152\)/,
    /Request entity too large: limit is/,
    /Error from server \(RequestEntityTooLarge\)/,
    /server responded with the status code 413/,
  ],
  factPatterns: [/(?<kind>[A-Z]\w{0,62})(?:\.[a-z\d.-]{1,253})? "(?<name>[^"]{1,253})" is invalid/],
  identity: ['kind', 'wording'],
  title: ({ kind = 'An object' }) => `${kind} is too large`,
  message: ({ kind = 'The object', name = '', wording }) => {
    if (wording)
      return `${`${kind} ${name}`.trim()} is too large for the copy that kubectl apply keeps in an annotation. Apply it with --server-side.`;
    return name.startsWith('sh.helm.release')
      ? 'The release is too large for the Secret in which Helm keeps it. Leave files out with .helmignore, or split the chart.'
      : `${`${kind} ${name}`.trim()} is larger than the cluster stores. Make it smaller.`;
  },
  meaning: "Annotations may hold 256 KiB, a Secret's or a ConfigMap's data 1 MiB, and any object about 1.5 MiB.",
  cause: 'A large CRD or dashboard is applied client-side, or a status or embedded data has grown without bound.',
  nextStep:
    'Use server-side apply (in Argo CD, the sync option ServerSideApply=true), or keep the bulk outside the API.',
  examples: [
    {
      text: 'CustomResourceDefinition.apiextensions.k8s.io "backups.example.com" is invalid: metadata.annotations: Too long: must have at most 262144 bytes',
      facts: { kind: 'CustomResourceDefinition', wording: 'annotations' },
    },
    'Secret "sh.helm.release.v1.blue.v1" is invalid: data: Too long: may not be more than 1048576 bytes',
    'etcdserver: request is too large',
    'rpc error: code = ResourceExhausted desc = trying to send message larger than max (2400117 vs. 2097152)',
    'Request entity too large: limit is 3145728',
    'Error from server (RequestEntityTooLarge): error when creating "web.yaml"',
    'the server responded with the status code 413 but did not return more information (post secrets)',
  ],
};

export const crdOutdated: LogClass = {
  code: 'crd-outdated',
  rank: 268,
  severity: 'error',
  patterns: [
    /status\.(?<wording>stored)Versions\[\d{1,3}\]: Invalid value: "(?<version>\w{1,63})"/,
    /request to convert CR (?:from|to) an invalid group\/version/,
    /isk of data loss updating "?(?<name>[\w.-]{1,253})"?: new CRD removes (?<stored>)version/,
    new RegExp(
      String.raw`[ (;]${CUSTOM_GROUP}/\w{1,63}, Kind=(?<kind>\w{1,63})\): (?:errors: )?\.(?<field>[\w.]{1,200})[^ ]{0,200}: field not declared in schema`,
    ),
    // Where a chart sends it, the field is seldom a slip. Helm never upgrades the CRDs of crds/.
    /(?:release manifest|UPGRADE FAILED|upgrade failed).{0,600}?ValidationError\((?<kind>\w{1,63})[^)]{0,200}\): unknown field "(?<field>[^"]{1,200})" in (?!io\.k8s\.(?:api|apimachinery|apiextensions|kube-aggregator))/,
  ],
  factPatterns: [/CustomResourceDefinition(?:\.apiextensions\.k8s\.io)? "(?<name>[^"]{1,253})"/],
  facts: ({ stored, ...captured }) =>
    merged(captured, { wording: captured.wording ?? (stored === undefined ? undefined : 'stored') }),
  factForms: { version: DNS_NAME },
  identity: ['kind', 'name'],
  title: ({ name, kind = name ?? 'A kind' }) => `The CRD of ${kind} is out of date`,
  message: ({
    name = 'The CRD',
    kind = 'this kind',
    field = 'a field that is sent',
    version = 'an old version',
    wording,
  }) =>
    wording
      ? `${name} may still have objects stored as ${version}, which the new CRD drops. Rewrite them, then take that version out of status.storedVersions.`
      : `The installed CRD of ${kind} does not have ${field}. Apply the CRDs of the version that you deploy first, or correct the field.`,
  meaning: 'The CRD in the cluster and the one that the client was written for are of different releases.',
  cause:
    "Helm installs a chart's CRDs once and never upgrades them, or an upgrade skipped the release that migrates stored objects.",
  nextStep: ({ name = 'NAME' }) => `See its versions and fields: kubectl get crd ${name} -o yaml`,
  examples: [
    {
      text: 'CustomResourceDefinition.apiextensions.k8s.io "backups.example.com" is invalid: status.storedVersions[0]: Invalid value: "v1alpha1": must appear in spec.versions',
      facts: { name: 'backups.example.com', version: 'v1alpha1', wording: 'stored' },
    },
    'request to convert CR from an invalid group/version: example.com/v1alpha1',
    'risk of data loss updating "backups.example.com": new CRD removes version v1alpha1 that is listed as a stored version on the existing CRD',
    {
      text: 'failed to create typed patch object (shop/nightly; example.com/v1, Kind=Backup): .spec.retention: field not declared in schema',
      facts: { kind: 'Backup', field: 'spec.retention' },
    },
    {
      text: 'UPGRADE FAILED: error validating "": error validating data: ValidationError(Backup.spec): unknown field "retention" in com.example.v1.Backup.spec',
      facts: { kind: 'Backup', field: 'retention' },
    },
  ],
};
