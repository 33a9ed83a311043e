import type { Finding, History } from '../../model/finding';
import { joinedHistory } from '../logs/merge';
import { flatten } from './symptoms';

/** Brings the counts and times of confirmed findings up to date from a newer scan, and drops those that it lacks. */
export function withHistories<T extends Finding>(confirmed: readonly T[], fresh: readonly Finding[]): T[] {
  const ids = new Set(flatten(fresh).map(({ id }) => id));
  const update = <F extends Finding>(findings: readonly F[]): F[] =>
    findings
      .filter((finding) => ids.has(finding.id))
      .map((finding) => ({
        ...finding,
        history: historyIn(fresh, finding),
        symptoms: finding.symptoms && update(finding.symptoms),
      }));
  return update(confirmed);
}

/** The entries that a scan has of the finding, and of those that it stands for. */
export function historyIn(scanned: readonly Finding[], { id, standsFor = [] }: Finding): History | undefined {
  const all = flatten(scanned);
  const [own, ...others] = [id, ...standsFor].flatMap((wanted) => all.find((one) => one.id === wanted)?.history ?? []);
  return own && others.reduce((sum, other) => joinedHistory(sum, other, true), own);
}

/** Only the cluster's answer or a new log entry turns a resolved finding back into an error, not a failed request. */
export function keepResolved<T extends Finding>(confirmed: readonly T[], before: readonly T[]): T[] {
  const resolved = new Map(before.filter(({ state }) => state === 'resolved').map((each) => [each.id, each]));
  return confirmed.map((finding) => {
    const earlier = finding.state === 'unverified' ? resolved.get(finding.id) : undefined;
    return earlier && earlier.history?.lastSeen === finding.history?.lastSeen ? earlier : finding;
  });
}
