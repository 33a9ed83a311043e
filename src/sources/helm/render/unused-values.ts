import { closestSpelling } from '../../../diagnostics/text/spelling';
import { entryOf, itemsOf, nodeAt, stringAt } from '../../../yaml/tree';
import { writtenValueOf } from '../../../yaml/value';
import type { SourceProblem } from '../../render/rendering';
import type { SourceTexts } from '../../render/source-texts';
import { thoseThatPass } from '../../render/trials';
import type { Chart } from '../chart/chart';
import { valueReadsIn } from '../chart/value-reads';
import {
  describeValuePath,
  locateSetting,
  type Setting,
  settingsIn,
  startsWith,
  type ValuePath,
  withValueAt,
} from '../chart/values';
import type { Helm } from './helm';
import { dependencyLocation } from './template-cause';

/** What `sha1sum` and `sha256sum` print. */
const CHECKSUM = /\b[\da-f]{40}(?:[\da-f]{24})?\b/g;

/** Files of a chart that no template runs through `tpl`. */
const NEVER_TEMPLATE = /\/(crds|ci|tests)\/|\.(tgz|md|png|svg|lock)$|\/values[^/]*$/;

interface Read {
  readonly path: ValuePath;
  readonly isCondition: boolean;
}

/**
 * The keys of the overrides that no template reads. The templates' text names the suspects, and a rendering without
 * them confirms it. `output` is undefined where the chart did not render, and then only the text speaks.
 */
export async function unusedValues(
  helm: Helm,
  output: string | undefined,
  { texts, signal }: { readonly texts: SourceTexts; readonly signal: AbortSignal },
): Promise<SourceProblem[]> {
  const layers = helm.fileLayers;
  const { charts, hasUnreadArchive, top } = helm.files;
  if ((helm.values.overrides.length === 0 && charts.length === 1) || hasUnreadArchive) return [];
  const others = helm.files.uris.filter(
    (uri) => !helm.sources.has(uri) && !NEVER_TEMPLATE.test(uri.slice(helm.release.folder.length)),
  );
  const usage = new Usage(
    helm,
    (await Promise.all(others.map((uri) => texts.read(uri)))).map((file) => file?.text ?? ''),
  );

  const suspects: Setting[] = [];
  const anchored: Setting[] = [];
  for (const setting of layers.flatMap(settingsIn)) {
    const isWithin = ({ layer, path }: Setting): boolean => layer === setting.layer && startsWith(setting.path, path);
    if (suspects.some(isWithin) || anchored.some(isWithin) || setting.path.some((step) => typeof step === 'number'))
      continue;
    if (holdsAnchor(setting) && usage.of(setting.path) !== 'read') {
      anchored.push(setting);
      continue;
    }
    const verdict = usage.of(setting.path);
    if (verdict === 'unread' || (verdict === 'likely unread' && output !== undefined)) suspects.push(setting);
  }

  const without = async (some: readonly Setting[]): Promise<string | undefined> => {
    const overrides = layers.map((layer) =>
      some
        .filter((one) => one.layer === layer)
        .reduce((json, { path }) => withValueAt(json, path, undefined), writtenValueOf(layer.root)),
    );
    const { ok, stdout } = await helm.probe(overrides, signal);
    return ok ? stdout : undefined;
  };
  const isSameWithout = async (some: readonly Setting[]): Promise<boolean> => {
    // Any key changes a checksum of all the values. One may be there for just that, but not one that is misspelt.
    const areSlips = some.every(({ path }) => usage.isSlip(path));
    const shown = (text: string | undefined): string | undefined => (areSlips ? text?.replace(CHECKSUM, '') : text);
    const changed = differingLines(shown(output), shown(await without(some)));
    if (!changed?.length) return changed !== undefined;
    // Random passwords and certificates differ between any two runs.
    const noise = differingLines(output, await without([]));
    return changed.every((line) => noise?.includes(line));
  };
  const unused = output === undefined ? suspects : await thoseThatPass(suspects, isSameWithout);

  const all = [...unused, ...unreadFixedValues(helm, usage)];
  // Findings in one place are merged, so of the flags, which have no place of their own, only the first is told.
  return all.flatMap((setting): SourceProblem | [] => {
    const isFlag = setting.layer.source !== undefined && 'flag' in setting.layer.source;
    const location = locateSetting(setting, 'key') ?? (isFlag ? dependencyLocation(helm.files, top) : undefined);
    const { advice, fixes } = renameSetting(setting, usage.keysBeside(setting.path)) ?? {};
    const message = `No template reads ${describeValuePath(setting.path)}${isFlag && !setting.layer.location ? ' from --set' : ''}, so it has no effect.${advice ? ` ${advice}` : ''}`;
    return location
      ? { code: 'value-unused', severity: 'warning', message, location, subject: setting.path, fixes }
      : [];
  });
}

