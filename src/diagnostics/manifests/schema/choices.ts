import type { Proposal } from '../../../model/rule';
import { asObject } from '../../../model/target/linked-schema';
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
  const words = schema.enum.filter((choice) => typeof choice === 'string');
  const spelling = text === undefined ? undefined : closestSpelling(text, words);
  report(walk, place, {
    code: 'invalid-value',
    severity,
    message: `${nameOf(place, walk)} must be ${listOf(shown, 'or')}.`,
    fixes: spelling ? [respellFix(pathOf(place), spelling)] : [],
  });
}

export function respellFix(path: Path, value: string): Proposal {
  return { title: `Change to ${value}`, changes: [{ op: 'set', path, value }], safe: false };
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
