// Which line set a part of a built object? Of the base, the patches and the kustomizations' own fields, it is the last
// that writes what the build shows there.
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../../model/object';
import type { Part } from '../../../model/origin';
import { itemsOf, nameOfKey, nodeAt, nodesAlong, type Path, stringAt, type YamlNode } from '../../../yaml/tree';
import { spellingOf, writtenValueOf } from '../../../yaml/value';
import type { TextOrigin } from '../../plain/text-origin';
import { type Cause, editThrough } from '../../render/cause';
import { pathsOf } from '../references';
import { follow } from './follow';
import { type Layer, type Overlay, reaches } from './overlay';
import { type Original, originalsIn, originalsOf, selects } from './written-objects';

/** What a name may hold. */
const NAME_PART = /^[a-z0-9.-]*$/;

/** A part of a built object. */
interface Built {
  readonly root: YamlNode;
  readonly path: Path;
  readonly node: YamlNode;
  /** The last key of the path. */
  readonly key: string | undefined;
  readonly text: string | undefined;
}

/** A place that writes a part of a built object. */
interface Writer {
  readonly origin: TextOrigin;
  readonly path: Path;
  /** In a JSON patch, the pointer that ends in the part's key. */
  readonly keyPath?: Path;
  /** It writes the very value that the build shows. */
  readonly agrees: boolean;
  /** Leads from the built object's paths to this text's. Absent where the two differ in shape. */
  readonly pathIn?: (built: Path) => Path | undefined;
}

export class KustomizeCauses {
  private knownOriginals: readonly Original[] | undefined;

  constructor(private readonly overlay: Overlay) {}

  get originals(): readonly Original[] {
    return (this.knownOriginals ??= originalsIn(this.overlay));
  }

  /** Undefined if no file can be told to hold the object. */
  causeOf(object: KubeObject, wanted: Path, on?: Part): Cause | undefined {
    const { root } = object;
    const nodes = nodesAlong(root, wanted);
    const [path, node = root] = [wanted.slice(0, nodes.length), nodes.at(-1)];
    const step = path.at(-1);
    const key = step === undefined || typeof step === 'number' ? undefined : nameOfKey(step);
    const built: Built = { root, path, node, key, text: spellingOf(node) };

    const originals = originalsOf(object, this.originals);
    const [first] = originals;
    if (!first) return undefined;
    const writers = [
      ...originals.flatMap((original) =>
        original.generator ? generatorWriters(original, built) : mergeWriter(original.origin, built),
      ),
      ...this.overlay.layers
        .filter((layer) => reaches(layer, first.layer))
        .flatMap((layer) => this.writersIn(layer, first, built)),
    ];
    // A map is written where it first appears. A scalar, and a list that a patch replaces whole, where it last does.
    const isMerged = node.type === 'map' && on !== 'key';
    const writer = isMerged
      ? writers[0]
      : (writers.findLast(({ agrees }) => agrees) ?? (node.type === 'map' ? writers[0] : writers.at(-1)));
    if (!writer) {
      const within = first.generator ?? follow(first.origin.root, root, path);
      return { location: first.origin.locate(within) };
    }
    const { origin, pathIn } = writer;
    return {
      location:
        on === 'key' && writer.keyPath
          ? origin.locate(writer.keyPath)
          : origin.locate(writer.path, pathIn && path.length === wanted.length ? on : undefined),
      note: dialectNote(nodeAt(origin.root, ...writer.path), node),
      spelling: pathIn && origin.spellingAt(pathIn(wanted) ?? writer.path),
      // A pointer's last key is no key of the patch, so it cannot be renamed like one.
      edit: pathIn && !(on === 'key' && writer.keyPath) ? (changes) => editThrough(origin, changes, pathIn) : undefined,
    };
  }

  private writersIn(layer: Layer, original: Original, built: Built): Writer[] {
    const patches = layer.patches.flatMap((patch) => {
      const target = nodeAt(layer.root, ...patch.path, 'target');
      const meant = this.overlay.originsOf(layer, patch).filter(({ root }) => selects(target, root, original));
      return meant.flatMap((origin) => {
        if (origin.root.type === 'list') return operationWriters(origin, built);
        // A patch's own apiVersion, kind and name only say what it is for.
        const isHead =
          built.path.length <= 1
            ? (built.key !== undefined && built.text !== undefined) || built.path.length === 0
            : built.path[0] === 'metadata' && built.path.length === 2 && built.text !== undefined;
        return isHead && ['apiVersion', 'kind', 'name', 'namespace', undefined].includes(built.key)
          ? []
          : mergeWriter(origin, built);
      });
    });
    return [...patches, ...(layer.origin ? fieldWriters(layer.origin, original, built) : [])];
  }
}

