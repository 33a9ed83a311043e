// A condition or a container's state, as `-o yaml`, `-o json` and `kubectl describe` print it: a field on each line.
import { isBadState, isConditionBad } from './health';
import type { Trouble } from './tables';
import { findsFault } from './wording';

const FIELD = /^(?<dash>- )?"?(?<key>[A-Za-z][A-Za-z ]{0,30})"?:(?:\s{1,200}(?<value>.*))?$/;
const TELLING = /^(?:message|reason|status|type|phase|state|healthstatus|error)$/;
/** Other names that a status gives to its error */
const ERROR_KEY = /^(?:(?:last|useful)?error(?:message|msg)?|failure(?:message|reason))$/;

export interface Field {
  /** In lower case, without spaces. */
  readonly key: string;
  readonly value: string;
  /** Of its key. */
  readonly indent: number;
  readonly startsItem: boolean;
}

/** Takes a line without its indentation. */
export function fieldOf(text: string, indent: number): Field | undefined {
  const { dash, key, value = '' } = FIELD.exec(text)?.groups ?? {};
  if (key === undefined) return undefined;
  const bare = value.replace(/^[|>][+-]?$/, '').replace(/^["']|["'],?$/g, '');
  return {
    key: key.toLowerCase().replaceAll(' ', '').replace(ERROR_KEY, 'error'),
    value: bare,
    indent: indent + (dash?.length ?? 0),
    startsItem: dash !== undefined,
  };
}

/** `Error:` with a capital starts a command's complaint, unless it is indented like a field. */
export function isTelling({ key, value, indent }: Field): boolean {
  return (
    TELLING.test(key) &&
    (key === 'error' ? indent > 0 && value !== '' : value !== '' || key === 'message' || key === 'reason')
  );
}

/** What the fields of one condition say: trouble, `healthy`, or undefined where they do not say. */
export function troubleOf(fields: Readonly<Partial<Record<string, string>>>): Trouble | 'healthy' | undefined {
  const { type = '', status = '', reason = '', message = fields.error ?? '' } = fields;
  const isCondition = /^(?:True|False|Unknown)$/.test(status);
  // A remark in brackets can follow the state.
  const state = [reason, status, fields.phase, fields.state, fields.healthstatus, type].find(
    (words) => words && isBadState(words.replace(/ \(.*/, '')),
  );
  // Where a condition's type does not tell which way is good, its words have to.
  const complains =
    status === 'True' ? [message, reason].some((words) => findsFault(words, true)) : findsFault(message, false);
  // An error is a sentence. One word is more likely a setting, or says that there is none.
  const hasError = fields.error?.includes(' ') === true && !/^[Nn]o error/.test(fields.error);
  const isBad = isCondition
    ? (isConditionBad(type || 'Ready', status, reason, message) ?? (complains || undefined))
    : state !== undefined || type === 'Warning' || hasError || undefined;
  if (isBad !== true) return isBad === false || type === 'Normal' ? 'healthy' : undefined;
  const head = reason || (isCondition ? `${type || 'A condition'} is ${status}` : (state ?? ''));
  // The kubelet's summary of the containers says no more than that they are not ready.
  const isVague =
    message === '' || /^containers with (?:unready|incomplete) status|does not have minimum availability/.test(message);
  return { message: [head, message].filter(Boolean).join(': '), isVague };
}

/** The conditions in trouble in a line of JSON, as `-o jsonpath` prints them. */
export function troublesInJson(line: string): Trouble[] {
  if (!/^['[]{0,2}\{"/.test(line) || !line.includes('"status":"False"')) return [];
  return Array.from(line.matchAll(/\{(?:"\w{1,40}":(?:"(?:[^"\\]|\\.){0,4000}"|\w{1,20}),?){2,10}\}/g)).flatMap(
    ([object]) => {
      const pairs = object.matchAll(/"(message|reason|status|type)":"((?:[^"\\]|\\.)*)"/g);
      const trouble = troubleOf(Object.fromEntries(Array.from(pairs, ([, key = '', value]) => [key, value])));
      return trouble && trouble !== 'healthy' ? trouble : [];
    },
  );
}
