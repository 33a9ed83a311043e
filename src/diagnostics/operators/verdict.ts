import { type Finding, worstFirst } from '../finding';

/** What the cluster says of a finding. */
export interface Verdict {
  readonly state: NonNullable<Finding['state']>;
  readonly evidence: readonly string[];
  /** A message and a next step, where the cluster shows better ones than the log could. */
  readonly message?: string;
  readonly nextStep?: string;
  readonly related?: Finding['related'];
}

export function verdict(state: Verdict['state'], ...evidence: string[]): Verdict {
  return { state, evidence };
}

export function withVerdict<T extends Finding>(
  finding: T,
  { state, evidence, message, nextStep, related }: Verdict,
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
              ...withVerdict(symptom, verdict(state, `Its cause is ${state}.`)),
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

/** Findings whose verdicts are as in `judged`, and whose counts and times are as in `fresh`. */
export function keepVerdicts<T extends Finding>(fresh: readonly T[], judged: readonly T[]): T[] {
  const histories = new Map(flatten(fresh).map((finding) => [keyOf(finding), finding.history]));
  const known = new Set(flatten(judged).map(keyOf));
  const update = <F extends Finding>(findings: readonly F[]): F[] =>
    findings
      .filter((finding) => histories.has(keyOf(finding)))
      .map((finding) => ({
        ...finding,
        history: histories.get(keyOf(finding)),
        symptoms: finding.symptoms && update(finding.symptoms),
      }));
  return [...update(judged), ...fresh.filter((finding) => !known.has(keyOf(finding)))].sort(worstFirst);
}

/** Causes, each followed by its symptoms. */
export function flatten(findings: readonly Finding[]): Finding[] {
  return findings.flatMap((finding) => [finding, ...flatten(finding.symptoms ?? [])]);
}

export function keyOf({ history, code, message }: Finding): string {
  return history?.key ?? `${code} ${message}`;
}
