import type { Facts } from '../../../model/finding';
import { statusExamples, statusPatterns } from '../matching/api-server';
import { API_VERSION, qualifiedResource, splitResource } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

/** The API server names a resource in the plural, a controller's cache by its kind, and the kubelet in the singular. */
const PLURAL = /[a-z][A-Za-z]{1,61}(?<![sui])s/.source;
const WITH_GROUP = /[A-Za-z]\w{1,62}\.[a-z\d.-]{1,253}/.source;
const SINGULAR =
  /[Ss]ecret|[Cc]onfig[Mm]ap|[Nn]ode|[Pp]od|[Nn]amespace|[Ss]ervice(?:[Aa]ccount)?|[Pp]ersistent[Vv]olume(?:[Cc]laim)?|[Dd]eployment|(?:[Rr]eplica|[Ss]tateful|[Dd]aemon)[Ss]et|Endpoints|(?:Cron)?Job|[Ii]ngress|(?:Cluster)?Role(?:Binding)?|Lease|StorageClass/
    .source;
const LONG_KIND = /(?:[A-Z][a-z]{1,20}){2,6}/.source;
const OBJECT = String.raw`(?<![\w.-])(?<qualified>${PLURAL}|${WITH_GROUP}|${SINGULAR}|${LONG_KIND}) "(?<name>[^" ]{1,253})"`;
const UNQUOTED_OBJECT = String.raw`\b(?<qualified>${SINGULAR})(?:/| (?='|[a-z\d]{1,63}[/-]))'?(?<name>[a-z\d/.-]{1,320})'?`;
/** After a colon, the words are an error that is being passed on, not part of the program's own sentence. */
const AS_MESSAGE = `: ["']?`;
/** Rules out a program that expected the error and says how it goes on: "not found, creating it". */
const UNHANDLED = /(?![,;.]? (?:-+ )?(?:so |will )?(?:[Cc]reat|[Ss]kip|[Ii]gnor|[Uu]sing|[Uu]pdating|[Aa]ssuming))/
  .source;

function objectFacts({ qualified, name }: Facts): Facts {
  return { ...splitResource(qualified), name };
}

function object(facts: Facts): string {
  const resource = qualifiedResource(facts);
  if (!resource) return 'an object';
  return facts.name ? `${resource} "${facts.name}"` : resource;
}

