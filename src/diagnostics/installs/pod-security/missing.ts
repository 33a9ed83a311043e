// The settings that the restricted standard demands, and the changes that add them.
import type { Change } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import type { Field } from '../../manifests/built-in/engine/field';
import { fieldAt, fieldsAt, textsAt } from '../../manifests/built-in/engine/paths';
import { copiesSeccompAnnotations, mayBeWindows, mayRunAsRoot, type Pod, seccompAnnotation } from './pod';
import type { Policy } from './policy';

export interface Setting {
  /** As a message names it. */
  readonly text: string;
  /** The container or the pod spec, in whose securityContext it belongs. */
  readonly owner: Field;
  readonly key: string;
  readonly value: unknown;
}

export function missingFrom(container: Field, pod: Pod, policy: Policy): Setting[] {
  const { level, version } = policy;
  if (level !== 'restricted' || container.node?.type !== 'map') return [];
  const context = container.get('securityContext');
  const isUnsetInBoth = (key: string): boolean =>
    context.get(key).isUnset && pod.spec.get('securityContext').get(key).isUnset;
  const isLinux = version < 25 || !mayBeWindows(pod);
  const hasSeccompAnnotation =
    copiesSeccompAnnotations(policy) && !(seccompAnnotation(pod).isUnset && seccompAnnotation(pod, container).isUnset);

  const missing: Setting[] = [];
  if (isLinux && version >= 8 && context.get('allowPrivilegeEscalation').isUnset && !alwaysEscalates(context)) {
    const key = 'allowPrivilegeEscalation';
    missing.push({ text: `${key}: false`, owner: container, key, value: false });
  }
  if (isLinux && version >= 22 && keepsCapabilities(context)) {
    missing.push({ text: 'capabilities.drop: [ALL]', owner: container, key: 'capabilities', value: { drop: ['ALL'] } });
  }
  if (isUnsetInBoth('runAsNonRoot') && !mayRunAsRoot(pod, policy)) {
    missing.push({ text: 'runAsNonRoot: true', owner: pod.spec, key: 'runAsNonRoot', value: true });
  }
  if (isLinux && version >= 19 && isUnsetInBoth('seccompProfile') && !hasSeccompAnnotation) {
    const value = { type: 'RuntimeDefault' };
    missing.push({ text: 'a seccompProfile', owner: pod.spec, key: 'seccompProfile', value });
  }
  return missing;
}

/** The server refuses `allowPrivilegeEscalation: false` beside these, which have their own findings. */
function alwaysEscalates(context: Field): boolean {
  const added = fieldsAt(context, 'capabilities.add[]');
  return context.get('privileged').value === true || added.some(({ text }) => text === 'CAP_SYS_ADMIN');
}

function keepsCapabilities(context: Field): boolean {
  const drop = fieldAt(context, 'capabilities.drop');
  return drop.isUnset || (drop.node?.type === 'list' && textsAt(context, 'capabilities.drop[]')?.has('ALL') === false);
}

export function changesAdding(settings: readonly Setting[]): Change[] {
  return [...groupBy(settings, ({ owner }) => [owner])].flatMap(([owner, own]) =>
    mergeInto(owner.get('securityContext'), Object.fromEntries(own.map(({ key, value }) => [key, value]))),
  );
}

function mergeInto(field: Field, value: unknown): Change[] {
  const { node, path } = field;
  if (node?.type === 'list' && Array.isArray(value)) return [{ op: 'append', path, values: value }];
  if (node?.type !== 'map' || typeof value !== 'object' || value === null) return [{ op: 'set', path, value }];
  return Object.entries(value).flatMap(([key, below]) => mergeInto(field.get(key), below));
}
