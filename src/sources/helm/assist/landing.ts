// Where does a value land? The chart is rendered with a marker in its place, which is then looked for in the output.
import { isAbsent, nodeAt, type YamlMap, type YamlNode } from '../../../yaml/tree';
import { spellingOf, valueOf, writtenValueOf } from '../../../yaml/value';
import { mapsIn } from '../../plain/objects';
import { splitOutput } from '../../render/output';
import { startsWith, type ValuePath, withValueAt } from '../chart/values';
import type { Helm } from '../render/helm';

/** A number is marked with a number, since a template may compute with it. This one is a valid port, too. */
const NUMBER = 47_099;
const WORD = `m${NUMBER}`;
/** By convention, these keys decide whether the values beside and below them are used at all. */
const SWITCHES = ['enabled', 'create'];

/** A place where the chart prints a value whole. */
export interface Landing {
  readonly object: YamlMap;
  readonly at: ValuePath;
}

/** A value in the file that is being edited. */
export interface WrittenValue {
  readonly root: YamlNode;
  /** Where the root stands among the top chart's values. */
  readonly mount: readonly string[];
  /** From the root. */
  readonly path: ValuePath;
}

/** Empty if the value is not printed whole, or if the chart cannot be rendered with a marker there. */
export async function findLandings(helm: Helm, written: WrittenValue, signal: AbortSignal): Promise<Landing[]> {
  const { root, mount } = written;
  const path = [...mount, ...written.path];
  const preset = helm.values.defaults
    .filter((layer) => startsWith(path, layer.mount))
    .map((layer) => nodeAt(layer.root, ...path.slice(layer.mount.length)))
    .findLast((node) => !isAbsent(node));
  // The default knows better: a first word under a list's key reads as a map.
  const model = preset ?? nodeAt(root, ...written.path);
  const isScalar = model?.type !== 'map' && model?.type !== 'list';

  // Helm replaces a list whole, so the rest of the list has to come along.
  const firstIndex = written.path.findIndex((step) => typeof step === 'number');
  const list = written.path.slice(0, firstIndex);
  const base = firstIndex < 0 ? {} : withValueAt({}, [...mount, ...list], writtenValueOf(nodeAt(root, ...list)));
  const markerPath = isScalar ? path : [...path, ...(model.type === 'list' ? [0] : []), WORD];
  const marked = switchesAbove(helm, path).reduce(
    (json, one) => withValueAt(json, one, true),
    withValueAt(base, markerPath, typeof valueOf(model) === 'number' ? NUMBER : WORD),
  );

  // The chart may need the release's values to render at all, or fail on just those that are half typed.
  const own = helm.fileLayers.map((layer) => writtenValueOf(layer.root));
  let answer = await helm.probe([...own, marked], signal);
  if (!answer.ok && own.length > 0) answer = await helm.probe([marked], signal);
  return splitOutput(answer.stdout)
    .filter(({ text }) => text.includes(String(NUMBER)))
    .flatMap(({ document }) => mapsIn(document?.root))
    .flatMap((object) =>
      pathsTo(object, isScalar ? isMarker : holdsMarker).flatMap((at) => {
        if (model?.type !== 'list') return { object, at };
        return typeof at.at(-1) === 'number' ? { object, at: at.slice(0, -1) } : [];
      }),
    );
}

/** Those that are off, in the maps along the path. */
function switchesAbove({ values }: Helm, path: ValuePath): ValuePath[] {
  return path
    .flatMap((_, index) => SWITCHES.map((key) => [...path.slice(0, index + 1), key]))
    .filter((one) => !startsWith(path, one))
    .filter((one) => one.every((step) => typeof step === 'string') && valueOf(values.settingAt(one)?.node) === false);
}

function isMarker(node: YamlNode): boolean {
  return [WORD, String(NUMBER)].includes(spellingOf(node) ?? '');
}

/** Where a template expects a string, Go prints a map as `map[key:value]`. */
function holdsMarker(node: YamlNode): boolean {
  return nodeAt(node, WORD) !== undefined || spellingOf(node) === `map[${WORD}:${WORD}]`;
}

function pathsTo(node: YamlNode, isWanted: (node: YamlNode) => boolean, path: ValuePath = []): ValuePath[] {
  if (isWanted(node)) return [path];
  if (node.type === 'map') return node.entries.flatMap(({ key, value }) => pathsTo(value, isWanted, [...path, key]));
  return node.type === 'list' ? node.items.flatMap((item, index) => pathsTo(item, isWanted, [...path, index])) : [];
}