/**
 * A rendering cannot leave out a flag, or what a chart's own values.yaml gives its subcharts. So only the text speaks,
 * and only where no template has the key even as a word.
 */
function unreadFixedValues({ values, files }: Helm, usage: Usage): Setting[] {
  const aliases = files.charts.flatMap(({ mount }) => mount.slice(0, 1));
  const isForSubchart = ({ path: [first], node, path }: Setting): boolean =>
    aliases.includes(String(first)) ||
    (path.length === 1 && node.type === 'map' && closestSpelling(String(first), aliases) !== undefined);
  const unread = [
    ...values.overrides.filter(({ source }) => source && 'flag' in source).flatMap(settingsIn),
    ...values.defaults
      .filter(({ mount }) => mount.length === 0)
      .flatMap(settingsIn)
      .filter(isForSubchart),
  ].filter(({ path }) => path.every((step) => typeof step === 'string') && usage.isNeverNamed(path));
  const isWithin = (inner: Setting, { layer, path }: Setting): boolean =>
    layer === inner.layer && path.length < inner.path.length && startsWith(inner.path, path);
  return unread.filter(
    (setting) => !holdsAnchor(setting) && !isBorrowed(setting) && !unread.some((other) => isWithin(setting, other)),
  );
}

/** The key that a value's own is likely a slip for, with the fix. */
export function renameSetting(
  { layer: { origin, root, mount }, path }: Setting,
  keys: readonly string[],
): { advice: string; fixes: SourceProblem['fixes'] } | undefined {
  const key = closestSpelling(String(path.at(-1)), keys);
  if (!key) return undefined;
  const own = path.slice(mount.length);
  const edits = nodeAt(root, ...own.slice(0, -1), key) ? undefined : origin?.edit([{ op: 'rename', path: own, key }]);
  return { advice: `Did you mean "${key}"?`, fixes: edits && [{ title: `Rename to ${key}`, edits }] };
}

/** What the text of a chart and its subcharts says about which values are read. */
class Usage {
  private readonly reads: readonly Read[];
  /** Every word of the templates and every string of the values: a key can be reached by any of them. */
  private readonly words: ReadonlySet<string>;

