import type { LogClass } from '../matching/log-class';

const NO_CONNECTION = [
  'apiserver-unreachable',
  'tls-untrusted',
  'unauthorized',
  'not-kubernetes',
  'etcd-trouble',
  'apiserver-error',
] as const;

export const schemeNotRegistered: LogClass = {
  code: 'scheme-not-registered',
  rank: 300,
  severity: 'error',
  patterns: [
    /no kind is registered for the type(?: \w{1,63}\.(?<kind>\w{1,63}))?/,
    /no kind "(?<kind>[^"]{0,63})" is registered for (?:version "(?<apiVersion>[^"]{0,320})"|the internal version)/,
    /no version "[^"]{1,320}" has been registered/,
    /is not suitable for converting to "[^"]{0,320}" in scheme/,
    /kind must be registered to the Scheme/,
  ],
  identity: ['kind'],
  title: ({ kind = 'A kind' }) => `${kind} is not in the client's scheme`,
  message: ({ kind = 'a kind' }) =>
    `The program has no Go type registered for ${kind}. Add its API package to the scheme, or upgrade the program.`,
  meaning:
    'A Go client maps kinds to types through its scheme. This fault is in the program, and installing a CRD does not mend it.',
  cause:
    'A call to AddToScheme is missing, the client was built with another scheme, or the program is older than the object that it reads.',
  nextStep:
    "Call the API package's AddToScheme on the manager's scheme before the manager starts. If it is not your code, use a version that knows the kind.",
  examples: [
    { text: 'no kind is registered for the type v1.Backup in scheme "main.go:20"', facts: { kind: 'Backup' } },
    {
      text: 'no kind "Backup" is registered for version "example.com/v1" in scheme "main.go:20"',
      facts: { kind: 'Backup', apiVersion: 'example.com/v1' },
    },
    'no version "example.com/v1" has been registered in scheme "main.go:20"',
    'v1.ListOptions is not suitable for converting to "example.com/v1" in scheme "main.go:20"',
    'kind must be registered to the Scheme',
  ],
};

