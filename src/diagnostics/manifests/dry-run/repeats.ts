import type { Finding } from '../../../model/finding';
import { isError } from '../../../model/rule';
import { isAboutImmutability } from './rejection';

/** What the cluster's own webhooks, policies and quotas say, no rule can know. */
const ADMISSION = /admission webhook|calling webhook|AdmissionPolicy|quota|PodSecurity/;
/** Where such a rule only warns, it knows of a reason, such as a newer CRD in the workspace. */
const OF_THE_SCHEMA: readonly Finding['code'][] = [
  'unknown-field',
  'wrong-type',
  'missing-field',
  'invalid-value',
  'rule-failed',
];

/** Whether the server's finding adds nothing to a rule's. `inSameFile` says if their lines can be compared. */
export function repeats(server: Finding, rule: Finding, inSameFile = true): boolean {
  const isOnSameLine = inSameFile && server.range?.start.line === rule.range?.start.line;
  const isAsGrave = isError(rule) || (!isError(server) && rule.severity === 'warning');
  if (server.severity === 'info') return false;
  // These rules and the server often point at different fields of the object.
  const isSameMatter =
    (server.code === rule.code && server.code !== 'rejected-by-server') ||
    (rule.code === 'immutable-field' && isAboutImmutability(server.message));
  if (isSameMatter) return isAsGrave && isSameObject(server, rule);
  return isOnSameLine && !ADMISSION.test(server.message) && (isAsGrave || OF_THE_SCHEMA.includes(rule.code));
}

function isSameObject({ object: a }: Finding, { object: b }: Finding): boolean {
  return a?.kind === b?.kind && a?.name === b?.name && a?.namespace === b?.namespace;
}
