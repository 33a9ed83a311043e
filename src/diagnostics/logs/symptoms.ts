import type { Finding } from '../../model/finding';
import { classOf } from './classes';

/** A symptom can come this long after its cause: a timeout passes first, and then a restart's back-off. */
const MAX_DELAY = 15 * 60_000;

/** Moves each finding that another explains under the root of its causes. The order is kept. */
export function nestSymptoms<T extends Finding>(findings: readonly T[]): T[] {
  const causes = new Map(findings.map((finding) => [finding, causeOf(finding, findings)]));
  const rootOf = (finding: T): T => {
    const cause = causes.get(finding);
    return cause ? rootOf(cause) : finding;
  };
  const symptomsOf = new Map<T, T[]>();
  for (const finding of findings) {
    const root = rootOf(finding);
    if (root !== finding) symptomsOf.set(root, [...(symptomsOf.get(root) ?? []), finding]);
  }
  return findings
    .filter((finding) => !causes.get(finding))
    .map((root) => (symptomsOf.has(root) ? { ...root, symptoms: symptomsOf.get(root) } : root));
}

function causeOf<T extends Finding>(symptom: T, findings: readonly T[]): T | undefined {
  const causedBy = classOf(symptom.code)?.causedBy;
  if (!causedBy) return undefined;
  // An error that is nested under a warning would be overlooked.
  const serious = findings.filter(({ severity }) => severity === 'error' || severity === symptom.severity);
  const explains = ({ code, facts = {} }: Finding): boolean =>
    causedBy.some((cause) =>
      typeof cause === 'string' ? cause === code : cause.code === code && cause.holds(facts, symptom.facts ?? {}),
    );
  return serious.find((cause) => explains(cause) && coincide(cause, symptom));
}

function coincide({ history: cause }: Finding, { history: symptom }: Finding): boolean {
  const endedBefore = (cause?.lastSeen ?? Infinity) + MAX_DELAY < (symptom?.firstSeen ?? -Infinity);
  const beganAfter = (cause?.firstSeen ?? -Infinity) - MAX_DELAY > (symptom?.lastSeen ?? Infinity);
  return !endedBefore && !beganAfter;
}
