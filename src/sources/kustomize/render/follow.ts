import { entryOf, itemsOf, nodeAt, type Path, type YamlNode } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';

/** The keys by which Kubernetes merges the items of its lists. */
const MERGE_KEYS = ['mountPath', 'devicePath', 'containerPort', 'port', 'name', 'ip', 'topologyKey'];

/**
 * The path in a written tree that corresponds to a path in the built one, as far as the written tree goes. Patches add
 * and reorder items, so an item is known by its content.
 */
export function follow(written: YamlNode, built: YamlNode, path: Path): Path {
  const [step, ...rest] = path;
  const next = step === undefined ? undefined : nodeAt(built, step);
  if (step === undefined || !next)
    return step !== undefined && typeof step !== 'number' && entryOf(written, step) ? [step] : [];
  const own = typeof step === 'number' ? indexOf(next, itemsOf(written), step, itemsOf(built).length) : step;
  const below = own === undefined ? undefined : nodeAt(written, own);
  return own === undefined || !below ? [] : [own, ...follow(below, next, rest)];
}

/** A replacement's `fieldPath`, such as `spec.containers.[name=web].ports.0.name` or `data.[app.port]`. */
export function pathOfField(root: YamlNode, fieldPath: string): Path {
  return (fieldPath.match(/\[[^\]]*\]|[^.]+/g) ?? []).reduce((path: Path, part): Path => {
    const [step, list] = [part.replace(/^\[|\]$/g, ''), nodeAt(root, ...path)];
    if (list?.type !== 'list') return [...path, step];
    const [key = '', value] = step.split('=');
    const isMeant = (item: YamlNode): boolean => spellingOf(nodeAt(item, key)) === value;
    return [...path, value === undefined ? Number(step) : list.items.findIndex(isMeant)];
  }, []);
}

function indexOf(item: YamlNode, items: readonly YamlNode[], index: number, length: number): number | undefined {
  const likeness = items.map(
    (other, at) => likenessOf(item, other) + (at === index && items.length === length ? 0.5 : 0),
  );
  const best = likeness.reduce((most, one) => Math.max(most, one), 0);
  return best > 0 ? likeness.indexOf(best) : undefined;
}

/** Above 0 if the built item may be the written one, and higher the more they have in common. */
export function likenessOf(built: YamlNode, written: YamlNode): number {
  if (built.type === 'list')
    return Number(itemsOf(written).some((item) => built.items.some((one) => likenessOf(one, item) > 0)));
  if (built.type !== 'map' || written.type !== 'map')
    return Number(spellingOf(built) !== undefined && spellingOf(built) === spellingOf(written));
  const key = MERGE_KEYS.find((one) => entryOf(built, one) && entryOf(written, one));
  const [ours = '', theirs = ''] = [built, written].map((map) => spellingOf(nodeAt(map, key ?? '')));
  // A reference by name gets the prefix and the suffix of what it refers to.
  if (key && ours !== theirs && !(key === 'name' && ours.includes(theirs))) return -1;
  const alike = written.entries.reduce((sum, entry) => {
    const own = nodeAt(built, entry.key);
    return sum + (own ? Math.max(0, likenessOf(own, entry.value)) : 0);
  }, 0);
  return alike + (key && ours === theirs ? 100 : key ? 0.25 : 0);
}
