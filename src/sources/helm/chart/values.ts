import type { Location, Part } from '../../../model/origin';
import { parseYaml } from '../../../yaml/parse/parse';
import { entryOf, isAbsent, nodeAt, stringAt, type YamlNode } from '../../../yaml/tree';
import { nodeOf } from '../../../yaml/value';
import type { TextOrigin } from '../../plain/text-origin';
import type { Inline, ValuesSource } from '../../render/rendering';
import { originAt, originWithin, type SourceText } from '../../render/source-texts';
import type { ChartFiles } from './chart';

/** Keys and list indexes, from the top of `.Values`. */
export type ValuePath = readonly (string | number)[];

/** One file's, or one flag's, share of a release's values. */
export interface ValuesLayer {
  readonly root: YamlNode;
  /** Where the root stands among the top chart's values. */
  readonly mount: readonly string[];
  /** Absent for a chart's defaults. */
  readonly source?: ValuesSource;
  /** Absent for a flag, and in an archive. */
  readonly origin?: TextOrigin;
  /** Where a manifest writes it, for a layer that has no origin. */
  readonly location?: Location;
}

/** A value, in the layer that sets it. */
export interface Setting {
  readonly layer: ValuesLayer;
  readonly path: ValuePath;
  readonly node: YamlNode;
}

/** The values of a release, and which file supplies each. */
export class Values {
  /** The last wins. */
  readonly overrides: readonly ValuesLayer[];
  private knownDefaults: readonly ValuesLayer[] | undefined;
  private emptyPlaces: ReadonlySet<string> | undefined;
  private knownSettings: readonly Setting[] | undefined;

  constructor(
    private readonly files: ChartFiles,
    sources: readonly ValuesSource[],
    texts: ReadonlyMap<string, SourceText>,
  ) {
    const originOf = ({ uri, document }: Inline): TextOrigin | undefined => originAt(texts.get(uri), document);
    this.overrides = sources.flatMap((source): ValuesLayer[] => {
      if ('flag' in source) {
        const location = source.writtenAt && originOf(source.writtenAt)?.locate(source.writtenAt.path);
        return [{ root: nodeOf(assigned(source.assignment, source.flag)), mount: [], source, location }];
      }
      if ('file' in source) return layersOf(texts.get(source.file), []).map((layer) => ({ ...layer, source }));
      const manifest = originOf(source.inline);
      const origin = manifest && originWithin(manifest, source.inline.path);
      // Values in a quoted string have no place of their own in the file.
      const root =
        origin?.root ?? parseYaml(stringAt(manifest?.root, ...source.inline.path) ?? '').documents[0]?.document.root;
      return root ? [{ root, mount: [], source, origin, location: manifest?.locate(source.inline.path) }] : [];
    });
  }

  /** A parent's values win over its subchart's. */
  get defaults(): readonly ValuesLayer[] {
    return (this.knownDefaults ??= this.files.charts
      .toReversed()
      .flatMap(({ defaults, mount }) => layersOf(defaults, mount)));
  }

  /**
   * Every value that a template can see. A map that several layers add to is there once for each, the topmost first.
   */
  get settings(): readonly Setting[] {
    const layers = [...this.defaults, ...this.overrides];
    return (this.knownSettings ??= layers.toReversed().flatMap((layer) => {
      const above = layers.slice(layers.indexOf(layer) + 1);
      return settingsIn(layer).filter((setting) => !above.some((other) => replaces(other, setting)));
    }));
  }

  settingAt(path: ValuePath): Setting | undefined {
    return this.settings.find((setting) => setting.path.length === path.length && startsWith(setting.path, path));
  }

  /** The value at the path or, if there is none, the nearest above it. */
  nearestTo(path: ValuePath): Setting | undefined {
    return path.length === 0 ? undefined : (this.settingAt(path) ?? this.nearestTo(path.slice(0, -1)));
  }

  hasEmptyDefaultAt(location: Location): boolean {
    const placeOf = ({ uri, range }: Location): string => `${uri}:${range.start.line}:${range.start.character}`;
    this.emptyPlaces ??= new Set(
      this.settings
        .filter(isEmptyDefault)
        .flatMap((setting) => [locateSetting(setting), locateSetting(setting, 'key')].flatMap((one) => one ?? []))
        .map(placeOf),
    );
    return this.emptyPlaces.has(placeOf(location));
  }

