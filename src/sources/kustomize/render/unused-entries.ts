import { closestSpelling } from '../../../diagnostics/text/spelling';
import { itemsOf, nodeAt, type Path, stringAt, type YamlNode } from '../../../yaml/tree';
import { spellingOf, writtenValueOf } from '../../../yaml/value';
import type { SourceProblem } from '../../render/rendering';
import { thoseThatPass } from '../../render/trials';
import type { Patch } from '../kustomization';
import { pathsOf } from '../references';
import { follow } from './follow';
import { runKustomize } from './kustomize';
import { type Layer, type Overlay, reaches } from './overlay';
import { type Original, selects } from './written-objects';

/** An entry of a kustomization that seems to change nothing. */
interface Suspect {
  readonly layer: Layer;
  /** A list's key, and the entry's index. */
  readonly entry: Path;
  /** What to underline. */
  readonly path: Path;
  readonly message: string;
  /** What that is likely a slip for. */
  readonly meant?: string;
}

/** The patches and images that change nothing. The files name the suspects, and a build without them confirms it. */
export async function unusedEntries(
  build: { readonly folder: string; readonly overlay: Overlay; readonly output: string },
  originals: () => readonly Original[],
  signal: AbortSignal,
): Promise<SourceProblem[]> {
  const { folder, overlay, output } = build;
  // A base that is included twice has an effect if either copy has.
  const layers = overlay.layers.filter(
    (layer) => layer.file && overlay.layers.findLast(({ file }) => file === layer.file) === layer,
  );
  const suspects = layers.flatMap((layer) => [
    ...layer.patches.flatMap((patch) => patchSuspect(overlay, layer, patch, originals()) ?? []),
    ...imageSuspects(overlay, layer),
  ]);
  const isSameWithout = async (some: readonly Suspect[]): Promise<boolean> => {
    const texts = some.map(({ layer }) => [layer.file?.uri ?? '', textWithout(layer, some)] as const);
    const { ok, stdout } = await runKustomize(folder, overlay, signal, new Map(texts));
    return ok && stdout === output;
  };
  return (await thoseThatPass(suspects, isSameWithout)).flatMap(
    ({ layer: { origin }, entry, path, message, meant }): SourceProblem | [] => {
      const edits = meant === undefined ? undefined : origin?.edit([{ op: 'set', path, value: meant }]);
      return origin
        ? {
            code: 'patch-unused',
            severity: 'warning',
            message: meant ? `${message} Did you mean "${meant}"?` : message,
            location: origin.locate(path),
            subject: [entry[0], message],
            fixes: edits && [{ title: `Change to ${meant ?? ''}`, edits }],
          }
        : [];
    },
  );
}

function patchSuspect(
  overlay: Overlay,
  layer: Layer,
  patch: Patch,
  originals: readonly Original[],
): Suspect | undefined {
  const entry = patch.path;
  const target = nodeAt(layer.root, ...entry, 'target');
  const within = originals.filter((original) => reaches(layer, original.layer));
  const documents = overlay.originsOf(layer, patch).map(({ root }) => root);
  const pairs = documents.flatMap((root) =>
    within
      .filter((original) => selects(target, root, original) && fitsTarget(target, original))
      .map((original) => ({ root, original })),
  );
  if (target && pairs.length === 0) {
    const kinds = within.map(({ kind }) => kind);
    const kind = stringAt(target, 'kind');
    const key = kind && !kinds.includes(kind) ? 'kind' : 'name';
    const known =
      key === 'kind' ? kinds : within.filter((one) => (kind ?? one.kind) === one.kind).flatMap(({ names }) => names);
    const written = stringAt(target, key);
    const isUnknown = written !== undefined && !known.includes(written);
    const message = 'This patch changes nothing: no object fits its target.';
    const path = [...entry, 'target', ...(isUnknown ? [key] : [])];
    return { layer, entry, path, message, meant: isUnknown ? closestSpelling(written, known) : undefined };
  }
  const isRepeat = ({ root, original }: (typeof pairs)[number]): boolean =>
    root.type === 'map' &&
    root.entries.every(
      ({ key, value }) => ['apiVersion', 'kind'].includes(key) || repeats(value, [key], root, original.origin.root),
    );
  const message = 'This patch changes nothing: the object already has all that it sets.';
  return pairs.length > 0 && pairs.every(isRepeat) ? { layer, entry, path: entry, message } : undefined;
}

