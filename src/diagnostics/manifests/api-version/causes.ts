// Why a kind is not served. The causes are tried in order, and the first that applies is reported.
import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import { type Discovery, splitApiVersion } from '../../../model/target/discovery';
import type { KubeObject } from '../../../model/object';
import type { Proposal } from '../../../model/rule';
import type { Definition, Target } from '../../../model/target/target';
import { allOf, anyOf } from '../../text/lists';
import { closestSpelling } from '../../text/spelling';
import { removedApi } from './removed-apis';
import { switchFixes } from './switch';

export interface Unserved {
  readonly object: KubeObject;
  readonly target: Target;
  readonly discovery: Discovery;
  /** The subject of the message: a context, its cache or the bundled catalog. */
  readonly cluster: string;
  readonly group: string;
  readonly version: string;
  /** No CRD can define the group: it is built in, or it lacks the dot that a CRD's group needs. */
  readonly builtIn: boolean;
  /** The apiVersions that serve a kind of this name, in any group. */
  readonly served: readonly string[];
}

export interface Cause {
  readonly message: string;
  /**
   * `final`: the cluster will never serve it. `now`: it is not served at present. `pending`: it is about to be served.
   */
  readonly holds: 'final' | 'now' | 'pending';
  readonly field?: 'kind';
  /** The manifest may well be right, on a cluster that has its CRD. */
  readonly lacksDefinition?: boolean;
  readonly fixes?: readonly Proposal[];
}

export function causeOf(unserved: Unserved): Cause {
  return (
    removedKind(unserved) ??
    definedInWorkspace(unserved) ??
    listedInDefinition(unserved) ??
    otherVersion(unserved) ??
    otherBuiltInGroup(unserved) ??
    misspeltGroup(unserved) ??
    misspeltKind(unserved) ??
    otherCustomGroup(unserved) ??
    notInstalled(unserved)
  );
}

function removedKind({ object: { apiVersion, kind }, cluster, served }: Unserved): Cause | undefined {
  const { instead } = removedApi(apiVersion, kind) ?? {};
  if (!instead || served.some((other) => isBuiltInGroup(groupOf(other)))) return undefined;
  return {
    message: `${cluster} does not serve ${kind}: Kubernetes removed it, with no successor. ${instead}`,
    holds: 'final',
  };
}

export function definedInWorkspace(unserved: Unserved): Cause | undefined {
  const { object, target, cluster, group, version, builtIn } = unserved;
  const definition = builtIn ? undefined : target.workspaceDefinitionOf(group, object.kind);
  if (!definition) return undefined;
  const [defined, served] = [servedBy(definition), servedInGroup(unserved)];
  if (defined.includes(object.apiVersion)) {
    const message = `${cluster} does not serve ${object.kind} as ${object.apiVersion} yet. Apply its CRD in ${definition.file} first.`;
    return { message, holds: 'pending', fixes: switchFixes(object, served, { sure: false }) };
  }
  if (served.length > 0) return undefined;
  const versions = defined.length > 0 ? `as ${allOf(defined)}, not ${version}` : 'in no version';
  const message = `The CRD in ${definition.file} serves ${object.kind} ${versions}.`;
  return { message, holds: 'pending', fixes: switchFixes(object, defined, { sure: false }) };
}

function listedInDefinition(unserved: Unserved): Cause | undefined {
  const { object, target, cluster, group, version, builtIn } = unserved;
  const definition = builtIn ? undefined : target.definitionOf(group, object.kind);
  const listed = definition?.versions.find(({ name }) => name === version);
  if (!listed) return undefined;
  if (listed.served) {
    const message = `${cluster} has a CRD for ${object.kind} ${version}, but does not serve it yet. If that lasts, see whether the CRD is established.`;
    return { message, holds: 'pending' };
  }
  const other = otherVersion(unserved);
  const fact = other?.message ?? `${cluster} serves no version of ${object.kind}.`;
  return { holds: 'now', ...other, message: `${fact} Its CRD lists ${version} with served: false.` };
}

function otherVersion(unserved: Unserved): Cause | undefined {
  const { object, target, cluster, version, builtIn } = unserved;
  const served = servedInGroup(unserved);
  if (served.length === 0) return undefined;
  const isDeprecated = (apiVersion: string): number =>
    Number(!builtIn && target.deprecationOf(apiVersion, object.kind) !== undefined);
  const successors = served.length > 1 ? served.toSorted((a, b) => isDeprecated(a) - isDeprecated(b)) : served;
  const removed = removedApi(object.apiVersion, object.kind);
  return {
    message: `${cluster} serves ${object.kind} as ${allOf(served)}, not ${version}.${removal(object)}`,
    // An upgrade or a feature gate may bring any other version.
    holds: removed?.removedIn || !/^v\d+((alpha|beta)\d+)?$/.test(version) ? 'final' : 'now',
    fixes: switchFixes(object, successors, { sure: true }),
  };
}

