import { valueCursorAt } from '../../assist/values/value-cursor';
import type { Location } from '../../model/origin';
import { readersOf, settersOf, valueReadAt } from '../../sources/helm/assist/value-links';
import { readChartFiles } from '../../sources/helm/chart/chart';
import { Values } from '../../sources/helm/chart/values';
import type { SourceFile } from '../../sources/plain/documents';
import { uriOfValues } from '../../sources/render/rendering';
import type { Workspace } from '../../sources/workspace';
import type { EditedChart } from './edited-chart';
import { releasesOf, valuesTextAt } from './values-text';

/** From a value to the templates that read it, and from a template's `.Values.a.b` to the files that set it. */
export async function definitionsAt(
  workspace: Workspace,
  chart: EditedChart,
  source: SourceFile,
  offset: number,
): Promise<Location[]> {
  const values = await valuesTextAt(workspace, chart, source, offset);
  if (values) {
    const cursor = valueCursorAt(values.origin.root, offset - values.start);
    return cursor ? readersOf(values.files, [...values.mount, ...cursor.path]) : [];
  }

  const { texts } = workspace;
  const path = valueReadAt(source.text, offset);
  const releases = path ? await releasesOf(workspace, source.uri) : [];
  const files = releases[0] && (await readChartFiles(releases[0].folder, texts));
  if (!path || !files) return [];
  const sources = releases.flatMap((release) => release.values);
  const named = await Promise.all(sources.flatMap((one) => uriOfValues(one) ?? []).map((uri) => texts.read(uri)));
  const all = new Values(files, sources, new Map(named.flatMap((file) => (file ? [[file.uri, file] as const] : []))));
  return settersOf(files, [...all.defaults, ...all.overrides], { uri: source.uri, path });
}
