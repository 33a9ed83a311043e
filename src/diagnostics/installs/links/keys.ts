import type { Problem } from '../../../model/rule';
import { someOf } from '../../text/lists';
import { closestSpelling } from '../../text/spelling';
import { resourceOf } from '../members/creation-hints';
import type { Member } from '../members/member';
import type { Content } from '../members/provided';
import type { Reference } from '../members/references';
import { isNearMiss } from '../members/spellings';
import type { Surroundings } from '../members/surroundings';
import { changeTo } from './near-miss';

/** `contents` are those of each ConfigMap or Secret that may be the one meant, which a message calls `owner`. */
export function checkKeys(
  reference: Reference,
  owner: string,
  contents: readonly Content[],
  around: Surroundings,
  member?: Member,
): Problem[] {
  const { kind, name, otherwise } = reference;
  const known = [...new Set(contents.flatMap(({ keys = [] }) => keys))];
  const mayBeFilled = (): boolean =>
    contents.some(({ isOpen }) => isOpen) ||
    (member !== undefined && around.mayWrite(['update', 'patch'], resourceOf(kind), member, name));
  return reference.keys.flatMap(({ key, path }): Problem[] => {
    if (known.length === 0 || known.includes(key)) return [];
    const slip = known.find((other) => isNearMiss(key, other));
    if (!slip && mayBeFilled()) return [];
    const near = slip ?? closestSpelling(key, known);
    const wayOut = near ? `Did you mean ${near}?` : `It has ${someOf(known)}.`;
    return [
      {
        code: 'reference-missing',
        severity: 'warning',
        message: `${owner} has no key ${key}, so ${otherwise}. ${wayOut}`,
        path,
        facts: { kind, name, key },
        fixes: near ? [changeTo(path, near)] : [],
      },
    ];
  });
}
