import type { Facts } from '../../../model/finding';
import { REFUSED_OBJECT } from '../matching/api-server';
import { API_VERSION, capture, DNS_LABEL, GROUP, KIND, qualifiedResource, splitResource } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

/** Where loggers name the object that is being reconciled. */
const OWNERS = [
  /ObjectReference\{Kind:"(?<ownerKind>\w{1,63})", Namespace:"(?<namespace>[^"]{0,63})".{0,400}? APIVersion:"(?<ownerApiVersion>[^"]{0,320})"/,
  /"object": ?\{"kind":"(?<ownerKind>\w{1,63})"(?:,"namespace":"(?<namespace>[^"]{0,63})")?.{0,400}?"apiVersion":"(?<ownerApiVersion>[^"]{0,320})"/,
  /object="(?:(?<namespace>[\w-]{1,63})\/)?[^"]{1,253}"(?: fieldPath="")? kind="(?<ownerKind>\w{1,63})" apiVersion="(?<ownerApiVersion>[^"]{0,320})"/,
  /(?:controllerKind|reconciler ?[Kk]ind)"?[:=] ?"?(?<ownerKind>\w{1,63})/,
];
const OWNER_GROUP = /(?:controllerGroup|reconciler ?[Gg]roup)"?[:=] ?"?(?<ownerGroup>[\w.-]{0,253})/;
/** Old API servers append the authorizer's refusal, which names the owner's resource. */
const OLD_OWNER = /cannot update (?<ownerResource>\w{1,63})\/finalizers\.?(?<ownerGroup>[\w.-]{0,253})/;

export const finalizersForbidden: LogClass = {
  code: 'finalizers-forbidden',
  rank: 210,
  severity: 'error',
  patterns: [
    /cannot set (?<wording>blockOwnerDeletion) if an ownerReference/,
    /cannot set an (?<wording>ownerRef) on a resource you can/,
  ],
  factPatterns: [REFUSED_OBJECT],
  facts: ({ wording, qualified, name }, entry) => ({
    wording,
    ...splitResource(qualified),
    name,
    ...capture(/User "(?<user>[^"]{1,253})" cannot /, entry),
    ...capture(/(?:\bnamespace"?[:=] ?"?|in (?:the namespace|project) ")(?<namespace>[a-z\d-]{1,63})/, entry),
    ...(wording === 'blockOwnerDeletion' && ownerIn(entry)),
  }),
  factForms: { ownerKind: KIND, ownerApiVersion: API_VERSION, ownerGroup: GROUP, ownerResource: DNS_LABEL },
  identity: ({ ownerKind }) =>
    ownerKind ? ['ownerKind', 'ownerGroup'] : ['wording', 'resource', 'group', 'ownerResource'],
  // The API server's refusal names no owner. Only some loggers add it.
  partOf: ({ wording, ownerKind, resource }, others) => {
    if (wording !== 'blockOwnerDeletion' || ownerKind) return [];
    const owned = others.filter((other) => other.ownerKind);
    const sameResource = owned.filter((other) => other.resource === resource);
    return sameResource.length > 0 ? sameResource : owned;
  },
  title: ({ wording }) => (wording === 'ownerRef' ? 'May not set an owner' : 'Finalizers rule missing'),
  message: (facts) =>
    facts.wording === 'ownerRef'
      ? `The controller may not change the owners of ${refused(facts)}, because it may not delete them. Add delete on ${refused(facts)} to its role.`
      : `The controller may not create ${refused(facts)}, because it may not update the finalizers of ${owner(facts)}${facts.ownerApiVersion ? ` (${facts.ownerApiVersion})` : ''}. Add ${typedRule(facts) ?? 'that rule'} to its role.`,
  meaning: ({ wording }) =>
    wording === 'ownerRef'
      ? 'An owner reference lets the garbage collector delete the object, so changing one takes the right to delete it.'
      : "An owner reference with blockOwnerDeletion holds up the owner's deletion, so setting one takes the right to update the owner's finalizers.",
  cause:
    'This cluster runs the admission plugin OwnerReferencesPermissionEnforcement, as OpenShift does, and the role was written on one that does not.',
  nextStep: (facts) =>
    facts.wording === 'ownerRef'
      ? `Add delete on ${refused(facts)} to the controller's role.`
      : `Add ${typedRule(facts) ?? `update on the finalizers subresource of ${owner(facts)}`} to the controller's role. The rule goes on the owner, not on the ${refused(facts)} that the entry names.`,
  docs: {
    meaning:
      "A controller may not set an owner reference. `blockOwnerDeletion` needs `update` on the owner's finalizers; changing an `ownerRef` needs `delete` on the object itself.",
    nextStep: 'Use **Add finalizers rule …**. That rule goes on the owner, not on the object that the entry names.',
    facts: { resource: 'of the refused object', group: 'of the refused object', cause: 'once it is known' },
  },
  examples: [
    {
      text: `pods "nightly-0" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil>`,
      facts: { wording: 'blockOwnerDeletion', resource: 'pods', group: '' },
    },
    {
      text: `"Event occurred" object="shop/web" fieldPath="" kind="ReplicaSet" apiVersion="apps/v1" message="pods "nightly-0" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil>"`,
      facts: { ownerKind: 'ReplicaSet', ownerApiVersion: 'apps/v1', namespace: 'shop' },
    },
    {
      text: `pods "nightly-0" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil> {"controllerGroup": "example.com", "controllerKind": "Backup"}`,
      facts: { ownerKind: 'Backup', ownerGroup: 'example.com' },
    },
    {
      text: `pods "nightly-0" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil> User "kim" cannot update backups/finalizers.example.com in project "shop"`,
      facts: { ownerResource: 'backups', ownerGroup: 'example.com', user: 'kim' },
    },
    {
      text: `Event(v1.ObjectReference{Kind:"Backup", Namespace:"shop", Name:"nightly", APIVersion:"example.com/v1"}): pods "nightly-0" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil>`,
      facts: { ownerKind: 'Backup', ownerApiVersion: 'example.com/v1', namespace: 'shop' },
    },
    {
      text: `pods "nightly-0" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil> {"object": {"kind":"Backup","namespace":"shop","name":"nightly","apiVersion":"example.com/v1"}}`,
      facts: { ownerKind: 'Backup', ownerGroup: 'example.com' },
    },
    {
      text: `jobs.batch "a" is forbidden: cannot set an ownerRef on a resource you can't delete: , <nil>`,
      facts: { wording: 'ownerRef', resource: 'jobs', group: 'batch' },
    },
  ],
};

function ownerIn(entry: string): Facts {
  const named = OWNERS.map((pattern) => capture(pattern, entry)).find(({ ownerKind }) => ownerKind);
  if (!named) return capture(OLD_OWNER, entry);
  const { ownerKind, ownerApiVersion, namespace } = named;
  const ownerGroup = ownerApiVersion
    ? ownerApiVersion.replace(/\/?[^/]{1,63}$/, '')
    : capture(OWNER_GROUP, entry).ownerGroup;
  return { ownerKind, ownerApiVersion, ownerGroup, ...(namespace && { namespace }) };
}

function owner({ ownerKind, ownerResource }: Facts): string {
  return ownerKind ?? ownerResource ?? 'the owner';
}

/** As a role spells it. Undefined until the owner's plural is known. */
function typedRule({ ownerResource, ownerGroup }: Facts): string | undefined {
  return ownerResource && `update on ${ownerResource}/finalizers${ownerGroup ? ` (${ownerGroup})` : ''}`;
}

function refused(facts: Facts): string {
  return qualifiedResource(facts) ?? 'objects';
}
