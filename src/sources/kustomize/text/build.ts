import { type KubeObject, withRoot } from '../../../model/object';
import { serviceAccountPath } from '../../../model/workloads';
import { itemsOf, nodeAt, type Path, textAt, type YamlMap } from '../../../yaml/tree';
import { withTextAt } from '../../../yaml/value';
import type { Renaming } from '../kustomization';

/** An object, and the kustomizations that include it, innermost first. */
export interface Included {
  readonly object: KubeObject;
  readonly through: readonly Renaming[];
}

interface Reference {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** The kinds that the references which are followed here can lead to. */
const REFERRED_TO = ['Role', 'ClusterRole', 'ServiceAccount'];

/**
 * The objects as `kustomize build` names them, worked out from the kustomizations' text. A binding's role and subjects
 * and a workload's account follow the object that they name, if that is part of the build. Patches are not applied.
 */
export function build(included: readonly Included[]): KubeObject[] {
  const referredTo = included
    .filter(({ object }) => REFERRED_TO.includes(object.kind))
    .map(({ object, through }) => ({
      stages: stagesOf(referenceIn(object.root, ['metadata'], object.kind), through),
      through,
    }));

  const follow = (reference: Reference, through: readonly Renaming[]): Reference | undefined => {
    const named = referredTo.filter(
      ({ stages }) =>
        stages.some(({ kind, name }) => kind === reference.kind && name === reference.name) &&
        (!reference.namespace || stages.some(({ namespace = 'default' }) => namespace === reference.namespace)),
    );
    // A base that is included twice, under two prefixes, refers to its own copy.
    const affixes = (steps: readonly Renaming[]): string => stagesOf(reference, steps).at(-1)?.name ?? '';
    return (named.find((other) => affixes(other.through) === affixes(through)) ?? named[0])?.stages.at(-1);
  };

  return included.map(({ object, through }) => {
    let { root } = object;
    const rename = (path: Path, { name, namespace }: Partial<Reference> = {}): void => {
      root = withTextAt(withTextAt(root, [...path, 'name'], name), [...path, 'namespace'], namespace);
    };
    rename(['metadata'], stagesOf(referenceIn(root, ['metadata'], object.kind), through).at(-1));
    if (nodeAt(root, 'roleRef')) rename(['roleRef'], { name: follow(referenceIn(root, ['roleRef']), through)?.name });

    for (const index of itemsOf(nodeAt(root, 'subjects')).keys()) {
      const subject = referenceIn(root, ['subjects', index]);
      if (subject.kind !== 'ServiceAccount') continue;
      const moved = subject.name === 'default' ? through.findLast(({ namespace }) => namespace) : undefined;
      const account = follow(subject, through);
      rename(['subjects', index], { name: account?.name, namespace: moved?.namespace ?? account?.namespace });
    }

    const path = serviceAccountPath(object);
    const account = path && follow({ kind: 'ServiceAccount', name: textAt(root, ...path) ?? 'default' }, through);
    return withRoot(object, account ? withTextAt(root, path, account.name) : root);
  });
}

function referenceIn(root: YamlMap, path: Path, kind = textAt(root, ...path, 'kind') ?? ''): Reference {
  const namespace = isClusterScoped(kind) ? undefined : textAt(root, ...path, 'namespace');
  return { kind, name: textAt(root, ...path, 'name') ?? '', namespace };
}

/** The names that an object has on its way out, from the written one to the last. */
function stagesOf(written: Reference, through: readonly Renaming[]): Reference[] {
  const { kind } = written;
  let { name, namespace } = written;
  const later = through.map((step) => {
    name = `${step.namePrefix ?? ''}${name}${step.nameSuffix ?? ''}`;
    if (!isClusterScoped(kind)) namespace = step.namespace ?? namespace;
    return { kind, name, namespace };
  });
  return [written, ...later];
}

/** Right for roles, bindings, accounts and workloads, which are the kinds that a build is asked for. */
function isClusterScoped(kind: string): boolean {
  return kind.startsWith('Cluster');
}
