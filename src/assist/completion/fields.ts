import type { Schema } from '../../model/target/schema';
import { entryOf, type YamlMap } from '../../yaml/tree';
import type { Gap } from '../gap';
import { typeNameOf } from '../type-name';
import { hasChoices, neededFields, Skeleton } from './skeleton';
import { after, type Suggestion, values, written } from './suggestion';

/** A word alone on its line is parsed as a key, but the schema may want a value there, as in a list of enum values. */
export function keysOrItems(schema: Schema, map: YamlMap, gap: Gap): Suggestion[] {
  if (schema.properties) return fields(schema, map, gap);
  if (map.entries.length > 1) return [];
  if (!schema.items || map.flow || !gap.needsColon) return values(schema, gap);
  return [...fields(schema.items, map, gap), ...values(schema.items, gap)].map((start) =>
    after('- ', { ...start, snippet: start.snippet?.replaceAll('\n', '\n  ') }),
  );
}

/** Those that the map lacks, the required first. */
export function fields(schema: Schema, map: YamlMap, gap: Gap): Suggestion[] {
  const needed = neededFields(schema).filter((key) => !entryOf(map, key));
  const takesLines = !map.flow && gap.needsColon && gap.standsAlone;
  const singly = Object.entries(schema.properties ?? {})
    .filter(([key]) => !entryOf(map, key))
    .sort(([a], [b]) => Number(needed.includes(b)) - Number(needed.includes(a)))
    .map(([key, field]): Suggestion => {
      const colon = !map.flow && (field.type === 'object' || field.type === 'array') ? ':' : ': ';
      const skeleton = takesLines ? new Skeleton(schema, [key]) : undefined;
      return {
        label: key,
        kind: 'field',
        detail: typeNameOf(field) + (schema.required?.includes(key) ? ', required' : ''),
        description: field.description,
        deprecated: /(^|[.\n] *)deprecated[:.]/i.test(field.description ?? ''),
        text: written(key, gap) + (gap.needsColon ? colon : ''),
        snippet: skeleton?.text,
        leadsOn: skeleton ? skeleton.leadsOn : gap.needsColon && hasChoices(field),
      };
    });
  if (!takesLines || needed.length < 2) return singly;
  const { text: snippet, leadsOn } = new Skeleton(schema, needed);
  const together: Suggestion = {
    label: needed.join(', '),
    kind: 'snippet',
    detail: 'required fields',
    snippet,
    leadsOn,
  };
  return singly.toSpliced(needed.length, 0, together);
}
