/** What stands in for a cluster: a release of Kubernetes, or the URI of a snapshot. */
export type SavedTarget = { readonly kubernetesVersion: string } | { readonly snapshot: string };

const VERSION = /^v?1\.([1-9]\d?)(?:\.(\d{1,3})(?:[-+][\w.+-]+)?)?$/;

export const VERSION_ADVICE = 'Write it as 1.N, such as 1.32.';

/** Of `1.32`, or of what a server says, such as `v1.32.3-eks-4096722`. */
export function parseVersion(text: string): { readonly minor: number; readonly patch?: number } | undefined {
  const [, minor, patch] = VERSION.exec(text) ?? [];
  return minor === undefined ? undefined : { minor: Number(minor), patch: patch ? Number(patch) : undefined };
}

/** 0 for what is no version. */
export function minorOf(version: string): number {
  return parseVersion(version)?.minor ?? 0;
}