  constructor(
    private readonly helm: Helm,
    otherFiles: readonly string[],
  ) {
    const { charts } = helm.files;
    const strings = helm.values.settings.flatMap(({ node }) =>
      node.type === 'unknown' ? node.source : (stringAt(node) ?? []),
    );
    // These run through `tpl`, as does a library's template, in the scope of whichever chart uses them.
    const shared = [...otherFiles, ...strings, ...charts.flatMap((chart) => (chart.isLibrary ? textsOf(chart) : []))];
    const sharedReads = shared.flatMap(valueReadsIn);
    this.reads = charts.flatMap((chart) =>
      [...textsOf(chart).flatMap(valueReadsIn), ...sharedReads, ...readsOfHelm(chart)].flatMap(
        ({ path, isCondition }) => {
          // A chart sees the globals of all the charts above it.
          const scopes =
            path[0] === 'global'
              ? Array.from({ length: chart.mount.length + 1 }, (_, at) => chart.mount.slice(0, at))
              : [chart.mount];
          return scopes.map((scope) => ({ path: [...scope, ...path], isCondition }));
        },
      ),
    );
    const code = [...charts.flatMap(textsOf), ...otherFiles].join('\n');
    this.words = new Set([...Array.from(code.matchAll(/[."]([\w-]+)/g), ([, word = '']) => word), ...strings]);
  }

  of(path: ValuePath): 'read' | 'unread' | 'likely unread' {
    if (this.reads.some((read) => startsWith(read.path, path))) return 'read';
    if (this.helm.files.charts.some(({ mount }) => startsWith(mount, path))) return 'read';
    const takesWhole = ({ path: above, isCondition }: Read): boolean => !isCondition && startsWith(path, above);
    if (!this.reads.some(takesWhole)) return 'unread';
    // A map above it is passed on whole, perhaps to be printed as it is, and perhaps only with other values.
    const key = String(path.at(-1));
    const isDefault = this.helm.values.defaults.some(
      ({ root, mount }) => startsWith(path, mount) && nodeAt(root, ...path.slice(mount.length)),
    );
    if (isDefault || this.words.has(key)) return 'read';
    return path.length === 1 || this.isSlip(path) ? 'likely unread' : 'read';
  }

  isNeverNamed(path: ValuePath): boolean {
    // A parent can reach a subchart's values through `.Subcharts`.
    return !this.words.has(String(path.at(-1))) && !this.words.has('Subcharts') && this.of(path) === 'unread';
  }

  /** The key is close to one that the templates name. */
  isSlip(path: ValuePath): boolean {
    const near = closestSpelling(String(path.at(-1)), this.keysBeside(path));
    return near !== undefined && this.words.has(near);
  }

  /** The other keys that the chart knows in the map that holds this path. */
  keysBeside(path: ValuePath): string[] {
    const above = path.slice(0, -1);
    const known = [...this.reads, ...this.helm.values.defaults.flatMap(settingsIn)].map((one) => one.path);
    const mounts = this.helm.files.charts.map(({ mount }) => mount);
    return [
      ...new Set(
        [...known, ...mounts].flatMap((other) => (startsWith(other, above) ? (other[above.length] ?? []) : [])),
      ),
    ]
      .map(String)
      .filter((key) => key !== path.at(-1));
  }
}

function textsOf({ templates }: Chart): string[] {
  return templates.map(({ text }) => text);
}

/** The values that Helm itself reads, to switch subcharts on and to import from them. */
function readsOfHelm({ dependencies }: Chart): Read[] {
  const paths = dependencies.flatMap((dependency) => {
    const name = stringAt(dependency, 'alias') ?? stringAt(dependency, 'name') ?? '';
    return [
      ...(stringAt(dependency, 'condition')?.split(',') ?? []).map((condition) => condition.trim().split('.')),
      ...itemsOf(nodeAt(dependency, 'tags')).map((tag) => ['tags', stringAt(tag) ?? '']),
      ...itemsOf(nodeAt(dependency, 'import-values')).map((item) => [
        name,
        ...(stringAt(item, 'child') ?? 'exports').split('.'),
      ]),
    ];
  });
  return paths.map((path) => ({ path, isCondition: false }));
}

/** Such a key may be there only to be referred to. */
function holdsAnchor({ layer: { origin }, node, path }: Setting): boolean {
  const start = origin?.spanAt(path, 'key').end ?? 0;
  return /(^|[\s[{,])&[\w-]/.test(origin?.textOf({ start, end: node.span.end }) ?? '');
}

/** What an alias brings in is written for other places too, where it may be read. */
function isBorrowed({ layer: { root }, path }: Setting): boolean {
  return path.some((step, at) => {
    const map = nodeAt(root, ...path.slice(0, at));
    return map?.alias === true || entryOf(map, String(step))?.merged === true;
  });
}

/** The numbers of the lines that differ. Undefined if the two are not even of one length. */
function differingLines(a: string | undefined, b: string | undefined): number[] | undefined {
  const [before, after] = [a?.split('\n'), b?.split('\n')];
  if (!before || before.length !== after?.length) return undefined;
  return before.flatMap((line, index) => (line === after[index] ? [] : index));
}
