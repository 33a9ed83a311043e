import { choicesAt } from '../../diagnostics/manifests/built-in/check';
import type { Schema } from '../../model/target/schema';
import type { Target } from '../../model/target/target';
import { parseYaml } from '../../yaml/parse/parse';
import { stringAt, type YamlFile, type YamlMap } from '../../yaml/tree';
import { type Cursor, cursorAt } from '../cursor';
import { GAP, type Gap, gapAt } from '../gap';
import { fields, keysOrItems } from './fields';
import { wholeObjects } from './objects';
import { fieldToComplete } from './open-fields';
import { type Completion, inGap, type Suggestion, values } from './suggestion';
import { apiVersions, kinds } from './types';

/** An empty `enum` says that there are choices, so that they open after the key. The target gives them. */
const TYPE_FIELDS: Schema = {
  required: ['apiVersion', 'kind'],
  properties: { apiVersion: { type: 'string', enum: [] }, kind: { type: 'string', enum: [] } },
};

/** What may be written at an offset of the file, the likeliest first. */
export function complete(file: YamlFile, offset: number, target: Target, rootSchema?: Schema): Completion[] {
  const placed = file.documents.findLast((candidate) => candidate.offset <= offset);
  const start = placed?.offset ?? 0;
  const gap = gapAt(placed?.document.text ?? '', offset - start);
  const root = parseYaml(gap.repaired, { template: placed?.document.templated }).documents[0]?.document.root;
  const cursor = cursorAt(root, gap.span.start + gap.lead.length + 1, target, rootSchema, fieldToComplete);
  if (!cursor) return [];
  const isBlank = !rootSchema && cursor.map === root && root.entries.length === 1 && cursor.entry.key === GAP;
  const objects = isBlank && !root.flow && gap.needsColon && gap.standsAlone ? wholeObjects(file, start, target) : [];
  return [...suggest(cursor, gap, target), ...objects].map((one) => inGap(one, gap, start));
}

function suggest(cursor: Cursor, gap: Gap, target: Target): Suggestion[] {
  const { entry, map, mapSchema, isObject, object, value, valueSchema } = cursor;
  if (value) {
    if (stringAt(value) !== GAP) return [];
    if (isObject && entry.key === 'apiVersion') return apiVersions(map, gap, target);
    if (isObject && entry.key === 'kind')
      return stringAt(map, 'apiVersion') !== undefined || mayBecomeObject(map) ? kinds(map, gap, target) : [];
    if (valueSchema?.items?.enum && !gap.quote) {
      return values(valueSchema.items, gap).map((one) => ({ ...one, text: `[${one.text ?? ''}]` }));
    }
    // The value rules know what OpenAPI does not: a Job's restart policies, or the volumes that a mount may name.
    return values({ ...valueSchema, enum: choicesAt(object, value) ?? valueSchema?.enum }, gap);
  }
  if (entry.key !== GAP) return [];
  if (mapSchema) return keysOrItems(mapSchema, map, gap);
  return isObject && mayBecomeObject(map) ? fields(TYPE_FIELDS, map, gap) : [];
}

/** YAML that is not on its way to being a Kubernetes object gets no suggestions. */
function mayBecomeObject({ entries }: YamlMap): boolean {
  return entries.every(({ key }) => [GAP, 'apiVersion', 'kind', 'metadata', 'spec'].includes(key));
}
