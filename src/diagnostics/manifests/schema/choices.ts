import type { Proposal } from '../../../model/rule';
import { asObject } from '../../../model/target/json';
import type { Path, YamlNode } from '../../../yaml/tree';
import { isKnown, valueOf } from '../../../yaml/value';
import { listOf } from '../../text/lists';
import { closestSpelling } from '../../text/spelling';
import { enumSeverity } from './enforcement';
import { nameOf, pathOf, type Place, report, type Walk } from './place';

const MOST_CHOICES_SHOWN = 12;

export function checkEnum(place: Place, walk: Walk): void {
  const { node, schema } = place;
  if (!schema.enum || isAmong(node, schema.enum, walk)) return;
  const text = node.type === 'scalar' && typeof node.value === 'string' ? node.value : undefined;
  // A Go type cannot tell an empty string from a field left out.
  const severity = place.native && text === '' ? undefined : enumSeverity(place);
  if (!severity) return;

  const shown = schema.enum.slice(0, MOST_CHOICES_SHOWN).map(describeChoice);
  if (schema.enum.length > shown.length) shown.push(`one of ${schema.enum.length - shown.length} more`);
  report(walk, place, {
    code: 'invalid-value',
    severity,
    message: `${nameOf(place, walk)} must be ${listOf(shown, 'or')}.`,
    fixes: choiceFixes(pathOf(place), text, schema.enum),
  });
}

/** The choice that the text looks like a slip for, and then the first few others. */
export function choiceFixes(path: Path, text: string | undefined, choices: readonly unknown[]): Proposal[] {
  const words = choices.filter((choice) => typeof choice === 'string');
  const meant = text === undefined ? undefined : closestSpelling(text, words);
  const others = choices.filter((choice) => choice !== meant && typeof choice !== 'object');
  return [
    ...(meant === undefined ? [] : [respellFix(path, meant)]),
    ...others.slice(0, MOST_CHOICES_SHOWN).map((choice) => ({ ...respellFix(path, choice), alternative: true })),
  ];
}

export function respellFix(path: Path, value: unknown): Proposal {
  return { title: `Change to ${describeChoice(value)}`, changes: [{ op: 'set', path, value }], safe: false };
}

function isAmong(node: YamlNode, choices: readonly unknown[], { object }: Walk): boolean {
  if (node.type === 'scalar') return choices.includes(node.value);
  if (object.partial || !isKnown(node)) return true;
  return choices.map(identityOf).includes(identityOf(valueOf(node)));
}

export function describeChoice(choice: unknown): string {
  return typeof choice === 'string' && choice !== '' ? choice : JSON.stringify(choice);
}

/** The same text for equal values, whatever the order of their keys. */
export function identityOf(value: unknown): string {
  return JSON.stringify(value, (_, inner: unknown) => {
    const object = asObject(inner);
    return object ? Object.fromEntries(Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1))) : inner;
  });
}
