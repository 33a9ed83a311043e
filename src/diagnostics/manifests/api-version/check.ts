import type { Facts } from '../../../model/finding';
import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import { describeBasis, type Discovery, hasOnlyBuiltInKinds, splitApiVersion } from '../../../model/target/discovery';
import type { KubeObject } from '../../../model/object';
import type { ObjectRule, Problem } from '../../../model/rule';
import { minorOf } from '../../../model/target/release';
import type { Catalog } from '../../../model/target/target';
import { nodeAt } from '../../../yaml/tree';
import { unbundledMinorOf } from './nearest-releases';
import { firstMinorOf } from './added-apis';
import { type Cause, causeOf, definedInWorkspace, misspeltGroup, type Unserved } from './causes';
import { isRemovedBy, removedApi } from './removed-apis';
import { switchFixes } from './switch';

/** `kind-not-served` and `api-deprecated`. */
export const checkApiVersion: ObjectRule = (object, target) => {
  const { discovery } = target;
  if (!discovery) return [];
  const served = apiVersionsOf(discovery, object.kind);
  if (served.includes(object.apiVersion)) return checkDeprecation(object, target, served);
  const minor = unbundledMinorOf(target);
  const isRemoved = minor !== undefined && isRemovedBy(minor, object.apiVersion, object.kind);
  const first = firstMinorOf(object.apiVersion, object.kind);
  if (minor !== undefined && minor < first) {
    const message = `${describeBasis(discovery.basis)} does not serve ${object.kind} as ${object.apiVersion}, which came with 1.${first}.`;
    return [{ ...onField(object), code: 'kind-not-served', severity: 'warning', message }];
  }
  // A release that is older than the bundled ones still has what they have lost.
  if (minor !== undefined && !isRemoved && removedApi(object.apiVersion, object.kind)?.removedIn) {
    return checkDeprecation(object, target, served);
  }

  const { group, version } = splitApiVersion(object.apiVersion);
  if (discovery.unknown.some((apiVersion) => splitApiVersion(apiVersion).group === group)) return [];
  const builtIn = isBuiltInGroup(group) || !group.includes('.');
  const unserved = {
    object,
    target,
    discovery,
    cluster: describeBasis(discovery.basis),
    group,
    version,
    builtIn,
    served,
  };
  const cause = hasOnlyBuiltInKinds(discovery.basis) && !builtIn ? causeWithoutCluster(unserved) : causeOf(unserved);
  if (!cause) return [];

  const { message, holds, field, lacksDefinition, fixes } = cause;
  // A cache may be out of date, and the bundled catalog may be of another version than the cluster.
  const { source } = discovery.basis;
  const isCurrent = source === 'live' || source === 'snapshot' || (source === 'release' && builtIn);
  const isBeyondBundled = target.nearest?.length === 1 && !isRemoved;
  const isRefused = !isBeyondBundled && (holds === 'final' || (holds === 'now' && isCurrent));
  const isRendered = !nodeAt(object.root, 'apiVersion')?.conditional;
  return [
    {
      ...onField(object, field, lacksDefinition ? { missing: 'CustomResourceDefinition' } : {}),
      code: 'kind-not-served',
      severity: isRefused && isRendered ? 'error' : 'warning',
      message: isBeyondBundled && builtIn ? `${message} That release is not bundled, so this is not certain.` : message,
      fixes: isRefused ? fixes : fixes?.map((fix) => ({ ...fix, safe: false })),
    },
  ];
};

/** A bundled release has no custom kinds, so only the user's own CRD or a misspelt built-in group gives a finding. */
function causeWithoutCluster(unserved: Unserved): Cause | undefined {
  const { object, target, group, version } = unserved;
  const versions = target.workspaceDefinitionOf(group, object.kind)?.versions;
  if (!versions) return misspeltGroup(unserved);
  return versions.some(({ name, served }) => served && name === version) ? undefined : definedInWorkspace(unserved);
}

function checkDeprecation(object: KubeObject, catalog: Catalog, served: readonly string[]): Problem[] {
  const { apiVersion, kind } = object;
  const removed = removedApi(apiVersion, kind);
  const lastsLonger = (other: string): boolean =>
    other === removed?.successor ||
    minorOf(removedApi(other, kind)?.removedIn ?? '') > minorOf(removed?.removedIn ?? '');
  const hasWayOut = removed?.instead !== undefined || served.some(lastsLonger);
  const planned =
    removed?.removedIn && hasWayOut
      ? `${apiVersion} ${kind} is deprecated, and Kubernetes ${removed.removedIn} removes it`
      : undefined;
  const warning = catalog.deprecationOf(apiVersion, kind) ?? planned;
  if (warning === undefined) return [];

  const { group } = splitApiVersion(apiVersion);
  const targets = served.filter((other) => {
    const isSibling = other !== apiVersion && splitApiVersion(other).group === group;
    return other === removed?.successor || (isSibling && catalog.deprecationOf(other, kind) === undefined);
  });
  const basis = catalog.discovery?.basis;
  const source = basis && basis.source !== 'live' && `Checked against ${describeBasis(basis)}.`;
  const message = [warning.replace(/[^.!?]$/, '$&.'), removed?.instead, source].filter(Boolean).join(' ');
  const fixes = switchFixes(object, targets, { sure: true });
  return [{ ...onField(object), code: 'api-deprecated', severity: 'warning', message, fixes }];
}

function onField(
  { apiVersion, kind }: KubeObject,
  field = 'apiVersion',
  more: Facts = {},
): Pick<Problem, 'path' | 'on' | 'facts'> {
  return { path: [field], on: 'value', facts: { apiVersion, kind, ...more } };
}

const indexes = new WeakMap<Discovery['kinds'], Map<string, string[]>>();

function apiVersionsOf({ kinds }: Discovery, kind: string): readonly string[] {
  let index = indexes.get(kinds);
  if (!index) {
    indexes.set(kinds, (index = new Map<string, string[]>()));
    for (const served of kinds) index.set(served.kind, [...new Set(index.get(served.kind)).add(served.apiVersion)]);
  }
  return index.get(kind) ?? [];
}
