import { type Finding, type History, worstFirst } from '../../model/finding';
import { classOf } from './classes';
import { otherError } from './classes/other-error';
import { withPersistence, wordsFor } from './describe';
import { sharedFacts } from './matching/facts';
import { nestSymptoms } from './symptoms';
import { bucketsOf, timesOf } from './timeline';

/**
 * One finding for each cause, worst first, with symptoms under their causes. Properties that a caller has added are
 * taken from the first finding of each cause. `oneLog` says that all come from one log, so that their trends and
 * ranges can be added up.
 */
export function mergeFindings<T extends Finding>(findings: readonly T[], { oneLog = false } = {}): T[] {
  const all = findings.flatMap(flattened);
  const byCause = new Map<unknown, T>();
  for (const finding of all) {
    const key = (wholeOf(finding, all) ?? finding).history?.key ?? finding;
    const known = byCause.get(key);
    byCause.set(key, known ? joined(known, finding, key === known.history?.key, oneLog) : finding);
  }
  const unknownLast = (finding: Finding): number => Number(finding.code === otherError.code);
  return nestSymptoms([...byCause.values()].sort((a, b) => worstFirst(a, b) || unknownLast(a) - unknownLast(b)));
}

/** The finding and its symptoms. Each symptom inherits what a caller added to its cause, such as the log's name. */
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

/** The one other finding that this is a part of, by its class's `partOf`. */
function wholeOf({ code, facts = {} }: Finding, all: readonly Finding[]): Finding | undefined {
  const partOf = classOf(code)?.partOf;
  if (!partOf) return undefined;
  const sameClass = all.filter((other) => other.code === code);
  const fitting = partOf(
    facts,
    sameClass.map((other) => other.facts ?? {}),
  );
  const candidates = sameClass.filter((other) => other.facts && fitting.includes(other.facts));
  return new Set(candidates.map(({ history }) => history?.key)).size === 1 ? candidates[0] : undefined;
}

function joined<T extends Finding>(first: T, second: T, keepsKey: boolean, oneLog: boolean): T {
  if (!first.history || !second.history) return first;
  const { key } = keepsKey ? first.history : second.history;
  const facts = sharedFacts(first.facts ?? {}, second.facts ?? {});
  const logClass = facts === first.facts ? undefined : classOf(first.code);
  return withPersistence({
    ...first,
    id: keepsKey ? first.id : second.id,
    ...(logClass && wordsFor(logClass, facts)),
    severity: second.severity === 'error' ? 'error' : first.severity,
    facts,
    history: { ...joinedHistory(first.history, second.history, oneLog), key },
  });
}

export function joinedHistory(first: History, second: History, oneLog: boolean): History {
  const times = timesOf([...bucketsOf(first), ...bucketsOf(second)]);
  const history = { ...first, count: first.count + second.count, ...times };
  if (!oneLog) return history;
  const trend = times.trend?.map((_, index) => (first.trend?.[index] ?? 0) + (second.trend?.[index] ?? 0));
  const ranges = first.ranges?.concat(second.ranges ?? []).sort((a, b) => a.start.line - b.start.line);
  return { ...history, ...(trend && { trend }), ...(ranges && { ranges }) };
}
