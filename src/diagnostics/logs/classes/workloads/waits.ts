// A controller or a tool that waits for something else, or has given up.
import { DNS_NAME } from '../../matching/facts';
import type { LogClass } from '../../matching/log-class';

const RELEASE_NAME = /\brelease:? ["']?(?<release>[a-z\d][a-z\d.-]{0,52})["']? (?:failed|in |has |is )/;

export const dependencyNotReady: LogClass = {
  code: 'dependency-not-ready',
  rank: 600,
  severity: 'warning',
  patterns: [
    /dependency '(?<dependency>[^']{1,320})' (?:is not ready|revision is not up to date)/,
    /dependencies do not meet ready condition/,
    /Composed resource (?:"(?<dependency>[^"]{1,253})" )?is not yet ready/,
    /Unready resources: (?<dependency>[\w.-]{1,253})/,
  ],
  complaintPatterns: [
    /DependencyNotReady/,
    /\b(?<kind>(?:Helm(?:Chart|Repository)|(?:Git|OCI)Repository|Bucket|(?:Cluster)?(?:Issuer|SecretStore))) ['"]?(?<dependency>[\w./-]{1,320})['"]? (?:is )?not ready/,
    /Source artifact not found/,
    /does not have (?:a Ready status condition|an artifact)/,
    /referenced field was empty \(referenced resource may not yet be ready\)/,
    /(?:[Rr]eferenced|[Ii]ssuer|[Ss]tore|[Dd]ependent|[Dd]ependenc(?:y|ies)) (?:\S{1,320} ){0,3}(?:is|are) not (?:yet )?ready/,
    /Source is not ready/,
  ],
  commonPhrases: ['not ready', 'ready'],
  factForms: { dependency: /^\w[\w./-]{0,320}$/ },
  identity: ['dependency'],
  title: ({ dependency = 'another object' }) => `Waits for ${dependency}`,
  message: ({ kind = '', dependency = 'another object', reason }) =>
    reason
      ? `It waits for something else, whose status gives the cause: ${reason}`
      : `It waits for ${`${kind} ${dependency}`.trim()}, which is not ready. The cause is in that one's status.`,
  meaning: 'The controller does nothing with this object until the one that it depends on is ready.',
  cause: 'The other object is failing or still starting, or the two wait for each other.',
  nextStep: ({ kind = 'KIND', dependency = 'NAME' }) => {
    const [name, namespace] = dependency.split('/').reverse();
    return `Read the other object's conditions: kubectl describe ${kind} ${name ?? ''}${namespace ? ` -n ${namespace}` : ''}`;
  },
  examples: [
    { text: "dependency 'flux-system/infra' is not ready", facts: { dependency: 'flux-system/infra' } },
    'dependencies do not meet ready condition, retrying in 30s',
    'DependencyNotReady: waiting',
    { text: "HelmChart 'flux-system/shop' is not ready", facts: { kind: 'HelmChart' } },
    'Source artifact not found, retrying in 30s',
    'Referenced issuer does not have a Ready status condition',
    'cannot resolve references: referenced field was empty (referenced resource may not yet be ready)',
    'the referenced network is not ready',
    'Source is not ready, artifact not found',
    'Composed resource "bucket" is not yet ready',
    'Unready resources: bucket, policy',
  ],
};

