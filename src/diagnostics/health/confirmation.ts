import { type Finding, worstFirst } from '../../model/finding';

/** What the cluster says of a finding. */
export interface Confirmation {
  readonly state: NonNullable<Finding['state']>;
  readonly evidence: readonly string[];
  /** A message and a next step, where the cluster shows better ones than the log could. */
  readonly message?: string;
  readonly nextStep?: string;
  readonly related?: Finding['related'];
}

export function confirmation(state: Confirmation['state'], ...evidence: string[]): Confirmation {
  return { state, evidence };
}

export function withConfirmation<T extends Finding>(
  finding: T,
  { state, evidence, message, nextStep, related }: Confirmation,
): T {
  const { explanation } = finding;
  return {
    ...finding,
    state,
    severity: state === 'resolved' ? 'info' : finding.severity,
    evidence: [...(finding.evidence ?? []), ...evidence],
    ...(message && state !== 'unverified' && { message }),
    ...(nextStep && state !== 'unverified' && explanation && { explanation: { ...explanation, nextStep } }),
    ...(related?.length && { related }),
  };
}

/** Symptoms that the cluster could not judge take their cause's state. One that outlives its cause stands alone. */
export function passStateToSymptoms<T extends Finding>(findings: readonly T[]): T[] {
  return findings
    .flatMap((cause) => {
      const { state = 'unverified', symptoms } = cause;
      if (!symptoms?.length || state === 'unverified') return [cause];
      const follow = (symptom: Finding): Finding =>
        (symptom.state ?? 'unverified') === 'unverified'
          ? {
              ...withConfirmation(symptom, confirmation(state, `Its cause is ${state}.`)),
              symptoms: symptom.symptoms?.map(follow),
            }
          : symptom;
      const outlives = (symptom: Finding): boolean => state === 'resolved' && symptom.state === 'active';
      return [
        { ...cause, symptoms: symptoms.filter((symptom) => !outlives(symptom)).map(follow) },
        // A symptom was read in the same log as its cause, and carries the same extra properties.
        ...(symptoms.filter(outlives) as T[]),
      ];
    })
    .sort(worstFirst);
}

/** The judged findings that are still among the fresh ones, with those ones' counts and times. */
export function withHistories<T extends Finding>(judged: readonly T[], fresh: readonly Finding[]): T[] {
  const histories = new Map(flatten(fresh).map((finding) => [keyOf(finding), finding.history]));
  const update = <F extends Finding>(findings: readonly F[]): F[] =>
    findings
      .filter((finding) => histories.has(keyOf(finding)))
      .map((finding) => ({
        ...finding,
        history: histories.get(keyOf(finding)),
        symptoms: finding.symptoms && update(finding.symptoms),
      }));
  return update(judged);
}

/** A request that fails must not turn a resolved finding back into an error. Only the cluster or a new entry does that. */
export function keepResolved<T extends Finding>(judged: readonly T[], before: readonly T[]): T[] {
  const resolved = new Map(before.filter(({ state }) => state === 'resolved').map((each) => [keyOf(each), each]));
  return judged.map((finding) => {
    const earlier = finding.state === 'unverified' ? resolved.get(keyOf(finding)) : undefined;
    return earlier && earlier.history?.lastSeen === finding.history?.lastSeen ? earlier : finding;
  });
}

/** Causes, each followed by its symptoms. */
export function flatten(findings: readonly Finding[]): Finding[] {
  return findings.flatMap((finding) => [finding, ...flatten(finding.symptoms ?? [])]);
}

export function keyOf({ history, code, message }: Finding): string {
  return history?.key ?? `${code} ${message}`;
}
