const MANIFEST_CODES = [
  'yaml-syntax',
  'duplicate-key',
  'kind-not-served',
  'api-deprecated',
  'unknown-field',
  'wrong-type',
  'missing-field',
  'invalid-value',
  'rule-failed',
  'rejected-by-server',
  'finalizers-rule-missing',
  'rule-matches-nothing',
  'limit-exceeded',
] as const;

const LOG_CODES = [
  'kind-not-served',
  'resource-type-unknown',
  'resource-not-served',
  'not-kubernetes',
  'apiservice-unavailable',
  'apiserver-unreachable',
  'tls-untrusted',
  'unauthorized',
  'rbac-forbidden',
  'rbac-escalation',
  'finalizers-forbidden',
  'webhook-unavailable',
  'admission-denied',
  'pod-security',
  'quota-exceeded',
  'invalid-object',
  'immutable-field',
  'namespace-terminating',
  'conflict',
  'already-exists',
  'object-not-found',
  'watch-expired',
  'throttled',
  'api-deprecated',
  'leader-election-lost',
  'cache-sync-timeout',
  'scheme-not-registered',
  'etcd-trouble',
  'panic',
  'image-pull',
  'unschedulable',
  'crash-loop',
  'other-error',
] as const;

const CONNECTION_CODES = [
  'no-kubeconfig',
  'kubeconfig-invalid',
  'credential-plugin-failed',
  'apiserver-unreachable',
  'tls-untrusted',
  'not-kubernetes',
  'unauthorized',
  'apiservice-unavailable',
  'crd-not-established',
  'stale-discovery-cache',
  'webhook-unavailable',
  'unschedulable',
  'node-not-ready',
] as const;

export type ManifestCode = (typeof MANIFEST_CODES)[number];
export type LogCode = (typeof LOG_CODES)[number];
export type ConnectionCode = (typeof CONNECTION_CODES)[number];
export type Code = ManifestCode | LogCode | ConnectionCode;

export const CODES: readonly Code[] = [...new Set([...MANIFEST_CODES, ...LOG_CODES, ...CONNECTION_CODES])];
