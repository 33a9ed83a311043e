import type { Facts } from '../../../model/finding';
import { statusExamples, statusPatterns } from '../matching/api-server';
import { merged, qualifiedResource, splitResource } from '../matching/facts';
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
  return merged(splitResource(qualified), { name });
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
  errorPatterns: [/a release named \S{1,60} already exists/, /code = AlreadyExists desc/],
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
    'a release named blue already exists',
    'rpc error: code = AlreadyExists desc = the application is there',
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
