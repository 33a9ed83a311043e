import type { Finding } from '../../model/finding';
import { flatten } from './symptoms';

/** Brings the counts and times of confirmed findings up to date from a newer scan, and drops those that it lacks. */
export function withHistories<T extends Finding>(confirmed: readonly T[], fresh: readonly Finding[]): T[] {
  const histories = new Map(flatten(fresh).map((finding) => [finding.id, finding.history]));
  const update = <F extends Finding>(findings: readonly F[]): F[] =>
    findings
      .filter((finding) => histories.has(finding.id))
      .map((finding) => ({
        ...finding,
        history: histories.get(finding.id),
        symptoms: finding.symptoms && update(finding.symptoms),
      }));
  return update(confirmed);
}

/** Only the cluster's answer or a new log entry turns a resolved finding back into an error, not a failed request. */
export function keepResolved<T extends Finding>(confirmed: readonly T[], before: readonly T[]): T[] {
  const resolved = new Map(before.filter(({ state }) => state === 'resolved').map((each) => [each.id, each]));
  return confirmed.map((finding) => {
    const earlier = finding.state === 'unverified' ? resolved.get(finding.id) : undefined;
    return earlier && earlier.history?.lastSeen === finding.history?.lastSeen ? earlier : finding;
  });
}