export const waitTimeout: LogClass = {
  code: 'wait-timeout',
  rank: 610,
  severity: 'error',
  followsLevel: true,
  patterns: [
    /imed out waiting for the condition(?: on (?<target>[\w./-]{1,320}))?/,
    /timeout waiting for: \[(?<target>[\w./-]{1,320})/,
    /exceeded its progress deadline/,
    /has timed out progressing/,
    /resource not ready, name: (?<target>[\w.-]{1,253})/,
    /Job was active longer than specified deadline/,
    /resource (?<target>[\w./-]{1,320}) not ready\. status:/,
    /Timed out waiting on resource/,
    /Initial timeout of \S{1,10} passed/,
  ],
  complaintPatterns: [
    /ProgressDeadlineExceeded/,
    /ime(?:d out|out)(?: while| expired)? waiting (?:for|on) /,
    /ealth check failed after/,
    /Waiting for rollout to finish: /,
    /context deadline exceeded/,
    /ailed to wait for (?!.{0,600}context canceled)/,
    /(?:still failing|[Gg]iving up|gave up) after \d{1,6} retries/,
    /rror while waiting for/,
    /imeout of \S{1,20} while waiting/,
    /did not become (?:ready|available|healthy)/,
    /code = DeadlineExceeded/,
    /Timed out after \d/,
  ],
  errorPatterns: [
    /not (?:ready|available|healthy|complete|finished) (?:after|within) \d/,
    /did not (?:[\w-]{1,20} ){1,4}(?:in|within|after) (?:\d|time\b|the (?:allotted|given|expected|timeout))/,
    /\bDeadlineExceeded/,
    /imed out\b/,
    /imeout (?:after|exceeded|expired|reached|of \d|has been reached|occurred)/,
    /Timeout(?:Exception|Error)\b/,
    /[Dd]eadline (?:has )?(?:exceeded|elapsed)/,
    /exceeded max(?:imum)? (?:number of )?(?:retr|attempts|wait)/,
  ],
  commonPhrases: ['waiting'],
  factPatterns: [RELEASE_NAME],
  factForms: { target: /^\w[\w./-]{0,320}$/, release: DNS_NAME },
  givesReason: true,
  identity: ['target', 'release'],
  causedBy: [
    'image-pull',
    'crash-loop',
    'unschedulable',
    'volume-unavailable',
    'reference-missing',
    'probe-failed',
    'oom-killed',
    'start-failed',
    'sandbox-failed',
    'quota-exceeded',
    'pod-security',
  ],
  title: ({ release, target = release }) => (target ? `Gave up waiting for ${target}` : 'Gave up waiting'),
  message: ({ reason }) =>
    `Something did not finish in time, and the entry does not say why${reason ? `: ${reason}` : '.'}`,
  meaning:
    'A tool or a controller waited for a rollout, a hook or a call, and gave up. The cause is in what it waited for.',
  cause: 'Most often a pod that does not become ready, a hook Job that fails, or a LoadBalancer that gets no address.',
  nextStep: 'A longer timeout seldom helps. See what was going wrong meanwhile: kubectl events --types=Warning',
  examples: [
    {
      text: 'release blue failed, and has been rolled back: timed out waiting for the condition',
      facts: { release: 'blue' },
    },
    {
      text: "health check failed after 5m0s: timeout waiting for: [Deployment/shop/web status: 'InProgress']",
      facts: { target: 'Deployment/shop/web' },
    },
    'deployment "web" exceeded its progress deadline',
    'ReplicaSet "web-7d9c" has timed out progressing.',
    'resource not ready, name: web, kind: Deployment, status: InProgress',
    'Job was active longer than specified deadline',
    'the rollout stopped: ProgressDeadlineExceeded',
    "timeout while waiting for state to become 'Running'",
    'health check failed after 30s: failed early due to stalled resources',
    'Waiting for rollout to finish: 1 replicas wanted; 0 replicas Ready',
    'UPGRADE FAILED: context deadline exceeded',
    'resource Deployment/shop/web not ready. status: InProgress, message: Available: 0/1',
    '"Deployment" "web": Timed out waiting on resource',
    'failed to wait for the members to join',
    'could not open the pool: still failing after 5 retries',
    'Error while waiting for pod web-0 to become ready',
    'Exceeded timeout of 300000ms while waiting for Pods resource web-0 to be ready',
    'the cluster did not become ready',
    'rpc error: code = DeadlineExceeded desc = the stream ended',
    'Timed out after 300.001s.',
    '[kubelet-check] Initial timeout of 40s passed.',
    'service web is not ready after 600 seconds',
    'pod shop/web-0 did not start in 900 seconds',
    'job migrate failed: DeadlineExceeded',
    'the backup timed out',
    'the drain stopped: timeout after 5m0s',
    'java.util.concurrent.TimeoutException: the members did not answer',
    'the rollout stopped: progress deadline exceeded',
    'exceeded max wait time for the stack',
  ],
};

/** Rules out a wait that was ended by another error, which is then the cause. */
const NO_OTHER_ERROR = /(?!.{0,600}(?:\b[Ee]rror\b(?!["=])|[Ff]ailed|FAILED|unexpected|canceled))/.source;

/** Any program's own words for a wait. It ranks last, since one that has timed out uses them too. */
export const unexplainedWait: LogClass = {
  ...dependencyNotReady,
  rank: 620,
  patterns: [],
  complaintPatterns: [],
  errorPatterns: [
    /(?:not|n't|NOT) (?:yet |currently )?ready\b/,
    /not yet (?:been )?(?:available|healthy|created|provisioned|bound|established|running|synced|complete|reconciled|issued|assigned|scheduled)/,
    /(?:not|n't) (?:\w{1,20} ){0,2}\w{1,20} yet\b/,
    /(?:is|are|has) not (?:yet |been ){0,2}initiali[sz]ed/,
    new RegExp(String.raw`aiting (?<!(?:rror|ailed|while|when) [Ww]aiting )(?:for|on|until) ${NO_OTHER_ERROR}`),
    /\bWaitingFor[A-Z]/,
    /is unavailable\W{1,4}(?:[Ss]leep|[Ww]ait|[Rr]etry)/,
  ],
  commonPhrases: [],
  givesReason: true,
  identity: ['reason'],
  examples: [
    'cannot take a backup: the database is not ready',
    'the certificate has not yet been issued',
    'the load balancer has not been assigned yet',
    'the control plane is not initialized',
    'Waiting for the load balancer to get an address',
    'the machine is stuck: WaitingForBootstrapData',
    'the database is unavailable - sleeping',
  ],
};
