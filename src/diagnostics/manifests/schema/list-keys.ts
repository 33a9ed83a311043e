import { nodeAt, type YamlList, type YamlNode } from '../../../yaml/tree';
import { isKnown, valueOf } from '../../../yaml/value';
import { listOf } from '../../text/lists';
import { identityOf } from './choices';
import { nameOf, type Place, placeOfItem, report, type Walk } from './place';

/** No two items of a set may be equal, and no two items of a list map may have equal keys. */
export function checkListKeys(list: YamlList, place: Place, walk: Walk): void {
  const { listType, listMapKeys = [] } = place.schema;
  const keys = listType === 'map' ? listMapKeys : [];
  if (listType !== 'set' && keys.length === 0) return;

  const firstIndex = new Map<string, number>();
  list.items.forEach((item, index) => {
    const parts = keys.length > 0 ? keys.map((key) => nodeAt(item, key)) : [item];
    if (item.conditional || !parts.every((part): part is YamlNode => part !== undefined && isKnown(part))) return;
    const identity = identityOf(parts.map((part) => valueOf(part)));
    const first = firstIndex.get(identity);
    if (first === undefined) return void firstIndex.set(identity, index);

    const repeated = placeOfItem(place, item, index, {});
    const relation = keys.length > 0 ? `has the same ${listOf(keys, 'and')} as` : 'repeats';
    const message = `${nameOf(repeated, walk)} ${relation} ${nameOf(place, walk)}[${first}]. Each must be unique.`;
    report(walk, repeated, { code: 'invalid-value', message });
  });
}
