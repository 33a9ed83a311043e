// The cluster's side of a difference, in a message and in a fix. Neither may show a secret.
import type { Change } from '../../../model/change';
import type { Proposal } from '../../../model/rule';
import { nameOfKey } from '../../../yaml/tree';
import { nodeOf } from '../../../yaml/value';
import { plural } from '../../text/plural';
import { secretScalars } from '../../text/secret-values';
import { type ComparedField, isMap, membersOf } from './compared-field';
import type { Difference } from './differences';

/** Free text, in which a password can stand under any name. */
const FREE_TEXT = new Set([
  ...['env', 'args', 'command', 'httpHeaders', 'annotations', 'data', 'binaryData', 'parameters', 'volumeAttributes'],
  ...['options', 'repository'],
]);
/** Their keys are the user's own, as in `env: prod`. */
const LABELS = new Set(['labels', 'matchLabels']);
/** A name, a number, a path or an image: no sentence, and no URL with a login or a query. */
const PLAIN_WORD = /^(?!.*:\/\/)[\w./:@+-]{0,120}$/;

/** Such as `spec.serviceName is db in prod`. */
export function describeLive({ at, how }: Difference, context: string): string {
  const { field, live } = at;
  const name = nameOf(at);
  if (how === 'added') {
    return typeof field.key === 'number' ? `${name} is not in ${context}` : `${name} is not set in ${context}`;
  }
  if (isShown(at) && (isScalar(live) || (Array.isArray(live) && live.length > 0 && live.every(isScalar)))) {
    return `${name} is ${isScalar(live) ? String(live) || 'empty' : `[${live.join(', ')}]`} in ${context}`;
  }
  if (how === 'removed') return `${name} is set in ${context}, and applying this would remove it`;
  if (how === 'changed') return `${name} has another value in ${context}`;
  const { length } = membersOf(live);
  const items = length === field.items.length ? 'other items or another order' : plural(length, 'item');
  return `${name} has ${items} in ${context}`;
}

export function nameOf({ field }: ComparedField): string {
  return field.path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${nameOfKey(step)}`))
    .join('')
    .slice(1);
}

/** Undefined unless every difference is simple to take back. */
export function restoring(
  differences: readonly Difference[],
  object: ComparedField,
  context: string,
): Proposal | undefined {
  const changes = differences.map(changeRestoring);
  if (!changes.every((change) => change !== undefined)) return undefined;
  const labels = differences.flatMap(({ at }) => labelsMatching(at, object));
  return { title: `Restore what ${context} has`, changes: [...changes, ...labels], safe: false };
}

function changeRestoring({ at, how }: Difference): Change | undefined {
  const { path, key, parent } = at.field;
  if (how === 'added') {
    // Without its last entry, a map would be left as a null, which apply takes as an order to remove all of it.
    return typeof key === 'string' && (parent?.children.length ?? 0) > 1 ? { op: 'remove', path } : undefined;
  }
  // A volume has one source, so another must have taken the place of this one.
  if (how === 'removed' && at.keys.at(-2) === 'volumes') return undefined;
  return isShown(at) ? { op: 'set', path, value: at.live } : undefined;
}

/** A selector must match the template's labels, so a label that was changed in both is restored in both. */
function labelsMatching(at: ComparedField, object: ComparedField): Change[] {
  const [, selector, matchLabels, key] = at.keys;
  if (selector !== 'selector' || matchLabels !== 'matchLabels' || at.live === undefined) return [];
  const labels = object.at('spec.template.metadata.labels').field;
  if (!labels.node || object.get('kind').live === 'Job') return [];
  const wanted = key === undefined ? (isMap(at.live) ? at.live : {}) : { [key]: at.live };
  return Object.entries(wanted)
    .filter(([name, value]) => labels.get(name).value !== value)
    .map(([name, value]) => ({ op: 'set', path: labels.get(name).path, value }));
}

function isShown({ keys, live }: ComparedField): boolean {
  const named = keys.reduceRight<unknown>((value, key) => ({ [key]: value }), live);
  return isPlain(named) && secretScalars(nodeOf(named)).length === 0;
}

function isPlain(value: unknown): boolean {
  if (isMap(value))
    return Object.entries(value).every(
      ([key, below]) => !FREE_TEXT.has(key) && isPlain(LABELS.has(key) && isMap(below) ? Object.values(below) : below),
    );
  return Array.isArray(value) ? value.every(isPlain) : typeof value !== 'string' || PLAIN_WORD.test(value);
}

function isScalar(value: unknown): value is string | number | boolean {
  return ['string', 'number', 'boolean'].includes(typeof value);
}
