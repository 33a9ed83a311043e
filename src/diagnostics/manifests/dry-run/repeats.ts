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

/** The server's words for what a rule reports, where the two often point at different fields of the object. */
const WORDS_FOR: Partial<Record<Finding['code'], RegExp>> = {
  'missing-field': /Required value/,
  'wrong-type': /cannot unmarshal|must be of type/,
  'invalid-value': /does not match template|Duplicate value|illegal base64|quantities must match|parsing time/,
};

/** Whether the server's finding adds nothing to a rule's. `inSameFile` says if their lines can be compared. */
export function repeats(server: Finding, rule: Finding, inSameFile = true): boolean {
  const isOnSameLine = inSameFile && server.range?.start.line === rule.range?.start.line;
  const isAsGrave = isError(rule) || (!isError(server) && rule.severity === 'warning');
  if (server.severity === 'info') return false;
  const isSameMatter =
    (server.code === rule.code && server.code !== 'rejected-by-server') ||
    (rule.code === 'immutable-field' && isAboutImmutability(server.message));
  if (isSameMatter) return isAsGrave && isSameObject(server, rule);
  if (ADMISSION.test(server.message)) return false;
  if (isOnSameLine) return isAsGrave || OF_THE_SCHEMA.includes(rule.code);
  return isError(rule) && isSameObject(server, rule) && WORDS_FOR[rule.code]?.test(server.message) === true;
}

function isSameObject({ object: a }: Finding, { object: b }: Finding): boolean {
  return a?.kind === b?.kind && a?.name === b?.name && a?.namespace === b?.namespace;
}
