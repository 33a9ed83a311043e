import type { Problem } from '../../../model/rule';
import { COMPUTED, type Member } from '../members/member';
import { isNamespaced, type Surroundings } from '../members/surroundings';

/** `duplicate-object`, on each copy after the first. Only the same file or rendering counts: two files may be alternatives. */
export function checkDuplicate(member: Member, around: Surroundings): Problem[] {
  const { group, kind, name, isHook } = member;
  if (!name || isHook || member.namespace === COMPUTED) return [];
  const namespaceOf = ({ namespace }: Member): string => namespace ?? around.defaultNamespace.name;
  const isSame = (other: Member): boolean =>
    other.kind === kind &&
    other.group === group &&
    other.name === name &&
    !other.isHook &&
    other.isWhole &&
    (!isNamespaced(kind) || namespaceOf(other) === namespaceOf(member));
  const first = around.install.own.named(kind, name).find((provider) => isSame(provider.member));
  if (!first || first.member === member) return [];
  const message = `${kind} ${name} is defined twice, and the later one replaces the earlier or is refused. Rename or remove one.`;
  return [
    { code: 'duplicate-object', severity: 'warning', message, path: ['metadata', 'name'], facts: { kind, name } },
  ];
}
