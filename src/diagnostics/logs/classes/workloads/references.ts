import type { Facts } from '../../../../model/finding';
import { merged } from '../../matching/facts';
import type { LogClass } from '../../matching/log-class';
import { POD_NAMES } from '../../matching/pod-names';

/** What workloads and custom resources refer to by name, in each of the ways that programs spell it. */
const KINDS: Readonly<Record<string, string>> = {
  ...{ secret: 'Secret', configmap: 'ConfigMap', serviceaccount: 'ServiceAccount' },
  ...{ persistentvolumeclaim: 'PersistentVolumeClaim', issuer: 'Issuer', clusterissuer: 'ClusterIssuer' },
  ...{ storageclass: 'StorageClass', ingressclass: 'IngressClass', gatewayclass: 'GatewayClass' },
  // ingress-nginx's word for a TLS Secret
  certificate: 'Secret',
  ...{ priorityclass: 'PriorityClass', runtimeclass: 'RuntimeClass' },
  ...{ secretproviderclass: 'SecretProviderClass', providerconfig: 'ProviderConfig' },
  ...{ secretstore: 'SecretStore', clustersecretstore: 'ClusterSecretStore' },
};
const KIND =
  /[Ss]ecrets?|[Cc]onfig[Mm]aps?|[Ss]ervice[Aa]ccounts?|[Pp]ersistent[Vv]olume[Cc]laims?|(?:[Cc]luster)?[Ii]ssuers?|(?:[Ss]torage|[Ii]ngress|[Gg]ateway|[Pp]riority|[Rr]untime|SecretProvider)[Cc]lass(?:es)?|ProviderConfig|(?:Cluster)?SecretStore/
    .source;
