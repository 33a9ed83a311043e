import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import { splitApiVersion } from '../../../model/target/discovery';
import type { Finding } from '../../../model/finding';
import { controlledBy, controls, distinctResources, reads } from '../controlled-resources';
import { best, fitOf } from '../name-patterns';
import { type GroupResource, isValidResource, permissionsOf, type Rule } from '../policy';
import type { Refusal } from './refusal';

/** A kind as discovery or a CRD gives it. */
export interface KnownKind extends GroupResource {
  readonly kind: string;
  readonly apiVersion?: string;
  readonly namespaced: boolean;
}

export interface OwnerEvent {
  readonly message: string;
  readonly involved: { readonly apiVersion: string; readonly kind: string; readonly namespace?: string };
}

export interface Owner extends GroupResource {
  readonly kind?: string;
  readonly apiVersion?: string;
  readonly namespaced: boolean;
  readonly namespace?: string;
  readonly from: 'log' | 'events' | 'metrics' | 'status' | 'reads';
}

export interface OwnerEvidence {
  readonly kinds: readonly KnownKind[];
  readonly warnings: readonly OwnerEvent[];
  /** Of the refused account or, where the log names none, of every role that may be the one. */
  readonly rules: readonly Rule[];
  /** The names of the workloads that hold those roles. */
  readonly workloads: readonly string[];
}

const DEPLOYMENTS = { group: 'apps', resource: 'deployments' };

/** Whose finalizers a refused `blockOwnerDeletion` may be about. The message names only the dependent. */
export function ownersOf({ facts = {} }: Finding, refusal: Refusal, evidence: OwnerEvidence): Owner[] {
  const { dependent } = refusal;
  const { ownerKind, ownerApiVersion, ownerResource, ownerGroup } = facts;
  const logged = ownerResource
    ? [described({ group: ownerGroup ?? '', resource: ownerResource }, 'log', evidence)]
    : ofKind(
        ownerKind ?? '',
        ownerApiVersion === undefined ? ownerGroup : splitApiVersion(ownerApiVersion).group,
        'log',
        evidence,
      );
  const controlled = controlledBy(evidence.rules);

  const warned = evidence.warnings
    .filter(({ message }) => message.includes("can't set finalizers on") && mentions(message, dependent))
    .flatMap(({ involved: { apiVersion, kind, namespace } }) =>
      ofKind(kind, splitApiVersion(apiVersion).group, 'events', evidence).map((owner) => ({ ...owner, namespace })),
    )
    // Another operator's events carry the same message.
    .filter((owner) => controlled.length === 0 || controls(evidence.rules, owner));

  const isServed = ({ group, resource }: GroupResource): boolean => {
    const groups = evidence.kinds.filter((kind) => kind.resource === resource).map((kind) => kind.group);
    return groups.length === 0 || groups.includes(group);
  };
  const mayOwn = (owner: GroupResource): boolean => isServed(owner) && !isSame(owner, dependent);
  const updated = controlled.filter(mayOwn).map((owner) => described(owner, 'status', evidence));
  // Scaffolding gives many roles `services/status` or `configmaps/status`, which says nothing of what they reconcile.
  const custom = updated.filter(({ group }) => !isBuiltInGroup(group));

  const read = customResourcesRead(evidence.rules)
    .filter(mayOwn)
    .map((owner) => described(owner, 'reads', evidence));
  const ofMetrics = metricsOwners(refusal, evidence).map((owner) => described(owner, 'metrics', evidence));

  const byTrust = [logged, warned, ofMetrics, custom, [...read, ...updated]].map((owners) =>
    distinctResources(owners.filter(isOneKind)),
  );
  return byTrust.find(({ length }) => length > 0) ?? [];
}

/** The other kinds that the account reads and may not finalize: what is left to suspect once `owners` are ruled out. */
export function otherOwners(
  owners: readonly GroupResource[],
  { dependent }: Refusal,
  rules: readonly Rule[],
): GroupResource[] {
  return [...customResourcesRead(rules), ...[DEPLOYMENTS].filter((one) => reads(rules, one))].filter(
    (one) => isOneKind(one) && ![...owners, dependent].some((other) => isSame(one, other)) && !mayFinalize(rules, one),
  );
}

function mayFinalize(rules: readonly Rule[], { group, resource }: GroupResource): boolean {
  return reads(rules, { group, resource: `${resource}/finalizers` }, ['update']);
}

/** Those that are watched, as a controller's own kind is, or else those that are only read. */
function customResourcesRead(rules: readonly Rule[]): GroupResource[] {
  const named = distinctResources(permissionsOf(rules).map(({ group, resource }) => ({ group, resource })));
  const read = named.filter((one) => isOneKind(one) && !isBuiltInGroup(one.group) && reads(rules, one));
  return best(read, (one) => Number(reads(rules, one, ['watch'])));
}

/**
 * An operator that makes its own metrics Service names it after itself and gives it its own Deployment as the owner.
 * That Service in turn owns the ServiceMonitor.
 */
function metricsOwners({ dependent, account, workload }: Refusal, evidence: OwnerEvidence): GroupResource[] {
  const { name = '', resource = '' } = dependent ?? {};
  const operators = [account?.name, workload?.name, ...evidence.workloads];
  const isOwn = operators.some((operator) => operator && fitOf(`${operator}-metrics`, name) > 0);
  if (!isOwn && !name.endsWith('operator-metrics')) return [];
  if (resource === 'servicemonitors') return [{ group: '', resource: 'services' }];
  return resource === 'services' ? [DEPLOYMENTS] : [];
}

function isSame(one: GroupResource, other: GroupResource | undefined): boolean {
  return one.group === other?.group && one.resource === other.resource;
}

/** `--fix` writes an owner's rule without `--grant`, so an owner from a log must not be a wildcard. */
function isOneKind(owner: GroupResource): boolean {
  return isValidResource(owner) && !/[*/]/.test(owner.group + owner.resource);
}

function mentions(message: string, dependent: GroupResource | undefined): boolean {
  const written = dependent && [dependent.resource, dependent.group].filter(Boolean).join('.');
  return !written || ` ${message}`.includes(` ${written} `);
}

function described({ group, resource }: GroupResource, from: Owner['from'], { kinds }: OwnerEvidence): Owner {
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

/** A kind's resource comes from discovery or a CRD, else from the role's rules, else from the usual English plural. */
function ofKind(kind: string, group: string | undefined, from: Owner['from'], evidence: OwnerEvidence): Owner[] {
  if (!kind) return [];
  const singular = kind.toLowerCase();
  const usual = /[^aeiou]y$/.test(singular)
    ? `${singular.slice(0, -1)}ies`
    : singular + (/(s|x|z|ch|sh)$/.test(singular) ? 'es' : 's');
  const plurals = [usual, `${singular}s`, `${singular}es`, singular];
  const inRules = permissionsOf(evidence.rules).map((permission) => ({
    ...permission,
    resource: permission.resource.replace(/\/.*/, ''),
  }));

  const sources: GroupResource[][] = [
    evidence.kinds.filter((known) => known.kind.toLowerCase() === singular),
    inRules.filter((permission) => permission.group !== '*' && plurals.includes(permission.resource)),
    group === undefined ? [] : [{ group, resource: usual }],
  ];
  const found =
    sources.map((all) => all.filter((one) => (group ?? one.group) === one.group)).find(({ length }) => length > 0) ??
    [];
  const own = found.filter((one) => controls(evidence.rules, one));
  return (own.length > 0 ? own : found).map((one) => {
    const owner = described(one, from, evidence);
    return { ...owner, kind: owner.kind ?? kind };
  });
}
