import type { KubeObject } from '../../../model/object';
import { podSpecPath } from '../../../model/workloads';
import { Field } from '../../manifests/built-in/engine/field';
import { fieldAt, fieldsAt, textsAt } from '../../manifests/built-in/engine/paths';
import type { Policy } from './policy';

/** The pod that a workload makes, as admission sees it. */
export interface Pod {
  readonly spec: Field;
  readonly annotations: Field;
  /** With init and ephemeral containers. */
  readonly containers: readonly Field[];
  readonly volumes: readonly Field[];
}

export function podOf(object: KubeObject): Pod | undefined {
  const root = Field.root(object.root, object.partial);
  const path = podSpecPath(object);
  if (!path) return undefined;
  const spec = fieldAt(root, path.filter((key) => typeof key === 'string').join('.'));
  // A StatefulSet puts a claim in place of the volume that has its claim template's name.
  const hasClaims = object.kind === 'StatefulSet' && !object.partial;
  const claims = hasClaims ? textsAt(root, 'spec.volumeClaimTemplates[].metadata.name') : new Set<string>();
  const isKept = (volume: Field): boolean => {
    const name = volume.get('name').text;
    return claims !== undefined && (claims.size === 0 || (name !== undefined && !claims.has(name)));
  };
  return {
    spec,
    annotations: fieldAt(spec, '^.metadata.annotations'),
    containers: ['initContainers', 'containers', 'ephemeralContainers'].flatMap((key) => fieldsAt(spec, `${key}[]`)),
    volumes: spec.get('volumes').items.filter(isKept),
  };
}

export function mayBeWindows({ spec }: Pod): boolean {
  const name = fieldAt(spec, 'os.name');
  return !name.isUnset && name.value !== 'linux';
}

/** From 1.35 on, a pod in a user namespace of its own may run as root, which is not the node's root. */
export function mayRunAsRoot({ spec }: Pod, { version }: Policy): boolean {
  const hostUsers = spec.get('hostUsers');
  return version >= 35 && !hostUsers.isUnset && hostUsers.value !== true;
}

/** The old way to give the pod, or one of its containers, a seccomp profile. */
export function seccompAnnotation({ annotations }: Pod, container?: Field): Field {
  return annotations.get(
    container
      ? `container.seccomp.security.alpha.kubernetes.io/${container.get('name').text ?? ''}`
      : 'seccomp.security.alpha.kubernetes.io/pod',
  );
}

/** Before 1.27, the server copies a seccomp annotation into the field that is left out, and then admits the pod. */
export function copiesSeccompAnnotations({ serverVersion }: Policy): boolean {
  return serverVersion < 27;
}
