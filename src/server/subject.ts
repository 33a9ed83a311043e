import type { Finding } from '../diagnostics/finding';
import type { PodAddress } from '../protocol';
import type { Clusters } from './clusters';

/** The findings among which a `Subject` is. One fix may end several of them. */
export interface Origin {
  readonly findings: readonly Finding[];
  readonly pod?: PodAddress;
}

export function keyOf({ history, code, message }: Finding): string {
  return history?.key ?? `${code} ${message}`;
}

export function findByKey(findings: readonly Finding[], key: string): Finding | undefined {
  return findings
    .flatMap((finding) => [finding, ...(finding.symptoms ?? [])])
    .find((finding) => keyOf(finding) === key);
}

/** Asks the pod's own cluster, or the main one for a saved log, and the workspace as it is now. */
export async function confirm(clusters: Clusters, { findings, pod }: Origin): Promise<Finding[]> {
  const triage = pod ? clusters.named(pod.context) : clusters.main;
  const source = pod && (await triage.operators?.sourceOf(pod).catch(() => undefined));
  return triage.logs.confirm(findings, source);
}
