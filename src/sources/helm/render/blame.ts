// Which value stops a chart from rendering, found by trying others.
import { writtenValueOf } from '../../../yaml/value';
import { type OutputDocument, splitOutput } from '../../render/output';
import type { RendererOutput } from '../../render/renderer';
import { templateAt } from '../chart/chart';
import { valueReadsIn } from '../chart/value-reads';
import { isEmptyDefault, type Setting, settingsIn, withValueAt } from '../chart/values';
import { isFragment } from '../charts';
import type { Helm } from './helm';

/** Each costs a rendering. */
const MAX_EMPTY_DEFAULTS = 6;

/**
 * If the chart renders on its defaults, the value that stops it: the overrides are added one value after another, and a
 * binary search finds the first with which Helm complains as it does with them all.
 */
export async function overrideToBlame(
  helm: Helm,
  refusal: RendererOutput,
  signal: AbortSignal,
): Promise<Setting | undefined> {
  const leaves = helm.fileLayers.flatMap(settingsIn).filter(isLeaf);
  const renderFirst = (count: number): Promise<RendererOutput> => {
    const add = (json: unknown, { path, node }: Setting): unknown => withValueAt(json, path, writtenValueOf(node));
    return helm.probe([leaves.slice(0, count).reduce(add, {})], signal);
  };
  if (leaves.length === 0 || !(await renderFirst(0)).ok) return undefined;
  let [good, bad] = [0, leaves.length];
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (errorOf(await renderFirst(middle)) === errorOf(refusal)) bad = middle;
    else good = middle;
  }
  return leaves[bad - 1];
}

/**
 * The default that is left empty for the installer to give, where that alone spoils what a template prints: with a word
 * in its place, the chart renders, and by the same branches. `printed` is the template's spoilt output.
 */
export async function emptyDefaultToBlame(
  helm: Helm,
  printed: readonly OutputDocument[],
  signal: AbortSignal,
): Promise<Setting | undefined> {
  const label = printed[0]?.template;
  const template = templateAt(helm.files, label ?? '');
  if (!template) return undefined;
  const { chart, file } = template;
  const reads = [file, ...chart.templates.filter(({ uri }) => isFragment(uri))]
    .flatMap(({ text }) => valueReadsIn(text))
    .filter(({ isCondition }) => !isCondition);
  const empty = new Set(
    reads.flatMap(({ path }) => helm.values.settingAt([...chart.mount, ...path]) ?? []).filter(isEmptyDefault),
  );
  const linesIn = (documents: readonly OutputDocument[]): number =>
    documents.flatMap(({ template: own, text }) => (own === label ? (text.match(/^[ \t]*[^\s#]/gm) ?? []) : [])).length;
  const overrides = helm.fileLayers.map(({ root }) => writtenValueOf(root));
  for (const setting of [...empty].slice(0, MAX_EMPTY_DEFAULTS)) {
    const { ok, stdout } = await helm.probe([...overrides, withValueAt({}, setting.path, 'given')], signal);
    if (ok && linesIn(splitOutput(stdout)) === linesIn(printed)) return setting;
  }
  return undefined;
}

/** A list is one value, since Helm replaces it whole. */
function isLeaf({ node, path }: Setting): boolean {
  return (node.type !== 'map' || node.entries.length === 0) && path.every((step) => typeof step === 'string');
}

function errorOf({ stderr }: RendererOutput): string | undefined {
  return /^Error: .*/m.exec(stderr)?.[0];
}
