import { isBuiltInGroup } from '../../model/built-in-groups';
import { splitApiVersion } from '../../model/discovery';
import type { Finding } from '../../model/finding';
import { allows, type GroupResource, permissionsOf, type Rule } from './policy';
import { isValid, type Refusal } from './refusal';

/** A kind as discovery or a CRD gives it. */
export interface KnownKind extends GroupResource {
  readonly kind: string;
  readonly apiVersion?: string;
  readonly namespaced: boolean;
}

export interface Warning {
  readonly message: string;
  readonly involved: { readonly apiVersion: string; readonly kind: string; readonly namespace?: string };
}

export interface Owner extends GroupResource {
  readonly kind?: string;
  readonly apiVersion?: string;
  readonly namespaced: boolean;
  readonly namespace?: string;
  readonly from: 'log' | 'events' | 'status';
}

export interface OwnerClues {
  readonly kinds: readonly KnownKind[];
  readonly warnings: readonly Warning[];
  /** Of the refused account or, where the log names none, of every role that may be the one. */
  readonly rules: readonly Rule[];
}

export function finalizersOf({ group, resource }: GroupResource): GroupResource & { verb: string } {
  return { verb: 'update', group, resource: `${resource}/finalizers` };
}

/** Whether the rules may update the resource or its status. */
export function controls(rules: readonly Rule[], { group, resource }: GroupResource, parts = ['', '/status']): boolean {
  return parts.some((part) =>
    ['update', 'patch'].some((verb) => allows(rules, { verb, group, resource: resource + part })),
  );
}

// Every refusal asks this of every role in the workspace.
const controlledByRules = new WeakMap<readonly Rule[], readonly GroupResource[]>();

/** The resources whose status the rules name and may update. */
export function controlledBy(rules: readonly Rule[]): readonly GroupResource[] {
  const known = controlledByRules.get(rules);
  if (known) return known;
  const statuses = permissionsOf(rules).filter(
    ({ verb, group, resource }) =>
      ['update', 'patch', '*'].includes(verb) && group !== '*' && /^[^*]+\/status$/.test(resource),
  );
  const found = distinct(
    statuses.map(({ group, resource }) => ({ group, resource: resource.slice(0, -'/status'.length) })),
  );
  controlledByRules.set(rules, found);
  return found;
}

/** Whose finalizers a refused `blockOwnerDeletion` may be about. The message names only the dependent. */
export function ownersOf({ facts = {} }: Finding, { dependent }: Refusal, clues: OwnerClues): Owner[] {
  const { ownerKind, ownerApiVersion, ownerResource, ownerGroup } = facts;
  const logged = ownerResource
    ? [described({ group: ownerGroup ?? '', resource: ownerResource }, 'log', clues)]
    : ofKind(
        ownerKind ?? '',
        ownerApiVersion === undefined ? ownerGroup : splitApiVersion(ownerApiVersion).group,
        'log',
        clues,
      );
  const controlled = controlledBy(clues.rules);

  const warned = clues.warnings
    .filter(({ message }) => message.includes("can't set finalizers on") && mentions(message, dependent))
    .flatMap(({ involved: { apiVersion, kind, namespace } }) =>
      ofKind(kind, splitApiVersion(apiVersion).group, 'events', clues).map((owner) => ({ ...owner, namespace })),
    )
    // Another operator's events carry the same message.
    .filter((owner) => controlled.length === 0 || controls(clues.rules, owner));

  const isServed = ({ group, resource }: GroupResource): boolean => {
    const groups = clues.kinds.filter((kind) => kind.resource === resource).map((kind) => kind.group);
    return groups.length === 0 || groups.includes(group);
  };
  const updated = controlled
    .filter((owner) => isServed(owner) && (owner.resource !== dependent?.resource || owner.group !== dependent.group))
    .map((owner) => described(owner, 'status', clues));
  // Scaffolding gives many roles `services/status` or `configmaps/status`, which says nothing of what they reconcile.
  const custom = updated.filter(({ group }) => !isBuiltInGroup(group));

  const byTrust = [logged, warned, custom, updated].map((owners) => distinct(owners.filter(isOneKind)));
  return byTrust.find(({ length }) => length > 0) ?? [];
}

/** `--fix` writes an owner's rule unasked, so a log may not make that a wildcard. */
function isOneKind(owner: GroupResource): boolean {
  return isValid(owner) && !/[*/]/.test(owner.group + owner.resource);
}

function mentions(message: string, dependent: GroupResource | undefined): boolean {
  const written = dependent && [dependent.resource, dependent.group].filter(Boolean).join('.');
  return !written || ` ${message}`.includes(` ${written} `);
}

function described({ group, resource }: GroupResource, from: Owner['from'], { kinds }: OwnerClues): Owner {
  const known = kinds.find((kind) => kind.group === group && kind.resource === resource);
  return {
    group,
    resource,
    kind: known?.kind,
    apiVersion: known?.apiVersion,
    namespaced: known?.namespaced ?? true,
    from,
  };
}

/** A kind's resource comes from discovery or a CRD, else from the rules themselves, else from English. */
function ofKind(kind: string, group: string | undefined, from: Owner['from'], clues: OwnerClues): Owner[] {
  if (!kind) return [];
  const singular = kind.toLowerCase();
  const usual = /[^aeiou]y$/.test(singular)
    ? `${singular.slice(0, -1)}ies`
    : singular + (/(s|x|z|ch|sh)$/.test(singular) ? 'es' : 's');
  const plurals = [usual, `${singular}s`, `${singular}es`, singular];
  const inRules = permissionsOf(clues.rules).map((permission) => ({
    ...permission,
    resource: permission.resource.replace(/\/.*/, ''),
  }));

  const sources: GroupResource[][] = [
    clues.kinds.filter((known) => known.kind.toLowerCase() === singular),
    inRules.filter((permission) => permission.group !== '*' && plurals.includes(permission.resource)),
    group === undefined ? [] : [{ group, resource: usual }],
  ];
  const found =
    sources.map((all) => all.filter((one) => (group ?? one.group) === one.group)).find(({ length }) => length > 0) ??
    [];
  const own = found.filter((one) => controls(clues.rules, one));
  return (own.length > 0 ? own : found).map((one) => {
    const owner = described(one, from, clues);
    return { ...owner, kind: owner.kind ?? kind };
  });
}

function distinct<T extends GroupResource>(all: readonly T[]): T[] {
  return [...new Map(all.map((one) => [`${one.group} ${one.resource}`, one])).values()];
}