/** A resource or a strategic merge patch, which has the object's own shape. */
function mergeWriter(origin: TextOrigin, built: Built, at: Path = [], skipped = 0): Writer[] {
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
function operationWriters(origin: TextOrigin, built: Built): Writer[] {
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
    const isSameItem = pointer.every((step, at) => step === '-' || String(built.path[at] as string | number) === step);
    const [value, item] = [nodeAt(operation, 'value'), nodeAt(built.root, ...built.path.slice(0, pointer.length))];
    if (!value) return isSameItem ? [{ origin, path: [index, 'path'], agrees: false }] : [];
    const isOtherItem =
      typeof built.path[pointer.length - 1] === 'number' &&
      item &&
      follow(listOf(value), listOf(item, item), [0]).length === 0;
    return isOtherItem
      ? []
      : mergeWriter(origin, built, [index, 'value'], pointer.length)
          .filter((writer) => isSameItem || writer.agrees)
          .map((writer) => (pointer.length === built.path.length ? { ...writer, keyPath: [index, 'path'] } : writer));
  });
}

function listOf(...items: YamlNode[]): YamlNode {
  return { type: 'list', items, flow: false, open: false, conditional: false, span: { start: 0, end: 0 } };
}

/** The kustomization's own fields that show in the part. */
function fieldWriters(origin: TextOrigin, { kind }: Original, { path, key, text }: Built): Writer[] {
  if (text === undefined) return [];
  const { root } = origin;
  const where = (pattern: string, fits: (written: string, at: Path) => boolean): Path[] =>
    pathsOf(root, pattern).filter((at) => {
      const written = spellingOf(nodeAt(root, ...at));
      return written !== undefined && fits(written, at);
    });
  const isEqual = (written: string): boolean => written === text;
  const isInMap = /labels|selector|annotations/i.test(String(path.at(-2) as string | number));
  const pairs = [
    'commonLabels',
    'labels.*.pairs',
    'commonAnnotations',
    'generatorOptions.labels',
    'generatorOptions.annotations',
  ]
    .flatMap((pattern) => (isInMap && key ? pathsOf(root, pattern) : []))
    .map((map) => [...map, key ?? ''])
    .filter((at) => spellingOf(nodeAt(root, ...at)) === text);
  const whole = [
    ...(key === 'namespace' || (kind === 'Namespace' && key === 'name')
      ? ['namespace', 'targetNamespace'].flatMap((field) => where(field, isEqual))
      : []),
    ...pairs,
    ...(key === 'replicas' ? where('replicas.*.count', isEqual) : []),
  ];
  const parts = [
    // A prefix is to blame only for what no name may hold.
    ...['namePrefix', 'nameSuffix'].flatMap((field) =>
      where(field, (affix) => /name$/i.test(key ?? '') && text.includes(affix) && !NAME_PART.test(affix)),
    ),
    ...(key === 'image'
      ? ['newName', 'newTag', 'digest'].flatMap((field) => where(`images.*.${field}`, (part) => text.includes(part)))
      : []),
  ];
  const replaced = where('replacements.*.targets.*.fieldPaths.*', (fieldPath, at) => {
    const selected = stringAt(root, ...at.slice(0, -2), 'select', 'kind');
    return (selected ?? kind) === kind && key !== undefined && fieldPath.replace(/\]$/, '').endsWith(key);
  });
  return [
    ...whole.map((at): Writer => ({
      origin,
      path: at,
      agrees: true,
      pathIn: (other) =>
        other.length === path.length && other.every((step, index) => step === path[index]) ? at : undefined,
    })),
    ...parts.map((at) => ({ origin, path: at, agrees: true })),
    ...replaced.map((at) => ({ origin, path: at, agrees: false })),
  ];
}

/** The entry of a ConfigMap's or a Secret's generator that shows in the part. */
function generatorWriters({ origin, generator = [] }: Original, { path, key = '' }: Built): Writer[] {
  const entry = nodeAt(origin.root, ...generator);
  const [top, second] = path;
  const hasKey = (at: Path): boolean => {
    const [name = ''] = stringAt(entry, ...at)?.split('=') ?? [];
    return name === key || name.endsWith(`/${key}`);
  };
  const sources = [...pathsOf(entry, 'literals.*'), ...pathsOf(entry, 'files.*')].filter(hasKey);
  const inMetadata: Path = second === 'labels' || second === 'annotations' ? ['options', second, key] : [key];
  const found = top === 'data' || top === 'binaryData' ? (sources[0] ?? pathsOf(entry, 'envs.*')[0]) : inMetadata;
  return found && nodeAt(entry, ...found) ? [{ origin, path: [...generator, ...found], agrees: true }] : [];
}

/** kustomize reads YAML 1.2, where kubectl reads 1.1. */
function dialectNote(written: YamlNode | undefined, built: YamlNode): string | undefined {
  if (written?.type !== 'scalar' || written.style !== 'plain' || stringAt(built) === undefined) return undefined;
  if (typeof written.value === 'boolean' && !/^(true|false)$/i.test(written.spelling ?? '')) {
    return `To kustomize, ${written.spelling ?? ''} is a string: write ${String(written.value)}.`;
  }
  const isDate = /^\d{4}-\d\d?-\d\d?$/.test(String(written.value)) && stringAt(built) !== written.value;
  return isDate ? 'kustomize prints a date as a timestamp, unless it is in quotes.' : undefined;
}
