import type { KubeObject } from '../../../model/object';
import type { Problem } from '../../../model/rule';
import { type Place, placeInProse, placeOfField, shown } from './server-text';

/** The server refused this user, or dry runs as such. Another user's real request might pass. */
const INCONCLUSIVE =
  /is forbidden: User .{0,300} cannot \w+ resource|attempting to grant RBAC|does not support dry run/;
const MISSING = /([a-z]+)[\w.]{0,100} "([^"]{1,253})" not found|no (\w+) with name (\S{1,253}) was found/i;
/** What admission looks up before it takes an object. */
const PREREQUISITES = ['Namespace', 'ServiceAccount', 'PriorityClass', 'RuntimeClass', 'Role', 'ClusterRole'];
const LAST_APPLIED_TOO_LONG =
  'kubectl apply copies the whole object into an annotation. Use kubectl apply --server-side, or make it smaller.';
const UNMERGEABLE =
  /\$setElementOrder|declared merge key|list element types|unrecognized type: |cannot (?:restore|convert) /;
const AMBIGUOUS_LIST =
  'the change cannot be merged into the live object, as when two items of a list share a name or a port. ' +
  'Tell them apart, or use kubectl replace.';

/** The server's answer to a dry run that it refused. */
export interface Rejection {
  readonly status: number;
  readonly message: string;
  readonly causes: readonly { readonly field?: string; readonly message?: string }[];
}

export function isInconclusive({ message }: Rejection): boolean {
  return INCONCLUSIVE.test(message);
}

export function isAboutImmutability(message: string): boolean {
  return /immutable|updates to \w+ spec|may not change|cannot change|may not be changed/.test(message);
}

/** The server could not make an object of a strategic merge patch. It does not say at which field. */
export function isUnmergeable(message: string): boolean {
  return UNMERGEABLE.test(message) && !message.includes('webhook "');
}

/** The other object that the server wants to see first. `kind` is absent where a webhook asks for it. */
export function prerequisiteOf({ status, message }: Rejection): { kind?: string; name: string } | undefined {
  const [, resource, quoted, kind, bare] = (status === 422 ? undefined : MISSING.exec(message)) ?? [];
  const [word = '', name] = [(resource ?? kind)?.toLowerCase(), quoted ?? bare];
  if (name === undefined) return undefined;
  return { name, kind: PREREQUISITES.find((one) => word.startsWith(one.toLowerCase())) };
}

/** Whether an update would be refused just as this create was: the fault is in a value that the manifest writes. */
export function holdsForUpdate(rejection: Rejection): boolean {
  const { message, causes } = rejection;
  if (decodingFaultIn(message) !== undefined || message.includes('cannot be handled as a')) return true;
  return causes.some(({ field }) => field) && !/Required value|already allocated/.test(message);
}

/** What a refused create says of the manifest itself, less the ports and addresses that its live object holds. */
export function ownFaultsIn(rejection: Rejection): Rejection | undefined {
  if (rejection.status !== 400 && rejection.status !== 422) return undefined;
  const causes = rejection.causes.filter(({ message }) => !message?.includes('already allocated'));
  return causes.length > 0 || rejection.causes.length === 0 ? { ...rejection, causes } : undefined;
}

/** What two refusals of the same object agree on. */
export function commonPart(first: Rejection, second: Rejection): Rejection | undefined {
  if (first.causes.length === 0) return first.status === second.status ? first : undefined;
  const causes = first.causes.filter(({ field }) => second.causes.some((other) => other.field === field));
  return causes.length > 0 ? { ...first, causes } : undefined;
}

/** Places a rejection on the fields that it names. */
export function explainRejection(object: KubeObject, rejection: Rejection, context: string): Problem[] {
  const { status, message, causes } = rejection;
  if (isInconclusive(rejection)) {
    const told = `The dry run on ${context} could not check it: ${shown(object, message)}`;
    return [{ code: 'rejected-by-server', severity: 'info', message: told, ...placeOfField(object, '') }];
  }
  const needs = prerequisiteOf(rejection);
  // Something else may create what is missing, and a webhook may come back.
  const mayPass = needs !== undefined || (status >= 500 && message.includes('webhook'));
  const problem = (place: Place, text: string): Problem => ({
    code: 'rejected-by-server',
    severity: mayPass ? 'warning' : 'error',
    message: `${context} refuses it: ${shown(object, text)}`,
    ...place,
  });

  // This message quotes the list's items, with their values.
  if (isUnmergeable(message)) return [problem(placeOfField(object, ''), AMBIGUOUS_LIST)];
  const decoding = decodingFaultIn(message);
  const unknown = [...(decoding ?? '').matchAll(/unknown field "([^"]+)"/g)];
  if (unknown.length > 0) return unknown.map(([text, field = '']) => problem(placeOfField(object, field), text));
  const named = causes.filter(
    ({ field, message }) => field && field !== 'patch' && !message?.includes('rules were not checked because'),
  );
  if (named.length > 0) {
    return named.map(({ field = '', message = '' }) => {
      const isCopyTooLong = field === 'metadata.annotations' && message.startsWith('Too long');
      const wayOut = isCopyTooLong ? `. ${LAST_APPLIED_TOO_LONG}` : '';
      // A CRD's rule on the whole object has no field.
      return problem(placeOfField(object, field), `${field === '<nil>' ? '' : `${field}: `}${message}${wayOut}`);
    });
  }
  const text = decoding ?? message;
  const isNamespace = needs?.kind === 'Namespace';
  return [problem(isNamespace ? placeOfField(object, 'metadata.namespace') : placeInProse(object, text), text)];
}

/** The refusal of a patch quotes the whole live object before it says what could not be decoded. */
function decodingFaultIn(message: string): string | undefined {
  const parts = message.split(/strict decoding error: |": json: |Invalid value: "(?:map\[|\{).*[\]}]": /s);
  return parts.length > 1 ? parts.at(-1) : undefined;
}
