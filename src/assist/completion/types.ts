// The apiVersions and kinds that may be written: those that the target serves, and those of the workspace's CRDs.
import { firstOfEach } from '../../model/group-by';
import type { Target } from '../../model/target/target';
import { stringAt, type YamlMap } from '../../yaml/tree';
import type { Gap } from '../gap';
import { type Suggestion, written } from './suggestion';

export interface KnownType {
  readonly apiVersion: string;
  readonly group: string;
  readonly kind: string;
  readonly resource: string;
  readonly namespaced: boolean;
  readonly verbs?: readonly string[];
  readonly subresources: readonly string[];
  /** The file of its CRD, for one that the target does not serve. */
  readonly file?: string;
}

/** Within a group, the preferred version comes first. */
export function knownTypes(target: Target): KnownType[] {
  const served = target.discovery?.kinds ?? [];
  const defined = (target.workspaceDefinitions?.() ?? []).flatMap(({ versions, ...names }) =>
    versions
      .filter((version) => version.served)
      .toSorted((a, b) => Number(b.storage) - Number(a.storage))
      .map(({ name }) => ({ ...names, apiVersion: `${names.group}/${name}`, subresources: ['status'] })),
  );
  return firstOfEach([...served, ...defined], ({ apiVersion, kind }) => `${apiVersion} ${kind}`);
}

export function describeType({ apiVersion, file }: KnownType): string {
  return file === undefined ? apiVersion : `${apiVersion}, from ${file}`;
}

/** Those that have the object's kind, or all while it has none that is known. */
export function apiVersions(object: YamlMap, gap: Gap, target: Target): Suggestion[] {
  const known = knownTypes(target);
  const fitting = known.filter(({ kind }) => kind === stringAt(object, 'kind'));
  return firstOfEach(fitting.length > 0 ? fitting : known, ({ apiVersion }) => apiVersion).map(
    ({ apiVersion, file }) => ({ label: apiVersion, kind: 'value', detail: file, text: written(apiVersion, gap) }),
  );
}

export function kinds(object: YamlMap, gap: Gap, target: Target): Suggestion[] {
  const apiVersion = stringAt(object, 'apiVersion');
  const fitting = knownTypes(target).filter((type) => type.apiVersion === (apiVersion ?? type.apiVersion));
  return firstOfEach(fitting, ({ kind }) => kind).map((type) => ({
    label: type.kind,
    kind: 'value',
    detail: describeType(type),
    text: written(type.kind, gap),
  }));
}
