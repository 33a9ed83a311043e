import type { Finding } from '../model/finding';
import type { PodAddress } from '../protocol';
import type { Clusters } from './clusters';

/** The findings among which a `Subject` is. One fix may end several of them. */
export interface Origin {
  readonly findings: readonly Finding[];
  readonly pod?: PodAddress;
  /** The manifest that they are in, if they are not from a log. */
  readonly manifest?: string;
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
export function confirm(clusters: Clusters, { findings, pod, manifest }: Origin): Promise<Finding[]> {
  if (manifest !== undefined) {
    const { refusals } = clusters.forFile(manifest);
    return Promise.all(findings.map(async (one) => ({ ...one, fixes: await refusals.markerFixes(manifest, one) })));
  }
  return clusters.ask(
    () => (pod ? clusters.named(pod.context) : clusters.main),
    async ({ logs, operators }) => logs.confirm(findings, pod && (await operators?.readPodAndEvents(pod))),
  );
}
