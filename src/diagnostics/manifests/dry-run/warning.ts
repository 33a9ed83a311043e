import type { KubeObject } from '../../../model/object';
import type { Problem } from '../../../model/rule';
import { placeInProse, shown } from './server-text';

/** Places a warning of the server's. It gets the code of the rule for the same matter, so one setting covers both. */
export function explainWarning(object: KubeObject, text: string, context: string): Problem {
  const warning = { severity: 'warning', message: `${context} warns: ${shown(object, text)}` } as const;
  if (text.startsWith(`${object.apiVersion} ${object.kind} `) && text.includes('deprecated')) {
    return { ...warning, code: 'api-deprecated', path: ['apiVersion'], on: 'value' };
  }
  const code = text.startsWith('would violate PodSecurity') ? 'pod-security' : 'rejected-by-server';
  return { ...warning, code, ...placeInProse(object, text) };
}
