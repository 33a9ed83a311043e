import type { ObjectReference } from '../../../model/finding';
import { groupBy } from '../../../model/group-by';
import type { ServedKind } from '../../../model/target/discovery';
import { objectKey } from '../pods/pod';
import type { CustomWrite, Operator } from './evidence';

/** A kind that an operator reconciles. */
export interface OperatedKind {
  readonly workload: ObjectReference;
  readonly served: ServedKind;
  /** Where its bindings reach. Undefined for the whole cluster. */
  readonly namespaces?: readonly string[];
}

interface Claim extends OperatedKind {
  readonly strength: number;
}

/** Many operators may write a kind. It goes to those whose roles and name speak most clearly for it. */
export function operatedKinds(operators: readonly Operator[], kinds: readonly ServedKind[]): OperatedKind[] {
  const workloads = new Map(operators.map((operator) => [objectKey(operator.workload), operator]));
  const writers = groupBy([...workloads.values()], ({ writes }) => [...new Set(writes.map(({ group }) => group))]);
  const listable = kinds.filter(({ group, verbs }) => writers.has(group) && verbs.includes('list'));
  // Discovery has the preferred version first.
  const preferred = [...groupBy(listable, ({ group, kind }) => [`${kind}.${group}`]).values()].flatMap((versions) =>
    versions.slice(0, 1),
  );
  return preferred.flatMap((served) => {
    const claims = (writers.get(served.group) ?? []).flatMap((operator) => claimOf(operator, served) ?? []);
    const isBeaten = (claim: Claim): boolean =>
      claims.some((other) => other.strength > claim.strength && covers(other, claim));
    return claims.filter((claim) => !isBeaten(claim));
  });
}

function claimOf({ workload, writes }: Operator, served: ServedKind): Claim | undefined {
  const changes = writes.filter(
    ({ group, verb, namespace }) => group === served.group && verb !== 'create' && (served.namespaced || !namespace),
  );
  const on = (...resources: string[]): CustomWrite[] => changes.filter(({ resource }) => resources.includes(resource));
  const statusWrites = writes.filter(({ resource }) => resource.endsWith('/status'));
  // An operator that writes the status of its own kinds, and none in this group, only makes use of this kind.
  const isUser = statusWrites.length > 0 && !statusWrites.some(({ group }) => group === served.group);
  const signs = [isUser ? [] : on(served.resource), on('*', '*/status'), on(`${served.resource}/status`)];
  const rank = signs.findLastIndex(({ length }) => length > 0);
  const scopes = signs[rank]?.map(({ namespace }) => namespace);
  if (!scopes) return undefined;
  // Controllers that share one role, as those of Flux do, are told apart by their names.
  const words = [served.kind.toLowerCase(), served.group.split('.', 1)[0] ?? ''];
  const isNamed = words.some((word) => workload.name?.includes(word));
  const namespaces = scopes.every((each) => each !== undefined) ? [...new Set(scopes)] : undefined;
  return { workload, served, namespaces, strength: rank * 2 + Number(isNamed) };
}

function covers({ namespaces: wide }: OperatedKind, { namespaces: narrow }: OperatedKind): boolean {
  return !wide || (narrow?.every((namespace) => wide.includes(namespace)) ?? false);
}
