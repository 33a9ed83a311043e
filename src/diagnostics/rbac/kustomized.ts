import type { Named } from './policy';
import type { Bundle, SourceObject } from './source';

/** What a kustomization does to the names of all that it includes. */
export interface Renaming {
  readonly namePrefix?: string;
  readonly nameSuffix?: string;
  readonly namespace?: string;
}

/** The objects of one file, and the kustomizations that include it, innermost first. */
export interface Included {
  readonly bundle: Bundle;
  readonly through: readonly Renaming[];
}

/** The objects as `kustomize build` names them. A reference follows an object only if that is part of the build. */
export function kustomized(files: readonly Included[]): Bundle {
  const stagesOf = (object: Named, through: readonly Renaming[]): Named[] => {
    let { name, namespace } = object;
    const later = through.map((step) => {
      name = `${step.namePrefix ?? ''}${name}${step.nameSuffix ?? ''}`;
      if (!object.kind.startsWith('Cluster')) namespace = step.namespace ?? namespace;
      return { kind: object.kind, name, namespace };
    });
    return [{ kind: object.kind, name: object.name, namespace: object.namespace }, ...later];
  };
  const renamed = <T extends SourceObject>(object: T, through: readonly Renaming[]): T => ({
    ...object,
    ...stagesOf(object, through).at(-1),
  });

  const targets = files.flatMap(({ bundle, through }) =>
    [...bundle.roles, ...bundle.accounts].map((object) => ({ stages: stagesOf(object, through), through })),
  );
  const follow = (reference: Named, through: readonly Renaming[]): Named | undefined => {
    const named = targets.filter(
      ({ stages }) =>
        stages.some(({ kind, name }) => kind === reference.kind && name === reference.name) &&
        (!reference.namespace || stages.some(({ namespace = 'default' }) => namespace === reference.namespace)),
    );
    // A base that is included twice, under two prefixes, refers to its own copy.
    const affixes = (steps: readonly Renaming[]): string => stagesOf(reference, steps).at(-1)?.name ?? '';
    return (named.find((target) => affixes(target.through) === affixes(through)) ?? named[0])?.stages.at(-1);
  };
  const subjectOf = (subject: Named, through: readonly Renaming[]): Named => {
    if (subject.kind !== 'ServiceAccount') return subject;
    const moved = subject.name === 'default' ? through.findLast(({ namespace }) => namespace) : undefined;
    const target = follow(subject, through) ?? subject;
    return { ...target, namespace: moved?.namespace ?? target.namespace ?? subject.namespace };
  };

  return {
    roles: files.flatMap(({ bundle, through }) => bundle.roles.map((role) => renamed(role, through))),
    accounts: files.flatMap(({ bundle, through }) => bundle.accounts.map((account) => renamed(account, through))),
    bindings: files.flatMap(({ bundle, through }) =>
      bundle.bindings.map((binding) => ({
        ...renamed(binding, through),
        roleRef: follow(binding.roleRef, through) ?? binding.roleRef,
        subjects: binding.subjects.map((subject) => subjectOf(subject, through)),
      })),
    ),
    workloads: files.flatMap(({ bundle, through }) =>
      bundle.workloads.map((workload) => ({
        ...renamed(workload, through),
        account: follow({ kind: 'ServiceAccount', name: workload.account }, through)?.name ?? workload.account,
      })),
    ),
  };
}
