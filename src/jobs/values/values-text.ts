import { declaredRenderings } from '../../sources/gitops/declared-renderings';
import type { ChartFiles } from '../../sources/helm/chart/chart';
import { CHART_FILE, Charts } from '../../sources/helm/charts';
import type { TextOrigin } from '../../sources/plain/text-origin';
import {
  DEFAULT_NAMESPACE,
  DEFAULT_RELEASE,
  type HelmRelease,
  type Rendering,
  uriOfValues,
} from '../../sources/render/rendering';
import { originAt, originWithin, type SourceText, type SourceTexts } from '../../sources/render/source-texts';
import type { Workspace } from '../../sources/workspace';
import { briefly, LATE } from '../../model/briefly';
import type { EditedChart } from './edited-chart';

const IS_MANIFEST = /^apiVersion:/m;
const HOLDS_VALUES = /^kind: *["']?(HelmRelease|Application)\b/m;

/** Values as they are being edited: a document of a values file, or a part of a manifest. */
export interface ValuesText {
  readonly release: HelmRelease;
  readonly files: ChartFiles;
  /** The workspace's, with the text that was given for this file. */
  readonly texts: SourceTexts;
  readonly origin: TextOrigin;
  /** Where the root stands among the top chart's values. */
  readonly mount: readonly string[];
  /** The offset in the file from which the spans of the tree count. */
  readonly start: number;
}

/** Undefined where the offset is not in a chart's values. */
export async function valuesTextAt(
  workspace: Workspace,
  chart: EditedChart,
  { uri, text }: { readonly uri: string; readonly text: string },
  offset: number,
): Promise<ValuesText | undefined> {
  const texts = workspace.texts.with(uri, text);
  const file = await texts.read(uri);
  if (!file || !uri.startsWith('file:')) return undefined;
  const found = HOLDS_VALUES.test(text)
    ? await inlineAt(workspace, texts, file, offset)
    : await inFileAt(workspace, file, offset);
  const files = found && (await chart.read(found.release.folder, file));
  if (!found || !files) return undefined;
  // A file that lies in a subchart holds that subchart's values.
  const home = found.release.declaredIn
    ? undefined
    : files.charts.findLast(({ folder }) => uri.startsWith(`${folder}/`));
  const start = file.lines.offsetAt(found.origin.placed.start);
  return { ...found, files, texts, mount: home?.mount ?? [], start };
}

/** The releases of the chart that the file belongs to, or that name it, whether or not they may be rendered. */
export async function releasesOf(workspace: Workspace, uri: string): Promise<HelmRelease[]> {
  const watched = workspace.renderingsOf(uri);
  const found = watched?.length ? watched : await briefly(workspace.findRenderings(uri));
  const releases = found === LATE ? [] : found.filter((rendering) => rendering.renderer === 'helm');
  const folder = releases.length === 0 && (await new Charts(workspace.files).topChartOf(uri));
  if (!folder) return releases;
  const names = { release: DEFAULT_RELEASE, namespace: DEFAULT_NAMESPACE };
  return [{ renderer: 'helm', folder, values: [], certainty: 'guessed', ...names }];
}

type Found = Pick<ValuesText, 'release' | 'origin'>;

async function inFileAt(workspace: Workspace, file: SourceText, offset: number): Promise<Found | undefined> {
  const { uri, lines } = file;
  const use = workspace.useOf(uri) ?? (await workspace.readUse(uri));
  if (use.as !== 'input' && IS_MANIFEST.test(file.text)) return undefined;
  if (use.as === 'template' || uri.endsWith(`/${CHART_FILE}`) || uri.endsWith('.schema.json')) return undefined;
  const releases = await releasesOf(workspace, uri);
  const release =
    releases.find(({ values }) => values.some((source) => uriOfValues(source) === uri)) ??
    releases.find(({ values, declaredIn }) => values.length === 0 && !declaredIn);
  const origin = release && file.origins.findLast(({ placed }) => lines.offsetAt(placed.start) <= offset);
  return release && origin && { release, origin };
}

/** The file is read as it was given: in the workspace, a half-typed line may have spoilt it. */
async function inlineAt(
  workspace: Workspace,
  texts: SourceTexts,
  file: SourceText,
  offset: number,
): Promise<Found | undefined> {
  const among = (renderings: readonly Rendering[]): Found[] =>
    renderings.flatMap((release) => {
      if (release.renderer !== 'helm') return [];
      return release.values.flatMap((source) => {
        if (!('inline' in source) || source.inline.uri !== file.uri) return [];
        const manifest = originAt(file, source.inline.document);
        const origin = manifest && originWithin(manifest, source.inline.path);
        if (!origin) return [];
        const { start, end } = file.lines.spanOf(origin.placed.locationOf(origin.root.span).range);
        return start <= offset && offset <= end ? { release, origin } : [];
      });
    });
  const [own] = among(await declaredRenderings([file.uri], texts));
  if (own || !/\bvalues:/.test(file.text)) return own;
  // An overlay's patch of a HelmRelease names no chart. The release that it patches does.
  const others = await briefly(workspace.objects(['HelmRelease']));
  const uris = others === LATE ? [] : others.map(({ origin }) => origin.placed.source.uri);
  return among(await declaredRenderings([...new Set([file.uri, ...uris])], texts))[0];
}
