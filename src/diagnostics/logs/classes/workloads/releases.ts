// What Helm, kustomize, Flux, Argo CD and Terraform say when a rollout does not go through.
import type { Facts } from '../../../../model/finding';
import { DNS_LABEL, DNS_NAME } from '../../matching/facts';
import type { LogClass } from '../../matching/log-class';

const RELEASE_NAME = /\brelease:? ["']?(?<release>[a-z\d][a-z\d.-]{0,52})["']? (?:failed|in |has |is )/;

export const ownershipConflict: LogClass = {
  code: 'ownership-conflict',
  rank: 265,
  severity: 'error',
  patterns: [
    /exists and cannot be imported into the current release/,
    /invalid ownership metadata/,
    /rendered manifests contain a (?:new )?resource that already exists/,
    /Apply failed with \d{1,5} conflicts?(?:: conflicts? with "(?<manager>[^"]{1,128})")?/,
    /Object (?<namespace>[a-z\d-]{0,63})\/(?<name>[\w.:-]{1,253}) is already owned by another (?<ownerKind>\w{1,63}) controller (?<owner>[\w.:-]{0,252}\w)/,
    /Only one reference can have Controller set to true/,
    /is part of (?:a different application|applications)/,
    /already exists,? (?:and|but) is not (?:managed|owned|controlled) by/,
  ],
  factPatterns: [
    /(?<kind>[A-Z]\w{0,62}) "(?<name>[^"]{1,253})" in namespace "(?<namespace>[^"]{0,63})" exists/,
    /release-name"(?: must equal "(?<release>[^"]{1,53})": current value is "(?<owner>[^"]{1,53})"|: must be set to "(?<adopter>[^"]{1,53})")/,
    /release-namespace"(?: must equal "(?<releaseNamespace>[^"]{1,63})": current value is "(?<ownerNamespace>[^"]{1,63})"|: must be set to "(?<adopterNamespace>[^"]{1,63})")/,
  ],
  facts: ({ adopter, adopterNamespace, ...captured }) => ({
    release: adopter,
    releaseNamespace: adopterNamespace,
    ...captured,
  }),
  factForms: {
    ...{ release: DNS_NAME, releaseNamespace: DNS_LABEL, ownerNamespace: DNS_LABEL },
    ...{ owner: /^\w[\w.:-]{0,252}$/, ownerKind: /^\w{1,63}$/, manager: /^\w[\w.:/ -]{0,127}$/ },
  },
  identity: ['kind', 'name', 'manager'],
  title: (facts) => (facts.manager ? `${facts.manager} owns a field` : `${objectIn(facts)} has another owner`),
  message: (facts) => {
    const { manager, owner, ownerKind = 'release', ownerNamespace, release } = facts;
    if (manager)
      return `The apply sets fields that ${manager} manages. Leave them out, or take them over with --force-conflicts.`;
    if (owner ?? ownerNamespace) {
      return `${objectIn(facts)} belongs to ${ownerKind} ${owner ?? 'of the same name'}${ownerNamespace ? ` in ${ownerNamespace}` : ''}. Let only one of the two make it.`;
    }
    return `${objectIn(facts)} exists, and does not belong to ${release ? `release ${release}` : 'what is being applied'}. Delete it, or adopt it with helm's --take-ownership.`;
  },
  meaning:
    'Helm, server-side apply and controllers each refuse to take over what another has made. A retry fails the same way.',
  cause: 'It was installed before by hand, by another release or under another name, or two tools manage it.',
  nextStep: ({ kind = 'KIND', name = 'NAME', namespace }) =>
    `See who holds it: kubectl get ${kind} ${name}${namespace ? ` -n ${namespace}` : ''} -o yaml --show-managed-fields`,
  docs: { facts: { release: 'the one that wants the object', owner: 'the release or controller that has it' } },
  examples: [
    {
      text: 'Unable to continue with install: Service "web" in namespace "shop" exists and cannot be imported into the current release: invalid ownership metadata; annotation validation error: key "meta.helm.sh/release-name" must equal "blue": current value is "green"; annotation validation error: key "meta.helm.sh/release-namespace" must equal "shop": current value is "default"',
      facts: {
        kind: 'Service',
        name: 'web',
        namespace: 'shop',
        release: 'blue',
        owner: 'green',
        ownerNamespace: 'default',
      },
    },
    {
      text: 'invalid ownership metadata; annotation validation error: missing key "meta.helm.sh/release-name": must be set to "blue"',
      facts: { release: 'blue' },
    },
    'rendered manifests contain a resource that already exists. Unable to continue with install',
    { text: 'Apply failed with 2 conflicts: conflicts with "helm"', facts: { manager: 'helm' } },
    {
      text: 'Object shop/web is already owned by another Backup controller nightly',
      facts: { name: 'web', owner: 'nightly', ownerKind: 'Backup' },
    },
    'Pod "web" is invalid: metadata.ownerReferences: Invalid value: Only one reference can have Controller set to true.',
    'Service/web is part of applications argocd/blue and green',
    'Resource "tls" already exists and is not managed by SealedSecret',
  ],
};

function objectIn({ kind = 'An object', name }: Facts): string {
  return name ? `${kind === 'An object' ? 'Object' : kind} ${name}` : kind;
}

export const releaseStuck: LogClass = {
  code: 'release-stuck',
  rank: 285,
  severity: 'error',
  patterns: [
    /another operation \(install\/upgrade\/rollback\) is in progress/,
    /(?:"(?<release>[^"]{1,53})" )?has no deployed releases/,
    /cannot re-?use a name that is still in use/,
    /release: already exists/,
  ],
  complaintPatterns: [/\bpending-(?:install|upgrade|rollback)\b/],
  factForms: { release: DNS_NAME },
  identity: ['release'],
  title: ({ release = 'A release' }) => `${release} is stuck`,
  message: ({ release }) =>
    `Helm's record of ${release ? `release ${release}` : 'the release'} allows no new operation. Roll back to its last deployed revision, or uninstall it if it has none.`,
  meaning:
    'Helm keeps the state of each revision in a Secret, and the last one is pending or failed, or the name is taken.',
  cause:
    'An earlier helm was interrupted, or the first install failed. For a name in use, helm upgrade --install is meant.',
  nextStep: ({ release = 'RELEASE' }) =>
    `Make sure that no other helm is running, and see its revisions: helm history ${release}`,
  examples: [
    'UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress',
    { text: 'UPGRADE FAILED: "blue" has no deployed releases', facts: { release: 'blue' } },
    'INSTALLATION FAILED: cannot re-use a name that is still in use',
    'UPGRADE FAILED: release: already exists',
    'release blue is in state pending-upgrade',
  ],
};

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
  commonPhrases: ['not ready', 'ready', 'is not'],
  factForms: { dependency: /^\w[\w./-]{0,320}$/ },
  identity: ['dependency'],
  errorPatterns: [/is not (?:yet )?ready(?<!(?:imed out|imeout|deadline|while waiting).{0,400})/],
  title: ({ dependency = 'another object' }) => `Waits for ${dependency}`,
  message: ({ kind = '', dependency = 'another object' }) =>
    `It waits for ${`${kind} ${dependency}`.trim()}, which is not ready. The cause is in that one's status.`,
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
    'cannot take a backup: the database is not ready',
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
  ],
};
