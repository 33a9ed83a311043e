import { worstFirst, type Finding, type History } from '../finding';
import { classOf } from './classes';
import { withPersistence, wordsFor } from './describe';
import { sharedFacts } from './facts';
import { nestSymptoms } from './symptoms';
import { bucketsOf, timesOf } from './timeline';

/** One finding for each cause, worst first, with symptoms under their causes. The first of each keeps its extras. */
export function mergeFindings<T extends Finding>(findings: readonly T[]): T[] {
  const all = findings.flatMap(flattened);
  const byCause = new Map<unknown, T>();
  for (const finding of all) {
    const key = (ownedTwin(finding, all) ?? finding).history?.key ?? finding;
    const known = byCause.get(key);
    byCause.set(key, known ? joined(known, finding, key === known.history?.key) : finding);
  }
  const unknownLast = (finding: Finding): number => Number(finding.code === 'other-error');
  return nestSymptoms([...byCause.values()].sort((a, b) => worstFirst(a, b) || unknownLast(a) - unknownLast(b)));
}

/** A symptom that comes loose takes on its cause's extras, such as the log that both are in. */
function flattened<T extends Finding>(finding: T): T[] {
  const { symptoms, ...cause } = finding;
  if (!symptoms) return [finding];
  const extras = Object.fromEntries(Object.entries(cause).filter(([name]) => !OWN_PROPERTIES.has(name)));
  return [cause as T, ...symptoms.flatMap((symptom) => flattened({ ...extras, ...symptom } as T))];
}

const OWN_PROPERTIES = new Set<string>([
  'title',
  'range',
  'facts',
  'explanation',
  'history',
  'state',
  'evidence',
  'related',
  'fixes',
] satisfies (keyof Finding)[]);

/** The API server's refusal names no owner. If other entries name just one that fits, it is that one. */
function ownedTwin(finding: Finding, all: readonly Finding[]): Finding | undefined {
  const { facts } = finding;
  if (facts?.wording !== 'blockOwnerDeletion' || facts.ownerKind !== undefined) return undefined;
  const owned = all.filter((other) => other.code === finding.code && other.facts?.ownerKind !== undefined);
  const sameResource = owned.filter((other) => other.facts?.resource === facts.resource);
  const candidates = sameResource.length > 0 ? sameResource : owned;
  return new Set(candidates.map(({ history }) => history?.key)).size === 1 ? candidates[0] : undefined;
}

function joined<T extends Finding>(first: T, second: T, keepsKey: boolean): T {
  if (!first.history || !second.history) return first;
  const [leading, other] = keepsKey ? [first, second] : [second, first];
  const facts = sharedFacts(leading.facts ?? {}, other.facts ?? {});
  const logClass = classOf(first.code);
  const changed = Object.keys(facts).length !== Object.keys(first.facts ?? {}).length;
  const worse = worstFirst(second, first) < 0 && logClass?.severity !== 'info';
  return withPersistence({
    ...first,
    ...(changed && logClass && wordsFor(logClass, facts)),
    ...((worse || second.severity === 'error') && { severity: second.severity }),
    facts,
    history: { ...joinedHistory(first.history, second.history), key: leading.history?.key },
  });
}

function joinedHistory(first: History, second: History): History {
  return { ...first, count: first.count + second.count, ...timesOf([...bucketsOf(first), ...bucketsOf(second)]) };
}
