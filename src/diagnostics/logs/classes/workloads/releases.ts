// What keeps Helm, Flux or Argo CD from applying a release.
import type { Facts } from '../../../../model/finding';
import { DNS_LABEL, DNS_NAME } from '../../matching/facts';
import type { LogClass } from '../../matching/log-class';

export const ownershipConflict: LogClass = {
  code: 'ownership-conflict',
  rank: 265,
  severity: 'error',
  patterns: [
    /exists and cannot be imported into the current release/,
    /invalid ownership metadata/,
    /rendered manifests contain a (?:new )?resource that already exists(?!.{0,200}could not get information)/,
    /Apply failed with \d{1,5} conflicts?(?:: conflicts? with "(?<manager>[^"]{1,128})")?/,
    /Object (?<namespace>[a-z\d-]{0,63})\/(?<name>[\w.:-]{1,253}) is already owned by another (?<ownerKind>\w{1,63}) controller (?<owner>[\w.:-]{0,252}\w)/,
    /Only one reference can have Controller set to true/,
    /is part of (?:a different application|applications)/,
    /already exists,? (?:and|but) is not (?:managed|owned|controlled) by/,
  ],
  errorPatterns: [
    /is already (?:managed|owned|claimed|controlled) by/,
    /is (?:owned|managed|controlled) by (?:another|a different) /,
    /is not (?:owned|controlled) by /,
    /conflicts? with "(?<manager>[^"]{1,128})" using \w/,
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
    'Secret tls is already managed by another Certificate',
    'the Secret is owned by another controller',
    'Service web is not owned by this Backup',
    'conflict with "kube-controller-manager" using apps/v1: .spec.replicas',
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