export const conflict: LogClass = {
  code: 'conflict',
  rank: 520,
  severity: 'info',
  patterns: [
    /Operation cannot be fulfilled on (?<qualified>[\w.-]{1,320})(?: ["']?(?<name>[^"' ]{1,253}))?/,
    /the object has been modified/,
    /the server reported a conflict/,
    /Error from server \(Conflict\)/,
    ...statusPatterns(409, 'Conflict', '(?!.{0,2000}?already exists)'),
  ],
  facts: objectFacts,
  identity: ['resource', 'group'],
  title: (facts) => `Write conflict on ${qualifiedResource(facts) ?? 'an object'}`,
  message: (facts) => `A write to ${object(facts)} lost to another. A retry normally succeeds.`,
  meaning: 'Someone else changed the object first, and the API server refused to overwrite their change.',
  cause:
    'The controller read from a cache that was a moment behind. If it goes on, two controllers are fighting over the object.',
  nextStep: (facts) =>
    `If it persists, see who writes the object: kubectl get ${qualifiedResource(facts) ?? 'RESOURCE'} ${facts.name ?? 'NAME'} -o yaml --show-managed-fields`,
  docs: { nextStep: "If it persists, find the two writers in the object's managed fields." },
  examples: [
    {
      text: 'Operation cannot be fulfilled on backups.example.com "nightly": the object has been modified; please apply your changes to the latest version and try again',
      facts: { resource: 'backups', group: 'example.com', name: 'nightly' },
    },
    'the object has been modified; please apply your changes to the latest version and try again',
    'the server reported a conflict (put backups.example.com nightly)',
    'Error from server (Conflict): error when applying patch:',
    'io.kubernetes.client.openapi.ApiException: Conflict',
    ...statusExamples(409, 'Conflict'),
  ],
};

export const alreadyExists: LogClass = {
  code: 'already-exists',
  rank: 570,
  severity: 'info',
  patterns: [
    /Error from server \(AlreadyExists\)(?!.{0,600}" already exists)/,
    new RegExp(`${AS_MESSAGE}${OBJECT} already exists(?=["']|$)`),
  ],
  complaintPatterns: [
    new RegExp(`${OBJECT} already exists${UNHANDLED}`),
    new RegExp(`${UNQUOTED_OBJECT} already exists${UNHANDLED}`),
    /reason"?[:=] ?"?AlreadyExists/,
  ],
  commonPhrases: ['already exists'],
  facts: objectFacts,
  identity: ['resource', 'group'],
  title: (facts) => `Already there: ${object(facts)}`,
  message: (facts) =>
    `Creating ${object(facts)} failed, because the name is taken. That is harmless if it is the same object.`,
  meaning: 'The API server refused a create, because an object of that name exists.',
  cause:
    "The controller's cache had not yet seen its own create. If it goes on, the object is left from another install, or lacks the labels by which the controller finds it.",
  nextStep:
    'If it persists, look at who owns the existing object, then delete it or let the controller or release adopt it.',
  examples: [
    'Error from server (AlreadyExists): error when creating "job.yaml"',
    {
      text: 'cannot create the job: jobs.batch "nightly" already exists',
      facts: { resource: 'jobs', name: 'nightly' },
    },
    { text: 'jobs.batch "nightly" already exists', facts: { resource: 'jobs', group: 'batch' } },
    'secret shop/tls already exists',
    '{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"AlreadyExists","code":409}',
  ],
};

export const objectNotFound: LogClass = {
  code: 'object-not-found',
  rank: 580,
  severity: 'info',
  patterns: [new RegExp(`${AS_MESSAGE}${OBJECT} not found(?=["']|$)`)],
  complaintPatterns: [
    new RegExp(`${OBJECT} not found${UNHANDLED}`),
    new RegExp(`${UNQUOTED_OBJECT} not found${UNHANDLED}`),
    new RegExp(`${OBJECT} does not exist${UNHANDLED}`),
    /Error from server \(NotFound\)/,
    /"reason": ?"NotFound", ?"details": ?\{"name"/,
    ...statusPatterns(404, 'Not Found'),
  ],
  errorPatterns: [
    /no object matching key "[^"]{1,320}" in local store/,
    new RegExp(
      String.raw`\b(?<qualified>${SINGULAR}|${LONG_KIND})(?: named| with name)? ['"]?(?<name>[a-z\d][a-z\d/.-]{0,320})['"]? (?:was |is |could )?not (?:be )?found${UNHANDLED}`,
    ),
  ],
  commonPhrases: ['not found'],
  harmless: [
    // Helm deletes a hook's objects before it creates them, whether they exist or not.
    {
      pattern: /gnoring delete failure .{1,600} not found/,
      example: 'Ignoring delete failure for "migrate" batch/v1, Kind=Job: jobs.batch "migrate" not found',
    },
  ],
  facts: objectFacts,
  identity: ['resource', 'group'],
  title: (facts) => `Not found: ${object(facts)}`,
  message: (facts) =>
    `The client asked for ${object(facts)}, and found nothing. Unless it was just deleted or is yet to be made, check its name and namespace.`,
  meaning: 'The kind is served, but there is no object of that name where the client looked.',
  cause: 'It was just deleted, or is not created yet. If it goes on, a reference has the wrong name or namespace.',
  nextStep: (facts) =>
    `If it persists, create the object or correct the reference. To look for it: kubectl get ${qualifiedResource(facts) ?? 'RESOURCE'} -A`,
  docs: { nextStep: 'If it persists, create the object, or correct the name or namespace in the reference.' },
  examples: [
    { text: 'cannot scale: HorizontalPodAutoscaler "web" not found', facts: { name: 'web' } },
    { text: 'Backup.example.com "nightly" not found', facts: { name: 'nightly' } },
    'pod shop/web-0 not found',
    { text: 'services "web" does not exist', facts: { resource: 'services', name: 'web' } },
    'Error from server (NotFound): error when deleting "web.yaml"',
    '{"kind":"Status","status":"Failure","reason":"NotFound","details":{"name":"tls","kind":"secrets"},"code":404}',
    ...statusExamples(404, 'Not Found'),
    'no object matching key "shop/web" in local store',
    'BackupPlan nightly was not found',
  ],
};

export const watchExpired: LogClass = {
  code: 'watch-expired',
  rank: 550,
  severity: 'info',
  patterns: [
    /oo old resource version/,
    /resourceVersion for the provided (?:watch|list) is too old/,
    /provided continue parameter is too old/,
    /required revision has been compacted/,
    /The event in requested index is outdated and cleared/,
    ...statusPatterns(410, 'Gone'),
  ],
  complaintPatterns: [/very short watch/, /watch chan error/],
  title: 'A watch expired',
  message: 'A watch fell behind the history that the server keeps. The client normally lists again and goes on.',
  meaning: 'The server keeps a few minutes of changes, and answers 410 Gone to a watch that starts before them.',
  cause:
    'The resource was quiet for long, or the API server restarted. If it goes on, the client retries with the same old version.',
  nextStep: 'Nothing, unless the controller misses changes. Then restart it, and make it list again after a 410.',
  examples: [
    'watch of *v1.Pod ended with: too old resource version: 10 (25)',
    'The resourceVersion for the provided watch is too old.',
    'The provided continue parameter is too old to display a consistent list result.',
    'etcdserver: mvcc: required revision has been compacted',
    '401: The event in requested index is outdated and cleared (the requested history has been cleared [2051/1033]) [3050]',
    ...statusExamples(410, 'Gone'),
    'watch of *v1.Pod ended with: very short watch: Unexpected watch close - watch lasted less than a second and no items received',
    'watch chan error: rpc error: code = Canceled desc = grpc: the client connection is closing',
  ],
};

export const throttled: LogClass = {
  code: 'throttled',
  rank: 560,
  severity: 'info',
  patterns: [
    /due to (?<wording>client)-side throttling/,
    /reason"?[:=] ?"(?<wording>client)-side throttling/,
    /Throttling request took (?<client>)/,
    /(?<!(?:^Error:|FAILED|[Hh]elm \w{1,20} failed).{0,600})(?<wording>client) rate limiter Wait returned an error/,
    /server has received too many requests/,
    /Too many requests, please try again later/,
    /Error from server \(TooManyRequests\)/,
    /storage is \(re\)initializing/,
    ...statusPatterns(429, 'Too Many Requests'),
    /Waited for \S{1,30}(?: -|,) (?:retries: \d|request: )/,
  ],
  clientPatterns: [/Too Many Requests/],
  facts: ({ wording, client }) => ({ wording: wording ?? (client === undefined ? 'server' : 'client') }),
  identity: ['wording'],
  title: ({ wording = 'server' }) => `Throttled by the ${wording}`,
  message: ({ wording }) =>
    `${wording === 'client' ? "The client's own rate limit" : 'The API server'} is holding requests back. That slows the controller, and loses nothing.`,
  meaning: 'Requests wait, or are retried, because they come faster than a limit allows.',
  cause: ({ wording }) =>
    wording === 'client'
      ? 'Discovery of many API groups at start, or a reconcile loop that is too busy for the QPS setting.'
      : 'The API server is starting or overloaded, and priority and fairness is shedding requests.',
  nextStep: ({ wording }) =>
    wording === 'client'
      ? "If it persists, look for a hot reconcile loop, then raise the client's QPS and burst."
      : 'If it persists, see which priority level is full: kubectl get --raw /debug/api_priority_and_fairness/dump_priority_levels',
  docs: {
    meaning: "The client's own rate limit, or the API server's, holds requests back.",
    nextStep: 'If it persists, look for a hot reconcile loop before you raise the limit.',
    facts: { wording: '`client` or `server`' },
  },
  examples: [
    {
      text: 'Waited for 1.2s due to client-side throttling, not priority and fairness, request: GET:https://10.43.0.1:443/apis',
      facts: { wording: 'client' },
    },
    {
      text: '"Waited before sending request" delay="1.2s" reason="client-side throttling, not priority and fairness"',
      facts: { wording: 'client' },
    },
    {
      text: 'Throttling request took 1.04s, request: GET:https://10.43.0.1:443/apis/batch/v1?timeout=32s',
      facts: { wording: 'client' },
    },
    { text: 'client rate limiter Wait returned an error: context deadline exceeded', facts: { wording: 'client' } },
    {
      text: 'the server has received too many requests and has asked us to try again later',
      facts: { wording: 'server' },
    },
    'Too many requests, please try again later.',
    'Error from server (TooManyRequests): please try again later',
    'failed to list *v1.Backup: storage is (re)initializing',
    ...statusExamples(429, 'Too Many Requests'),
    'Waited for 1.2s - retries: 1, retry-after: 1s - request: GET:https://10.43.0.1:443/apis',
    "kopf.clients.errors.APIError: 429, message='Too Many Requests', url=URL('https://10.43.0.1:443/api/v1/pods')",
  ],
};

export const apiDeprecated: LogClass = {
  code: 'api-deprecated',
  rank: 590,
  severity: 'info',
  patterns: [
    /(?<![\w./-])(?<apiVersion>(?:[\w.-]{1,253}\/)?v\d\w{0,20}) (?<kind>[A-Z]\w{0,62}) is deprecated(?: in v[\d.]{1,8}\+)?(?:, unavailable in (?<removedIn>v[\d.]{1,8})\+)?(?:; use (?<replacement>[\w./-]{0,320}v\d\w{0,20}))?/,
    // Any other deprecation that the API server sends as a Warning header
    /warnings\.go:\d{1,5}\] (?<reason>.{0,300}deprecated.{0,300})/,
    /KubeAPIWarningLogger\W{1,10}(?<reason>.{0,300}deprecated[^"]{0,300})/,
    /deprecated.{0,600}\bcode"?[:=] ?299\b/,
    /^Warning: (?<reason>(?:annotation "|(?:spec|metadata)\.)\S{1,300} (?:is )?deprecated.{0,300})/,
    /is deprecated in v1\.\d{1,3}\+/,
  ],
  factForms: { removedIn: /^v\d{1,3}\.\d{1,3}$/, replacement: API_VERSION },
  identity: ['apiVersion', 'kind', 'reason'],
  title: ({ apiVersion = 'An', kind = 'API' }) => `${apiVersion} ${kind} is deprecated`,
  message: ({ apiVersion = 'An', kind = 'API', removedIn, replacement, reason }) =>
    reason
      ? `The API server warns: ${reason}`
      : `${apiVersion} ${kind} is deprecated${removedIn ? `, and gone in Kubernetes ${removedIn}` : ''}. Move to ${replacement ?? 'its successor'} before an upgrade removes it.`,
  meaning: 'The request worked, and the API server added a warning to its answer.',
  cause: 'The client or its manifests were written for an older API.',
  nextStep: 'Upgrade the operator, or migrate the manifests, before you upgrade the cluster.',
  docs: { facts: { reason: "the server's warning, where it names no kind" } },
  examples: [
    {
      text: 'batch/v1beta1 CronJob is deprecated in v1.21+, unavailable in v1.25+; use batch/v1 CronJob',
      facts: { apiVersion: 'batch/v1beta1', kind: 'CronJob', removedIn: 'v1.25', replacement: 'batch/v1' },
    },
    {
      text: `W0304 10:00:01.000000       1 warnings.go:70] annotation "kubernetes.io/ingress.class" is deprecated, please use 'spec.ingressClassName' instead`,
      wholeLine: true,
    },
    {
      text: '2025-03-04T10:00:01Z INFO KubeAPIWarningLogger spec.keep is deprecated, use spec.retention',
      facts: { reason: 'spec.keep is deprecated, use spec.retention' },
      wholeLine: true,
    },
    'Backup is deprecated, use Snapshot {"code": 299, "agent": "-"}',
    {
      text: 'Warning: spec.template.spec.nodeSelector[beta.kubernetes.io/os]: deprecated since v1.14; use "kubernetes.io/os" instead',
      wholeLine: true,
    },
    'PodSecurityPolicy is deprecated in v1.21+, unavailable in v1.25+',
  ],
};
