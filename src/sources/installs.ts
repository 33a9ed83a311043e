import { groupBy } from '../model/group-by';
import type { Install } from '../model/install';
import type { KubeObject } from '../model/object';
import { entryOf } from '../yaml/tree';
import type { Files } from './files/files';
import { readChart } from './helm/text/chart';
import { Charts } from './helm/charts';
import { withEvaluatedNames } from './helm/text/evaluated-names';
import { withIncludedRules } from './helm/text/included-rules';
import { Kustomizations } from './kustomize/text/kustomizations';
import type { WrittenObject } from './plain/objects';

interface Readers {
  readonly files: Files;
  readonly charts: Charts;
  readonly kustomizations: Kustomizations;
  /** Every file of the workspace. */
  readonly uris: readonly string[];
  /** The kinds that `objects` has. */
  readonly kinds: readonly string[];
}

/**
 * Sorts written objects into the charts and kustomizations that apply them. The rest are one install of plain files.
 */
export async function readInstalls(objects: readonly WrittenObject[], readers: Readers): Promise<Install[]> {
  const { files, charts, kustomizations, uris, kinds } = readers;
  // An encrypted document is never edited, and its names may be ciphertext.
  const readable = objects.filter(({ root }) => !entryOf(root, 'sops'));
  const uses = await Promise.all(readable.map(({ origin }) => charts.useOf(origin.placed.source.uri)));
  const chartOf = new Map(
    readable.map((object, at) => [object, uses[at]?.as === 'template' ? uses[at].chart : undefined]),
  );
  const byChart = groupBy(readable, (object) => [chartOf.get(object)]);

  const reading = [...byChart].flatMap(([folder, templates]) =>
    folder === undefined ? [] : readChart(files, folder, { uris, kinds, templates }),
  );
  // A file outside a chart may be a template too, for which there are no values.
  const asRead = (object: WrittenObject): KubeObject =>
    object.templated ? withIncludedRules(withEvaluatedNames(object, (expression) => expression)) : object;
  const inFiles = [...groupBy(byChart.get(undefined) ?? [], ({ origin }) => [origin.placed.source.uri])];
  const byFile = new Map(inFiles.map(([uri, inFile]) => [uri, inFile.map(asRead)]));
  const [ofCharts, { installs, listed }] = await Promise.all([Promise.all(reading), kustomizations.installsOf(byFile)]);
  const plain = [...byFile].flatMap(([uri, inFile]) => (listed.has(uri) ? [] : inFile));
  return [...ofCharts, ...installs, { objects: plain }];
}
