import type { KubeObject } from '../../model/object';
import { isBuiltInGroup } from '../../model/target/built-in-groups';
import { hasOnlyBuiltInKinds, servedKind, splitApiVersion } from '../../model/target/discovery';
import type { Target } from '../../model/target/target';
import { entryOf } from '../../yaml/tree';

/** Why an object's fields were not judged. */
export type Gap =
  'custom-kind' | 'not-served' | 'no-schema' | 'discovery-failed' | 'encrypted' | 'unreadable' | 'unrendered';

/** One object, and how far it was checked. */
export interface Covered {
  readonly apiVersion: string;
  readonly kind: string;
  readonly gap?: Gap;
  /** It is a template, a patch or a base, so only a rendering shows what is deployed. */
  readonly needsRendering?: boolean;
}

export function coverageOf(object: KubeObject, target: Target): Covered {
  return { apiVersion: object.apiVersion, kind: object.kind, gap: gapOf(object, target) };
}

function gapOf({ apiVersion, kind, root }: KubeObject, target: Target): Gap | undefined {
  const { discovery } = target;
  if (entryOf(root, 'sops')) return 'encrypted';
  if (!discovery) return 'no-schema';
  if (servedKind(discovery, apiVersion, kind)) {
    const basis = target.schemaBasisOf(apiVersion);
    const isBorrowed = basis?.source === 'bundled' && basis.provisional === true;
    return target.schemaOf(apiVersion, kind) && !isBorrowed ? undefined : 'no-schema';
  }
  const { group, version } = splitApiVersion(apiVersion);
  if (target.workspaceDefinitionOf(group, kind)?.schemaOf(version)) return undefined;
  if (discovery.unknown.some((unknown) => splitApiVersion(unknown).group === group)) return 'discovery-failed';
  const isCustom = !isBuiltInGroup(group) && group.includes('.');
  return isCustom && hasOnlyBuiltInKinds(discovery.basis) ? 'custom-kind' : 'not-served';
}
