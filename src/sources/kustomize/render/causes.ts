// Which line set a part of a built object? Of the base, the patches and the kustomizations' own fields, it is the last
// that writes what the build shows there.
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../../../model/object';
import type { Part } from '../../../model/origin';
import { nameOfKey, nodeAt, nodesAlong, type Path, stringAt, type YamlNode } from '../../../yaml/tree';
import { spellingOf, withNodeAt } from '../../../yaml/value';
import { type Cause, editThrough } from '../../render/cause';
import { fieldWriters, generatorWriters } from './field-writers';
import { follow, pathOfField } from './follow';
import { type Layer, type Overlay, reaches } from './overlay';
import { type Built, mergeWriter, operationWriters, type Writer } from './patch-writers';
import { type Original, originalsIn, originalsOf, selects } from './written-objects';

/** In a patch, these only say what it is for. */
const IDENTITY = [[], ['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'namespace']];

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
    const writers = this.writersOf(originals, built);
    // A map is written where it first appears. A scalar, and a list that a patch replaces whole, where it last does.
    const isMerged = node.type === 'map' && on !== 'key';
    const writer = isMerged
      ? writers[0]
      : (writers.findLast(({ agrees }) => agrees) ?? (node.type === 'map' ? writers[0] : writers.at(-1)));
    if (!writer) {
      const within = first.generator ?? follow(first.origin.root, root, path);
      return { location: first.origin.locate(within) };
    }
    const copied = writer.source && on !== 'key' ? this.copiedFrom(writer.source, built) : undefined;
    // The source may need the value as it is, so there is no fix.
    if (copied) return { location: copied.origin.locate(copied.path), note: 'A replacement copies it from here.' };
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

  private writersOf(originals: readonly Original[], built: Built): Writer[] {
    const [first] = originals;
    if (!first) return [];
    return [
      ...originals.flatMap((original) =>
        original.generator ? generatorWriters(original, built) : mergeWriter(original.origin, built),
      ),
      ...this.overlay.layers
        .filter((layer) => reaches(layer, first.layer))
        .flatMap((layer) => this.writersIn(layer, first, built)),
    ];
  }

  /** What writes the value in the source of a replacement. Undefined if none is seen to write that very value. */
  private copiedFrom(source: YamlNode, { node, text = '' }: Built): Writer | undefined {
    const originals = this.originals.filter((original) => selects(source, source, original));
    const [first] = originals;
    if (!first) return undefined;
    const path = pathOfField(first.origin.root, stringAt(source, 'fieldPath') ?? 'metadata.name');
    const root = withNodeAt(first.origin.root, path, node);
    const key = path.findLast((step) => typeof step === 'string');
    const writers = this.writersOf(originals, { root, path, node, text, key });
    // A generator's entry is known by its key alone, and may only name the file that has the value.
    const shows = ({ origin, path: at }: Writer): boolean =>
      spellingOf(nodeAt(origin.root, ...at))?.endsWith(text) === true;
    return writers.findLast((writer) => writer.agrees && shows(writer));
  }

  private writersIn(layer: Layer, original: Original, built: Built): Writer[] {
    const patches = layer.patches.flatMap((patch) => {
      const target = nodeAt(layer.root, ...patch.path, 'target');
      const meant = this.overlay.originsOf(layer, patch).filter(({ root }) => selects(target, root, original));
      return meant.flatMap((origin) => {
        if (origin.root.type === 'list') return operationWriters(origin, built);
        return IDENTITY.some((path) => isDeepStrictEqual(path, built.path)) ? [] : mergeWriter(origin, built);
      });
    });
    return [...patches, ...(layer.origin ? fieldWriters(layer.origin, original, built) : [])];
  }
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
