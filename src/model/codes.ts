import { LOG_CODES } from './log-codes';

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
  'render-failed',
  'value-unused',
  'patch-unused',
  'settings-invalid',
] as const;

const INSTALL_CODES = [
  'reference-missing',
  'selector-matches-nothing',
  'port-mismatch',
  'pod-security',
  'immutable-field',
  'duplicate-object',
] as const;

const LIVE_CODES = ['no-controller', 'not-reconciled', 'condition-failed', 'stuck-finalizer'] as const;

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
  'crd-outdated',
  'stale-discovery-cache',
  'webhook-unavailable',
  'unschedulable',
  'node-not-ready',
] as const;

export type ManifestCode = (typeof MANIFEST_CODES | typeof INSTALL_CODES)[number];
export type LogCode = (typeof LOG_CODES)[number];
export type ConnectionCode = (typeof CONNECTION_CODES)[number];
export type Code = ManifestCode | LogCode | ConnectionCode | (typeof LIVE_CODES)[number];

export const CODES: readonly Code[] = [
  ...new Set([...MANIFEST_CODES, ...INSTALL_CODES, ...LOG_CODES, ...LIVE_CODES, ...CONNECTION_CODES]),
];

/** Whether such a finding depends on other objects than its own. */
export function isInstallCode(code: Code): boolean {
  return (INSTALL_CODES as readonly Code[]).includes(code);
}