const MISSING = String.raw`\b(?<kind>${KIND})(?:\.[a-z\d.-]{1,60})? ["']?(?<name>(?:[a-z\d-]{1,63}/)?[a-z\d][\w.-]{0,252})["']?`;
/** To delete what is gone, or to ask for it by hand, stops nothing. */
const IS_NEEDED = /(?<!(?:[Dd]elet|[Rr]emov|[Cc]lean|Error from server \(NotFound\)).{0,400})/.source;
/** A bare word after the kind may be part of the sentence, as in "secret key not found". */
const IS_NAMED = /(?<=["']|[/-][\w.-]{1,253})/.source;
const UNHANDLED =
  /(?![,;.]? (?:-+ )?(?:so |will )?(?:[Cc]reat|[Ss]kip|[Ii]gnor|[Uu]sing|[Uu]pdating|[Aa]ssuming|[Gg]enerat))/.source;

export const referenceMissing: LogClass = {
  code: 'reference-missing',
  rank: 135,
  severity: 'error',
  patterns: [
    new RegExp(String.raw`failed for volume "[^"]{1,253}" ?: ${MISSING} not found`),
    /couldn't find key (?<key>[\w.-]{1,253}) in (?<kind>Secret|ConfigMap) (?<name>[\w./-]{0,320}\w)/,
    /(?<kind>secret|configmap) references non-existent \w{1,10} key: (?<key>[\w.-]{1,253})/,
    /error looking up service account (?<name>\S{1,320}): (?<kind>serviceaccount) \S{1,255} not found/,
    /no (?<kind>PriorityClass) with name (?<name>\S{1,253}) was found/,
    new RegExp(String.raw`(?:nodes are available: |pod rejected: )${MISSING} not found`),
    /Unable to retrieve some image pull (?<kind>secret)s \((?<name>[\w.-]{1,253})/,
  ],
  complaintPatterns: [/\bCreateContainerConfigError\b(?!.{0,600}(?:runAsNonRoot|non-root|subPath|not found))/],
  factPatterns: POD_NAMES,
  facts: referenceFacts,
  factForms: { key: /^[\w.-]{1,253}$/ },
  identity: ['kind', 'namespace', 'name', 'key'],
  // The pod's status names nothing.
  partOf: ({ kind }, others) => (kind ? [] : others.filter((other) => other.kind)),
  title: (facts) => `Missing: ${referent(facts)}`,
  message: (facts) =>
    facts.kind
      ? `${facts.key ? `The key ${facts.key} of ` : ''}${referent(facts)} is needed, and is not there. Create it, or correct the reference.`
      : "A container needs a Secret, a ConfigMap or a key that is not there. The pod's events name it.",
  meaning: 'Something refers to an object by name, and cannot go on without it.',
  cause: ({ key }) =>
    key
      ? 'The object exists, but the key is misspelt, or what should write it has not done so.'
      : 'The name is misspelt, the object is in another namespace, or what should make it has not done so.',
  nextStep: ({ kind, name, key, namespace = 'NAMESPACE' }) => {
    if (!kind || (!name && !key)) return "See what the pod's events name: kubectl describe pod POD";
    if (!name) return `See which ${kind} the pod mounts, and compare its keys: kubectl describe pod POD`;
    return key
      ? `See which keys it has: kubectl describe ${kind} ${name} -n ${namespace}`
      : `Look for it in every namespace: kubectl get ${kind} -A --field-selector metadata.name=${name}`;
  },
  docs: { nextStep: 'Create it in the namespace of what needs it, or correct the reference.' },
  examples: [
    {
      text: 'MountVolume.SetUp failed for volume "tls" : secret "web-tls" not found pod="shop/web-0"',
      facts: { kind: 'Secret', name: 'web-tls', namespace: 'shop' },
    },
    {
      text: "couldn't find key password in Secret shop/db",
      facts: { kind: 'Secret', name: 'db', namespace: 'shop', key: 'password' },
    },
    'MountVolume.SetUp failed for pod web-0_shop(1f): configmap references non-existent config key: app.conf',
    {
      text: 'pods "a" is forbidden: error looking up service account shop/web: serviceaccount "web" not found',
      facts: { kind: 'ServiceAccount', name: 'web', namespace: 'shop' },
    },
    'pods "a" is forbidden: no PriorityClass with name high was found',
    {
      text: '0/3 nodes are available: persistentvolumeclaim "data" not found.',
      facts: { kind: 'PersistentVolumeClaim' },
    },
    'Unable to retrieve some image pull secrets (registry); attempting to pull the image may not succeed.',
    'the container is waiting: CreateContainerConfigError',
  ],
};

/** A controller also meets these while objects come and go, so they are an error only where they end something. */
export const referenceNotFound: LogClass = {
  ...referenceMissing,
  rank: 466,
  severity: 'warning',
  patterns: [],
  complaintPatterns: [/local SSL (?<kind>certificate) (?<name>[\w./-]{1,320}) was not found/],
  errorPatterns: [
    new RegExp(`${MISSING}${IS_NAMED} not found${UNHANDLED}${IS_NEEDED}`),
    new RegExp(`${MISSING}${IS_NAMED} does not exist${UNHANDLED}${IS_NEEDED}`),
    /key:? ["']?(?<key>[\w.-]{1,253})["']? not found in (?<kind>[Ss]ecret|[Cc]onfig[Mm]ap)(?: ["']?(?<name>[\w./-]{0,320}\w))?/,
    /Referenced "(?<kind>(?:Cluster)?Issuer)" not found/,
    /could not resolve (?<kind>Secret|ConfigMap) chart values reference '(?<name>[^']{1,320})' with key '(?<key>[^']{1,253})': key not found/,
    /(?<kind>[Ss]ecret|[Cc]onfig[Mm]ap) ["']?(?<name>[\w./-]{0,320}\w)["']? does not (?:contain|have) (?:the |a )?key ["']?(?<key>[\w.-]{0,252}\w)/,
    /no data for "(?<key>[^"]{1,253})" in (?<kind>secret) '(?<name>[^']{1,320})'/,
    new RegExp(String.raw`(?:[Cc]ould |[Cc]an|[Dd]id )not find (?:the )?${MISSING}${IS_NAMED}${IS_NEEDED}`),
    new RegExp(String.raw`(?:nable|ailed) to find (?:the )?${MISSING}${IS_NAMED}${IS_NEEDED}`),
    new RegExp(
      `${MISSING}${IS_NAMED} (?:in namespace \\S{1,65} |was |is |could )not (?:be )?found${UNHANDLED}${IS_NEEDED}`,
    ),
    /key:? ["']?(?<key>[\w.-]{1,253})["']? does not exist in (?:the )?(?<kind>[Ss]ecret|[Cc]onfig[Mm]ap)(?: ["']?(?<name>[\w./-]{0,320}\w))?/,
    /missing (?:required )?key ["']?(?<key>[\w.-]{1,253})["']? in (?<kind>[Ss]ecret|[Cc]onfig[Mm]ap)(?: ["']?(?<name>[\w./-]{0,320}\w))?/,
    /(?<kind>[Ss]ecret|[Cc]onfig[Mm]ap) ["']?(?<name>[\w./-]{0,320}\w)["']? is missing\b/,
    /no (?<kind>[Ss]ecret|[Cc]onfig[Mm]ap) (?:found with )?named? ["']?(?<name>[\w./-]{0,320}\w)/,
    /: (?<kind>Secret) does not exist/,
    /no default (?<kind>[Ss]torage[Cc]lass)/,
  ],
  commonPhrases: ['not found', 'does not'],
  // controller-runtime gives the namespace of the object that it reconciles, and a reference stays within that.
  factPatterns: [/[ {,]"?namespace"?[:=] ?"(?<namespace>[a-z\d-]{1,63})"/],
  examples: [
    { text: 'cannot read the login: secrets "db" not found', facts: { kind: 'Secret', name: 'db' } },
    { text: 'storageclass.storage.k8s.io "fast" not found', facts: { kind: 'StorageClass', name: 'fast' } },
    { text: 'secret shop/tls does not exist', facts: { namespace: 'shop', name: 'tls' } },
    { text: 'key "token" not found in secret shop/git', facts: { key: 'token', name: 'git' } },
    { text: 'secret "db" not found {"namespace": "shop"}', facts: { namespace: 'shop' } },
    'Referenced "ClusterIssuer" not found',
    "could not resolve Secret chart values reference 'shop/db' with key 'values.yaml': key not found",
    'secret "db" does not contain the key "password"',
    'no data for "tls.key" in secret \'shop/ca\'',
    'local SSL certificate shop/tls was not found. Using default certificate',
    'could not find secret "db"',
    'unable to find ConfigMap shop/plan',
    'Secret "db" in namespace "shop" not found',
    'key password does not exist in secret shop/db',
    'missing key "token" in secret "git"',
    'secret "db" is missing the key "password"',
    'no secret named db',
    'could not get secret data from provider: Secret does not exist',
    'no default StorageClass was found',
  ],
};

function referenceFacts({ kind, name, ...captured }: Facts): Facts {
  const [own, namespace = captured.namespace] = name?.split('/').reverse() ?? [];
  return merged(captured, {
    kind: kind && KINDS[kind.toLowerCase().replace(/(?<=ss)es$|(?<!s)s$/, '')],
    name: own,
    namespace,
  });
}

function referent({ kind = 'a Secret or ConfigMap', namespace, name }: Facts): string {
  return name ? `${kind} ${namespace ? `${namespace}/` : ''}${name}` : kind;
}
