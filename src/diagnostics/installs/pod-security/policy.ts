const ENFORCE = 'pod-security.kubernetes.io/enforce';

/** What a namespace enforces. Both versions are minor versions, and Infinity stands for the latest. */
export interface Policy {
  readonly level: 'baseline' | 'restricted';
  /** The release whose checks apply. */
  readonly version: number;
  readonly serverVersion: number;
}

/** Undefined where every pod is admitted, and for labels with which the server would refuse the namespace itself. */
export function policyOf(
  labels: Readonly<Partial<Record<string, string>>>,
  serverVersion = Infinity,
): Policy | undefined {
  const level = labels[ENFORCE];
  const version = /^(?:latest|v1\.(0|[1-9]\d*))$/.exec(labels[`${ENFORCE}-version`] ?? 'latest');
  if (!version || (level !== 'baseline' && level !== 'restricted')) return undefined;
  // A server does not know the checks of later releases.
  return { level, version: Math.min(Number(version[1] ?? Infinity), serverVersion), serverVersion };
}