  /** The keys that the defaults have in the map that holds this path. */
  defaultKeysBeside(path: ValuePath): string[] {
    return this.defaults.flatMap(({ root, mount }) => {
      const map = startsWith(path, mount) ? nodeAt(root, ...path.slice(mount.length, -1)) : undefined;
      return map?.type === 'map' ? map.entries.map(({ key }) => key) : [];
    });
  }
}

/** Every value of the layer, each before those within it. */
export function settingsIn(layer: ValuesLayer): Setting[] {
  const found: Setting[] = [];
  const visit = (node: YamlNode, path: ValuePath): void => {
    if (node !== layer.root) found.push({ layer, path, node });
    if (node.type === 'map') for (const { key, value } of node.entries) visit(value, [...path, key]);
    if (node.type === 'list') for (const [index, item] of node.items.entries()) visit(item, [...path, index]);
  };
  visit(layer.root, layer.mount);
  return found;
}

export function isEmptyDefault({ layer, node }: Setting): boolean {
  return !layer.source && (isAbsent(node) || stringAt(node) === '');
}

export function locateSetting({ layer, path }: Setting, on?: Part): Location | undefined {
  return layer.origin?.locate(path.slice(layer.mount.length), on) ?? layer.location;
}

export function startsWith(path: ValuePath, prefix: ValuePath): boolean {
  return prefix.every((step, index) => path[index] === step);
}

/** As `--set` and the docs of charts spell it: `ingress.hosts[0].name`. */
export function describeValuePath(path: ValuePath): string {
  return path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index > 0 ? '.' : ''}${step}`))
    .join('');
}

/** The JSON with another value at the path, or without the key for `undefined`. Maps on the way are made as needed. */
export function withValueAt(json: unknown, [step, ...rest]: ValuePath, value: unknown): unknown {
  if (step === undefined) return value;
  if (typeof step === 'number') {
    const items: unknown[] = Array.isArray(json) ? [...(json as unknown[])] : [];
    items[step] = withValueAt(items[step], rest, value);
    return items;
  }
  const map = new Map<string, unknown>(
    typeof json === 'object' && !Array.isArray(json) ? Object.entries(json ?? {}) : [],
  );
  const inner = withValueAt(map.get(step), rest, value);
  if (inner === undefined) map.delete(step);
  else map.set(step, inner);
  return Object.fromEntries(map);
}

function layersOf(file: SourceText | undefined, mount: readonly string[]): ValuesLayer[] {
  return (file?.origins ?? []).map((origin) => ({
    root: origin.root,
    mount,
    origin: file?.from === 'packaged' ? undefined : origin,
  }));
}

/** Helm merges maps, and replaces all else whole. */
function replaces({ root, mount }: ValuesLayer, { path, node }: Setting): boolean {
  if (!startsWith(path, mount)) return false;
  let above: YamlNode | undefined = root;
  for (const step of path.slice(mount.length)) {
    if (above.type !== 'map') return above !== root;
    above = typeof step === 'string' ? entryOf(above, step)?.value : nodeAt(above, step);
    if (!above) return false;
  }
  return above.type !== 'map' || node.type !== 'map';
}

/** What `--set a.b=1,c[0]=x` sets. Helm gets the text as it is: this only tells which values come from the flag. */
function assigned(assignment: string, flag: string): unknown {
  const parts = assignment.matchAll(/((?:\\.|[^=,\\])+)=(\{[^}]*\}|(?:\\.|[^,\\])*)/g);
  const unescaped = (text: string): string => text.replace(/\\(.)/g, '$1');
  let json: unknown = {};
  for (const [, name = '', text = ''] of parts) {
    const steps = [...name.matchAll(/\[(\d{1,3})\]|((?:\\.|[^.[\\])+)/g)];
    const path = steps.map(([, index, key = '']) => (index === undefined ? unescaped(key) : Number(index)));
    const isTyped = flag === '--set' && /^(true|false|null|0|-?[1-9]\d*)$/.test(text);
    const value: unknown = isTyped ? JSON.parse(text) : unescaped(text);
    json = withValueAt(json, path, text.startsWith('{') ? text.slice(1, -1).split(',') : value);
  }
  return json;
}
