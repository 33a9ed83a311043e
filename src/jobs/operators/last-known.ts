import { objectKey } from '../../diagnostics/health/pods/pod';
import { worstFirst } from '../../model/finding';
import type { KindReport, OperatorPod, OperatorReport } from './report';

/** What the report has not read, or not yet, is taken from the one before it and marked as stale. */
export function withLastKnown(report: OperatorReport, before: OperatorReport | undefined): OperatorReport {
  if (!before) return report;
  const pods = new Map(before.pods.map((pod) => [objectKey(pod.object), pod]));
  const kinds = new Map(before.kinds.map((kind) => [keyOf(kind), kind]));
  const found = new Set([...report.pods.map(({ object }) => objectKey(object)), ...report.kinds.map(keyOf)]);
  const missing = <T>(earlier: ReadonlyMap<string, T>): T[] =>
    [...earlier].flatMap(([key, one]) => (report.isIncomplete && !found.has(key) ? { ...one, isStale: true } : []));
  return {
    ...report,
    pods: [...report.pods.map((pod) => withEarlierFindings(pod, pods.get(objectKey(pod.object)))), ...missing(pods)],
    kinds: [...report.kinds.map((kind) => orEarlierList(kind, kinds.get(keyOf(kind)))), ...missing(kinds)],
  };
}

function withEarlierFindings(pod: OperatorPod, earlier: OperatorPod | undefined): OperatorPod {
  if (!earlier || (pod.scanned && !pod.hasUnreadLog)) return pod;
  const ids = new Set(pod.findings.map(({ id }) => id));
  // The pod's status is read anew with every report, and only its logs may be missing.
  const lost = earlier.findings.filter(({ id, log }) => !ids.has(id) && (log !== undefined || !pod.scanned));
  return lost.length > 0 ? { ...pod, findings: [...pod.findings, ...lost].sort(worstFirst), isStale: true } : pod;
}

function orEarlierList(kind: KindReport, earlier: KindReport | undefined): KindReport {
  return kind.count === undefined && earlier?.count !== undefined ? { ...earlier, isStale: true } : kind;
}

function keyOf({ workload, apiVersion, kind }: KindReport): string {
  return `${objectKey(workload)} ${apiVersion} ${kind}`;
}
