import type { ValidationRule } from '../../../model/target/schema';
import { entryOf, stringAt } from '../../../yaml/tree';
import { oneLine } from '../../text/plain-text';
import { evaluate } from '../cel/program';
import { celValueOf } from '../cel/values';
import { nameOf, type Place, placeOfEntry, report, type Walk } from './place';

const FIELD_PATH_STEP = /\.([^.[]+)|\['((?:[^'\\]|\\.)*)'\]/gy;
/** The server falls back on `message` for a longer one. */
const LONGEST_MESSAGE = 5 * 1024;

/** Evaluates a schema's CEL rules on a value that is wholly known. A rule whose result we cannot tell passes. */
export function checkRules(place: Place, walk: Walk): void {
  const { node, schema, parent } = place;
  if (!schema.rules || schema.hidesDefaults || walk.budget.exhausted) return;
  const self = celValueOf(node, schema);
  // From `generateName`, the server makes up a name before it validates.
  const unnamed = !parent && stringAt(node, 'metadata', 'name') === undefined;
  for (const rule of schema.rules) if (!(unnamed && rule.rule.includes('metadata'))) checkRule(rule, self, place, walk);
}

function checkRule(rule: ValidationRule, self: unknown, place: Place, walk: Walk): void {
  const { value, fault } = evaluate(rule.rule, self, walk.budget);
  if (value !== false && !fault) return;
  const own = oneLine((fault ? undefined : computedMessage(rule, self, walk)) ?? rule.message ?? '');
  const name = nameOf(place, walk);
  const text = fault
    ? `${fault}, so the server cannot evaluate this rule of ${name}: ${own || oneLine(rule.rule)}`
    : own || `${name} fails the rule ${oneLine(rule.rule)}`;
  // Notes may follow it, and a CRD's message is seldom a whole sentence.
  const message = /[.!?]$/.test(text) ? text : `${text}.`;
  report(walk, follow(rule.fieldPath ?? '', place), { code: 'rule-failed', message, facts: { rule: rule.rule } });
}

function computedMessage({ messageExpression }: ValidationRule, self: unknown, walk: Walk): string | undefined {
  const { value } = messageExpression ? evaluate(messageExpression, self, walk.budget) : {};
  return typeof value === 'string' && value.trim() && value.length <= LONGEST_MESSAGE ? value : undefined;
}

/** As far along a path such as `.tls['ca.crt']` as the manifest goes. */
function follow(fieldPath: string, place: Place): Place {
  for (const [, name, quoted = ''] of fieldPath.matchAll(FIELD_PATH_STEP)) {
    const entry = entryOf(place.node, name ?? quoted.replace(/\\(.)/g, '$1'));
    if (!entry) break;
    place = placeOfEntry(place, entry, {});
  }
  return place;
}