/** The rest of a target, as far as the written object shows it. */
function fitsTarget(target: YamlNode | undefined, { origin: { root }, layer, generator }: Original): boolean {
  if (!target || generator) return true;
  const [version, group = ''] = (stringAt(root, 'apiVersion') ?? '').split('/').reverse();
  const pairsIn = (field: string): string[] => {
    const map = nodeAt(root, 'metadata', field);
    return map?.type === 'map'
      ? map.entries.flatMap(({ key, value }) => [key, `${key}=${spellingOf(value) ?? ''}`])
      : [];
  };
  const has = (key: string, values: readonly (string | undefined)[]): boolean =>
    (stringAt(target, key)?.split(',') ?? []).every((wanted) => !wanted || values.includes(wanted.trim()));
  return (
    has('group', [group]) &&
    has('version', [version]) &&
    has('namespace', [stringAt(root, 'metadata', 'namespace') ?? 'default', layer.namespace]) &&
    has('labelSelector', pairsIn('labels')) &&
    has('annotationSelector', pairsIn('annotations'))
  );
}

/** Whether the written object already has all that the patch writes at and below this path. */
function repeats(node: YamlNode, path: Path, patch: YamlNode, written: YamlNode): boolean {
  if (node.type === 'map')
    return node.entries.every(({ key, value }) => repeats(value, [...path, key], patch, written));
  if (node.type === 'list') return node.items.every((item, index) => repeats(item, [...path, index], patch, written));
  const found = follow(written, patch, path);
  return (
    (path[0] === 'metadata' && path[1] === 'name') ||
    (found.length === path.length && spellingOf(nodeAt(written, ...found)) === spellingOf(node))
  );
}

function imageSuspects(overlay: Overlay, layer: Layer): Suspect[] {
  const entries = pathsOf(layer.root, 'images.*');
  if (entries.length === 0) return [];
  const earlier = overlay.layers.filter((other) => other !== layer && reaches(layer, other));
  const texts = [...overlay.sources.values()].map(({ text }) => text);
  const images = new Set([
    ...texts.flatMap((text) =>
      Array.from(text.matchAll(/\bimage"?: *["']?([^\s"',}]+)/g), ([, image = '']) =>
        image.replace(/(:[^/@]*)?(@.*)?$/, ''),
      ),
    ),
    ...earlier.flatMap(({ root }) =>
      itemsOf(nodeAt(root, 'images')).flatMap((image) => stringAt(image, 'newName') ?? []),
    ),
  ]);
  return entries.flatMap((entry) => {
    const name = stringAt(layer.root, ...entry, 'name');
    if (name === undefined || images.has(name)) return [];
    const message = `This entry changes nothing: no container has the image ${name}.`;
    return { layer, entry, path: [...entry, 'name'], message, meant: closestSpelling(name, images) };
  });
}

function textWithout(layer: Layer, suspects: readonly Suspect[]): string {
  const isKept = (key: string, index: number): boolean =>
    !suspects.some(({ layer: own, entry }) => own === layer && entry[0] === key && entry[1] === index);
  const fields = Object.entries(writtenValueOf(layer.root) ?? {}).map(([key, value]: [string, unknown]) => [
    key,
    Array.isArray(value) ? value.filter((_, index) => isKept(key, index)) : value,
  ]);
  return JSON.stringify(Object.fromEntries(fields));
}
