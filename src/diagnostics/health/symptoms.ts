import { type Finding, worstFirst } from '../../model/finding';
import { confirmation, withConfirmation } from './confirmation';

/** An unverified symptom takes its cause's state. An active symptom of a resolved cause moves to the top level. */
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

/** Causes, each followed by its symptoms. */
export function flatten(findings: readonly Finding[]): Finding[] {
  return findings.flatMap((finding) => [finding, ...flatten(finding.symptoms ?? [])]);
}
