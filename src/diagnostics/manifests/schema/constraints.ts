import { fieldOf, type Schema } from '../../../model/target/schema';
import { isLarge, SoundMaps } from '../../../yaml/sound-maps';
import { entryOf, isAbsent, keyOf, type YamlList, type YamlMap } from '../../../yaml/tree';
import { isKnown } from '../../../yaml/value';
import { listOf } from '../../text/lists';
import { checkEnum } from './choices';
import { requiredSeverity } from './enforcement';
import { describeBrokenLimit } from './limits';
import { checkListKeys } from './list-keys';
import { inputsOf, nameOf, pathOf, type Place, placeOfEntry, placeOfItem, report, type Walk } from './place';
import { misspeltEntry, renameFix } from './unknown-field';
import { checkRules } from './validation-rules';
import { hasType } from './wrong-type';

/** Checks a decoded value, and all below it, against what its schema asks beyond names and types. */
export function checkConstraints(place: Place, walk: Walk): void {
  const { node, schema, native } = place;
  if (node.type === 'unknown' || isAbsent(node)) return;
  const before = walk.problems.length;
  checkEnum(place, walk);
  if (node.type === 'map') (native && isLarge(node) ? checkMapOnce : checkMap)(node, place, walk);
  if (node.type === 'list') checkList(node, place, walk);
  if (native) return;

  const broken = describeBrokenLimit(node, schema, !walk.object.partial);
  if (broken) report(walk, place, { code: 'invalid-value', message: `${nameOf(place, walk)} must ${broken}.` });
  for (const part of schema.allOf ?? []) checkConstraints({ ...place, schema: part }, walk);

  // anyOf, oneOf, not and CEL rules look at the whole value. They are skipped if a part of it has a finding already.
  if (!(schema.anyOf ?? schema.oneOf ?? schema.not ?? schema.rules) || walk.object.partial) return;
  if (walk.problems.slice(before).some(({ code }) => code !== 'rule-failed') || !isKnown(node)) return;
  checkAlternatives(place, walk);
  checkRules(place, walk);
}

const WITHIN_CONSTRAINTS = new SoundMaps();

function checkMapOnce(map: YamlMap, place: Place, walk: Walk): void {
  const before = walk.problems.length;
  WITHIN_CONSTRAINTS.checkOnce(map, inputsOf(place, walk), () => {
    checkMap(map, place, walk);
    return walk.problems.length === before;
  });
}

function checkMap(map: YamlMap, place: Place, walk: Walk): void {
  for (const key of map.open || walk.object.partial ? [] : (place.schema.required ?? [])) {
    const severity = entryOf(map, key) ? undefined : requiredSeverity(place, key);
    if (!severity) continue;
    const message = `${nameOf(place, walk)} needs the field "${key}".`;
    const problem = { code: 'missing-field', severity, message, facts: { field: key } } as const;
    // Where unknown fields are kept, nothing else points at a misspelt one.
    const slip = misspeltEntry(map, place.schema, [key]);
    const path = slip && [...pathOf(place), keyOf(slip.entry)];
    report(walk, place, path ? { ...problem, path, on: 'key', fixes: [renameFix(path, key)] } : problem);
  }
  for (const entry of map.entries) {
    const schema = fieldOf(place.schema, entry.key);
    if (schema) checkConstraints(placeOfEntry(place, entry, schema), walk);
  }
}

function checkList(list: YamlList, place: Place, walk: Walk): void {
  if (!place.native) checkListKeys(list, place, walk);
  const schema = place.schema.items;
  if (!schema) return;
  list.items.forEach((item, index) => {
    // In a template, each branch may start the item, and the text after the last branch finish it.
    const unfinished = item.conditional && index < list.items.length - 1;
    const itemWalk = unfinished ? { ...walk, object: { ...walk.object, partial: true } } : walk;
    checkConstraints(placeOfItem(place, item, index, schema), itemWalk);
  });
}

function checkAlternatives(place: Place, walk: Walk): void {
  const { anyOf, oneOf, not } = place.schema;
  const fits = (schema: Schema): boolean => {
    const trial: Walk = { ...walk, problems: [] };
    checkConstraints({ ...place, schema }, trial);
    return hasType(place.node, schema) && trial.problems.length === 0;
  };
  const refuse = (demand: string): void =>
    report(walk, place, { code: 'invalid-value', message: `${nameOf(place, walk)} must ${demand}.` });

  if (anyOf && !anyOf.some(fits)) refuse(describeAlternatives(anyOf, 'at least one'));
  const fitting = oneOf?.filter(fits).length;
  if (oneOf && fitting !== 1) refuse(describeAlternatives(oneOf, fitting ? 'only one' : 'exactly one'));
  if (not && fits(not)) refuse(describeExclusion(not));
}

/** Most alternatives differ in the fields that they require, or in a format. */
function describeAlternatives(alternatives: readonly Schema[], howMany: string): string {
  const fields = alternatives.flatMap(({ required }) => (required?.length ? [required.join(' with ')] : []));
  if (new Set(fields).size > 1) return `have ${howMany} of ${listOf(fields, 'or')}`;
  const formats = alternatives.flatMap(({ format }) => format ?? []);
  if (formats.length === alternatives.length) return `have the format ${listOf(formats, 'or')}`;
  return `fit ${howMany} of the ${alternatives.length} forms that its CRD allows`;
}

function describeExclusion({ required, properties }: Schema): string {
  if (!required?.length || properties) return 'not take a form that its CRD rules out';
  return `not have ${listOf(required, 'and')}${required.length > 1 ? ' together' : ''}`;
}
