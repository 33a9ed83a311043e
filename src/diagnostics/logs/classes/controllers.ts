import { capture } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

const NO_CONNECTION = ['apiserver-unreachable', 'tls-untrusted', 'unauthorized', 'not-kubernetes', 'etcd-trouble'];

export const schemeNotRegistered: LogClass = {
  code: 'scheme-not-registered',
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
};

export const panic: LogClass = {
  code: 'panic',
  severity: 'error',
  patterns: [
    /Observed a panic(?: in reconciler)?(?:: "?|"?[ ,].{0,1000}?panic"?[:=] ?")?(?<reason>[^"|{]{0,300})/,
    /(?:^|[ "])panic: (?<reason>[^"]{1,300}?)(?: \[(?:recovered|signal)| goroutine \d|"|$)/,
    /^panic: (?<reason>.{0,300})/,
    /fatal error: (?<reason>(?:concurrent map|all goroutines|runtime:|stack overflow|out of memory|sync:|unexpected signal)[\w :-]{0,60}?)(?: goroutine|$|[^\w :-])/,
    /runtime error: (?<reason>invalid memory address or nil pointer dereference|index out of range|slice bounds out of range|integer divide by zero)/,
    /panic serving \S{1,100}: (?<reason>.{0,300})/,
    /signal SIG(?:SEGV|BUS|ABRT)\b/,
    /panicked at /,
  ],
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
  meaning: 'The program hit a fault in its own code. It exits, or drops this reconcile if it recovers.',
  cause:
    'A bug, often set off by one object that leaves out an optional field. It comes back each time that object is reconciled.',
  nextStep:
    'Find the object in the entries just before it. Then look for a release that mends it, or report it with the stack trace.',
};

export const leaderElectionLost: LogClass = {
  code: 'leader-election-lost',
  severity: 'error',
  patterns: [
    /eader ?election lost/,
    // Vault has leases too, which it names by a path.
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
  causedBy: ({ code, facts }) =>
    NO_CONNECTION.includes(code) || (code === 'rbac-forbidden' && facts.resource === 'leases'),
  title: 'Leader election lost',
  message:
    'The controller could not renew its leader lease in time, and stops. Find out why the API server did not answer it.',
  meaning: 'A leader that cannot renew its lease exits on purpose, so that two copies never act at once.',
  cause: 'The API server or etcd was slow or out of reach for about ten seconds, or the pod was starved of CPU.',
  nextStep:
    "Read the entries just before it, and check the pod's CPU limit. On a slow control plane, lengthen the lease duration and the renew deadline.",
};

export const cacheSyncTimeout: LogClass = {
  code: 'cache-sync-timeout',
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
  facts: (_, entry) => capture(/(?:for Kind|kind source:|waiting for) \*\w{1,30}\.(?<kind>\w{1,63})/, entry),
  causedBy: ({ code, facts }) =>
    [...NO_CONNECTION, 'kind-not-served', 'resource-not-served', 'scheme-not-registered'].includes(code) ||
    (code === 'webhook-unavailable' && facts.kind !== undefined) ||
    (code === 'rbac-forbidden' && (facts.informer !== undefined || facts.verb === 'list' || facts.verb === 'watch')),
  title: 'Caches did not sync',
  message: ({ kind }) =>
    `The controller gave up waiting for its cache${kind ? ` of ${kind}` : ''} to fill. Look for a refused list or watch, or a missing CRD.`,
  meaning: 'A controller lists all that it watches before it starts work, and one of those lists never finished.',
  cause:
    'Its role lacks list or watch on the kind, the CRD is not installed, or there are too many objects to list in time.',
  nextStep:
    'Find the "failed to list" entry before it. If there is none, check its rights: kubectl auth can-i --list --as=system:serviceaccount:NAMESPACE:NAME',
};