function otherBuiltInGroup({ object, cluster, group, builtIn, served }: Unserved): Cause | undefined {
  const successors = served.filter((other) => isBuiltInGroup(groupOf(other)));
  if (!builtIn || successors.length === 0 || closestSpelling(group, successors.map(groupOf))) return undefined;
  const { apiVersion, kind } = object;
  const fact = removedApi(apiVersion, kind) ? `${kind} has moved to another group` : `${kind} is in another group`;
  return {
    message: `${fact}: ${cluster} serves it as ${allOf(successors)}, not ${apiVersion}.${removal(object)}`,
    holds: 'final',
    fixes: switchFixes(object, successors, {
      sure: isBuiltInGroup(group) && new Set(successors.map(groupOf)).size === 1,
    }),
  };
}

export function misspeltGroup({ object, cluster, group, builtIn, served }: Unserved): Cause | undefined {
  const meant = closestSpelling(group, served.map(groupOf));
  if (!meant) return undefined;
  const successors = served.filter((other) => groupOf(other) === meant);
  return {
    message: `${cluster} does not serve ${object.kind} in a group ${group}. Did you mean ${anyOf(successors)}?`,
    holds: builtIn ? 'final' : 'now',
    fixes: switchFixes(object, successors, { sure: false }),
  };
}

function misspeltKind({ object, discovery, cluster, group, builtIn }: Unserved): Cause | undefined {
  const { apiVersion, kind } = object;
  const inGroup = discovery.kinds.filter((served) => served.group === group);
  const builtIns = builtIn ? discovery.kinds.filter((served) => isBuiltInGroup(served.group)) : [];
  const meant =
    inGroup.find(({ resource, shortNames }) => [resource, ...shortNames].includes(kind.toLowerCase()))?.kind ??
    closestSpelling(
      kind,
      [...inGroup, ...builtIns].map((served) => served.kind),
    );
  if (!meant) return undefined;
  return {
    message: `${cluster} has no kind ${kind} in ${apiVersion}. Did you mean ${meant}?${builtIn ? '' : ' If not, install its CRD.'}`,
    holds: builtIn ? 'final' : 'now',
    field: 'kind',
    fixes: [{ title: `Change kind to ${meant}`, changes: [{ op: 'set', path: ['kind'], value: meant }], safe: false }],
  };
}

/** Many projects define a Gateway or a Certificate, so a kind of the same name may be another thing. */
function otherCustomGroup({ object, cluster, builtIn, served }: Unserved): Cause | undefined {
  const successors = served.filter((other) => !isBuiltInGroup(groupOf(other)));
  if (successors.length === 0) return undefined;
  const advice = `Switch if the kind has moved there${builtIn ? '' : '; if this is another kind, install its CRD'}.`;
  return {
    message: `${cluster} serves ${object.kind} in another group, as ${allOf(successors)}, not ${object.apiVersion}. ${advice}`,
    holds: 'now',
    lacksDefinition: !builtIn,
    fixes: switchFixes(object, successors, { sure: false }),
  };
}

function notInstalled({ object: { apiVersion, kind }, cluster, builtIn }: Unserved): Cause {
  const message = builtIn
    ? `${cluster} has no kind ${kind} in ${apiVersion}. It may need another version of Kubernetes, or a feature gate.`
    : `${cluster} does not serve ${kind} in ${apiVersion}: its CRD is not installed. Install it, or the operator that brings it.`;
  return { message, holds: 'now', lacksDefinition: !builtIn };
}

function removal({ apiVersion, kind }: KubeObject): string {
  const removed = removedApi(apiVersion, kind);
  return removed?.removedIn ? ` Kubernetes ${removed.removedIn} removed that version.` : '';
}

function servedInGroup({ served, group }: Unserved): string[] {
  return served.filter((apiVersion) => groupOf(apiVersion) === group);
}

function servedBy({ group, versions }: Definition): string[] {
  const served = versions.filter((version) => version.served).sort((a, b) => Number(b.storage) - Number(a.storage));
  return served.map(({ name }) => `${group}/${name}`);
}

function groupOf(apiVersion: string): string {
  return splitApiVersion(apiVersion).group;
}