const UNSET_VARIABLE = /^KeyError: (?:key not found: )?['"][A-Z][A-Z\d_]+['"]/;

export const panic: LogClass = {
  code: 'panic',
  rank: 500,
  severity: 'error',
  patterns: [
    /Observed a panic(?: in reconciler)?(?:: "?|"?[ ,].{0,1000}?panic"?[:=] ?")?(?<reason>[^"|{]{0,300})/,
    /(?:^|[ "])panic: (?<reason>[^"]{1,300}?)(?: \[(?:recovered|signal)| goroutine \d|"|$)/,
    /^panic: (?<reason>.{0,300})/,
    /fatal error: (?<reason>(?:concurrent map|all goroutines|runtime:|stack overflow|out of memory|sync:|unexpected (?:signal|fault))[\w :-]{0,60}?)(?: goroutine|$|[^\w :-])/,
    /runtime error: (?<reason>invalid memory address or nil pointer dereference|index out of range|slice bounds out of range|integer divide by zero)/,
    /panic serving \S{1,100}: (?<reason>.{0,300})/,
    /signal SIG(?:SEGV|BUS|ABRT)\b/,
    /panicked at /,
  ],
  // The exceptions of other languages that mean a bug, and not bad luck.
  errorPatterns: [
    /java\.lang\.(?<reason>(?:NullPointer|ClassCast|(?:Array|String)?IndexOutOfBounds|Arithmetic|ClassNotFound)Exception|(?:NoSuchMethod|NoSuchField|NoClassDefFound|StackOverflow|AbstractMethod)Error)/,
    /\b(?=(?<reason>(?:Attribute|Key|Index|Type|Name|UnboundLocal|ZeroDivision|Recursion|Reference|NoMethod)Error: (?!fetch failed).{1,200}))\w{1,20}Error: /,
    /System\.(?<reason>NullReferenceException)/,
    /undefined method .{1,100} for nil/,
    /Cannot read propert(?:y|ies) .{0,100}?of (?:undefined|null)/,
    /object has no attribute '/,
    /called `(?:Option|Result)::unwrap\(\)` on/,
  ],
  complaintPatterns: [/Segmentation fault/],
  commonPhrases: ['System', 'java'],
  facts: ({ reason }) => ({
    reason: reason
      ?.replace(/^runtime error: /, '')
      .replace(/ \[recovered.*| \(.*/, '')
      .trim(),
  }),
  identity: ['reason'],
  title: ({ reason }) => `Panic${reason ? `: ${reason}` : ''}`,
  message: ({ reason }) =>
    `The program panicked${reason ? ` (${reason})` : ''}. The first frame of its own code in the stack trace shows where.`,
  meaning: 'The program hit a fault in its own code. It exits, or drops the work in hand if it recovers.',
  cause: ({ reason = '' }) =>
    UNSET_VARIABLE.test(reason)
      ? 'The key is spelt like an environment variable, so most likely the program needs one that is not set.'
      : 'A bug, often set off by a setting or an input that leaves out something optional.',
  nextStep: ({ reason = '' }) =>
    UNSET_VARIABLE.test(reason)
      ? "Look for it in the container's env and envFrom, and add it if it is not there."
      : 'Find the input in the entries just before it. Then look for a release that mends it, or report it with the stack trace.',
  examples: [
    'Observed a panic in reconciler: runtime error: index out of range [2] with length 1',
    'panic: services "web" not found',
    { text: 'panic: "backup has no schedule"', wholeLine: true },
    { text: 'fatal error: concurrent map writes', facts: { reason: 'concurrent map writes' } },
    'recovered: runtime error: invalid memory address or nil pointer dereference',
    {
      text: '2025/03/04 10:00:01 http: panic serving 10.42.0.1:51234: assignment to entry in nil map',
      facts: { reason: 'assignment to entry in nil map' },
      wholeLine: true,
    },
    '[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x4a1f2c]',
    "thread 'main' panicked at src/main.rs:41:10:",
    {
      text: 'java.lang.NullPointerException: Cannot invoke "Spec.getSize()"',
      facts: { reason: 'NullPointerException' },
    },
    "AttributeError: 'NoneType' object has no attribute 'spec'",
    'System.NullReferenceException: Object reference not set to an instance of an object.',
    'Segmentation fault (core dumped)',
    "undefined method 'spec' for nil (NoMethodError)",
    "Cannot read properties of undefined (reading 'spec')",
    "the handler stopped: 'NoneType' object has no attribute 'spec'",
    'called `Option::unwrap()` on a `None` value',
  ],
};

export const leaderElectionLost: LogClass = {
  code: 'leader-election-lost',
  rank: 530,
  severity: 'error',
  patterns: [
    /eader ?election lost/,
    // The lookahead rules out Vault's leases, which are named by a longer path.
    /ailed to renew lease(?!"? (?:lease_id=|[\w.-]{1,63}\/[\w.-]{1,253}\/))/,
    /o longer (?:the )?leader[;,.] (?:[Ee]xiting|[Ss]hutting down)/,
  ],
  complaintPatterns: [
    /eadership lost/,
    /ost leader(?:ship| election| lease)/,
    /leader lost/,
    /eader lease lost/,
    /lost master\b/,
    /topped leading/,
  ],
  causedBy: [
    ...NO_CONNECTION,
    { code: 'rbac-forbidden', where: 'on leases', holds: ({ resource }) => resource === 'leases' },
  ],
  title: 'Leader election lost',
  message:
    'The controller could not renew its leader lease in time, and stops. Find out why the API server did not answer it.',
  meaning: 'A leader that cannot renew its lease exits on purpose, so that two copies never act at once.',
  cause: 'The API server or etcd was slow or out of reach for about ten seconds, or the pod was starved of CPU.',
  nextStep:
    "Read the entries just before it, and check the pod's CPU limit. On a slow control plane, lengthen the lease duration and the renew deadline.",
  docs: { nextStep: "Find out why the API server or etcd was slow, and check the pod's CPU limit." },
  examples: [
    'leader election lost',
    'failed to renew lease ops/backup: context deadline exceeded',
    'No longer leader; exiting',
    'Leadership lost, shutting down',
    'lost leadership, exiting',
    'leader lost',
    'leader lease lost',
    'lost master',
    'stopped leading',
  ],
};

export const cacheSyncTimeout: LogClass = {
  code: 'cache-sync-timeout',
  rank: 540,
  severity: 'error',
  patterns: [
    /imed out waiting for (?:the )?caches? to (?:be )?sync/,
    /ailed to wait for (?:\S{1,100} ){0,2}caches? (?:to )?sync/,
    /ould not wait for Cache to sync/,
    /nable to sync caches/,
    /ailed to sync (?:informer )?caches?\b/,
    /rror syncing (?:informer )?caches?: timed out/,
    /ailed to sync \*?\S{1,100}(?:, Resource=\w{1,63})?(?<=\*v\d\w{0,20}\.\w{1,63}|Resource=\w{1,63})(?: after \S{1,20})?: (?:context deadline|timed out)/,
    /failed waiting for (?:\S{1,100} ){1,2}Informer to sync/,
    /cache did not sync/,
    /imeout waiting for (?:\S{1,100} )?caches? (?:to )?sync/,
  ],
  factPatterns: [/(?:for Kind|kind source:|waiting for) \*\w{1,30}\.(?<kind>\w{1,63})/],
  causedBy: [
    ...NO_CONNECTION,
    'kind-not-served',
    'resource-not-served',
    'scheme-not-registered',
    { code: 'webhook-unavailable', where: 'of a conversion webhook', holds: ({ kind }) => kind !== undefined },
    {
      code: 'rbac-forbidden',
      where: 'for a list or watch',
      holds: ({ informer, verb }) => informer !== undefined || verb === 'list' || verb === 'watch',
    },
  ],
  title: 'Caches did not sync',
  message: ({ kind }) =>
    `The controller gave up waiting for its cache${kind ? ` of ${kind}` : ''} to fill. Look for a refused list or watch, or a missing CRD.`,
  meaning: 'A controller lists all that it watches before it starts work, and one of those lists never finished.',
  cause:
    'Its role lacks list or watch on the kind, the CRD is not installed, or there are too many objects to list in time.',
  nextStep:
    'Find the "failed to list" entry before it. If there is none, check its rights: kubectl auth can-i --list --as=system:serviceaccount:NAMESPACE:NAME',
  docs: { nextStep: 'Look for a refused `list` or `watch`, or a missing CRD.' },
  examples: [
    {
      text: 'failed to wait for backup caches to sync: timed out waiting for cache to be synced for Kind *v1.Secret',
      facts: { kind: 'Secret' },
    },
    'failed to wait for caches to sync',
    'Could not wait for Cache to sync',
    'unable to sync caches for backup',
    'failed to sync informer cache',
    'error syncing caches: timed out waiting for the condition',
    'failed to sync *v1.Service: context deadline exceeded',
    { text: 'Timeout: failed waiting for *v1.Secret Informer to sync', facts: { kind: 'Secret' } },
    'cache did not sync',
    'timeout waiting for informer caches to sync',
  ],
};
