import { isDeepStrictEqual } from 'node:util';
import { itemsOf, nodeAt, type Path, stringAt, type YamlNode } from '../../../yaml/tree';
import { spellingOf, writtenValueOf } from '../../../yaml/value';
import type { TextOrigin } from '../../plain/text-origin';
import { follow, likenessOf } from './follow';

/** A part of a built object. */
export interface Built {
  readonly root: YamlNode;
  readonly path: Path;
  readonly node: YamlNode;
  /** The last key of the path. */
  readonly key: string | undefined;
  readonly text: string | undefined;
}

/** A place that writes a part of a built object. */
export interface Writer {
  readonly origin: TextOrigin;
  readonly path: Path;
  /** In a JSON patch, the pointer that ends in the part's key. */
  readonly keyPath?: Path;
  /** For a target of a replacement, the entry's `source`, which says where the value is copied from. */
  readonly source?: YamlNode;
  /** It writes the very value that the build shows. */
  readonly agrees: boolean;
  /** Leads from the built object's paths to this text's. Absent where the two differ in shape. */
  readonly pathIn?: (built: Path) => Path | undefined;
}

/** A resource or a strategic merge patch, which has the object's own shape. */
export function mergeWriter(origin: TextOrigin, built: Built, at: Path = [], skipped = 0): Writer[] {
  const [written, from] = [nodeAt(origin.root, ...at), nodeAt(built.root, ...built.path.slice(0, skipped))];
  if (!written || !from) return [];
  const pathIn = (path: Path): Path | undefined => {
    if (built.path.slice(0, skipped).some((step, index) => path[index] !== step)) return undefined;
    const found = follow(written, from, path.slice(skipped));
    const rest = path.slice(skipped + found.length);
    // A change may add a key that is not there yet.
    return rest.length === 0 || (rest.length === 1 && typeof rest[0] !== 'number')
      ? [...at, ...found, ...rest]
      : undefined;
  };
  const found = follow(written, from, built.path.slice(skipped));
  if (skipped + found.length < built.path.length) return [];
  return [{ origin, path: [...at, ...found], agrees: agrees(nodeAt(written, ...found), built.node), pathIn }];
}

function agrees(written: YamlNode | undefined, built: YamlNode): boolean {
  if (written?.type === 'list' || written?.type === 'map') {
    return isDeepStrictEqual(writtenValueOf(written), writtenValueOf(built));
  }
  return (
    spellingOf(written) === spellingOf(built) ||
    (written?.type === 'scalar' && built.type === 'scalar' && written.value === built.value)
  );
}

/** The operations of a JSON patch whose pointer leads to the part or to something above it. */
export function operationWriters(origin: TextOrigin, built: Built): Writer[] {
  return itemsOf(origin.root).flatMap((operation, index): Writer[] => {
    const pointer = (stringAt(operation, 'path') ?? '')
      .split('/')
      .slice(1)
      .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    // A later patch may have moved an item, so any index will do if the value agrees.
    const leads = pointer.every((step, at) =>
      typeof built.path[at] === 'number' ? /^(\d+|-)$/.test(step) : built.path[at] === step,
    );
    if (!leads || !/^(add|replace|copy|move)$/.test(stringAt(operation, 'op') ?? '')) return [];
    const isSameItem = pointer.every(
      (step, at) => step === '-' || built.path[at] === step || built.path[at] === Number(step),
    );
    const [value, item] = [nodeAt(operation, 'value'), nodeAt(built.root, ...built.path.slice(0, pointer.length))];
    if (!value) return isSameItem ? [{ origin, path: [index, 'path'], agrees: false }] : [];
    const isOtherItem = typeof built.path[pointer.length - 1] === 'number' && item && likenessOf(item, value) <= 0;
    return isOtherItem
      ? []
      : mergeWriter(origin, built, [index, 'value'], pointer.length)
          .filter((writer) => isSameItem || writer.agrees)
          .map((writer) => (pointer.length === built.path.length ? { ...writer, keyPath: [index, 'path'] } : writer));
  });
}
