import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { parseTar } from 'nanotar';
import { itemsOf, nodeAt, stringAt, type YamlNode } from '../../../yaml/tree';
import { pathOf, uriOf } from '../../files/disk-files';
import { decode } from '../../files/text-file';
import { resolveIn } from '../../files/uris';
import { SourceText, type SourceTexts } from '../../render/source-texts';
import { CHART_FILE } from '../charts';

/** Helm's own limit on a chart's archive. */
const MAX_UNPACKED_BYTES = 100 * 2 ** 20;
const MAX_DEPTH = 12;
/** The files that say what a chart renders. A template may read any other with `.Files`. */
const SHAPING = /(^|\/)(Chart\.yaml|requirements\.yaml|values\.yaml|values\.schema\.json|templates\/.+)$/;

/** A chart or a subchart. One that is included under two aliases is two of these. */
export interface Chart {
  readonly folder: string;
  /** How Helm's output and complaints start the paths of its files: `shop/charts/redis`. */
  readonly label: string;
  /** The keys under which the top chart's values hold its own. */
  readonly mount: readonly string[];
  readonly description: SourceText;
  readonly dependencies: readonly YamlNode[];
  readonly isLibrary: boolean;
  readonly defaults?: SourceText;
  readonly schema?: SourceText;
  readonly templates: readonly SourceText[];
}

/** A chart's folder, as Helm loads it. */
export interface ChartFiles {
  readonly top: Chart;
  /** The top chart and all below it, each before its own subcharts. */
  readonly charts: readonly Chart[];
  /** Every file on disk, less what .helmignore names. */
  readonly uris: readonly string[];
  /** Those that are read here, with the ones in archives. */
  readonly texts: ReadonlyMap<string, SourceText>;
  /** An archive could not be unpacked, so it may hold anything. */
  readonly hasUnreadArchive: boolean;
}

/** Undefined if the folder has no Chart.yaml. */
export async function readChartFiles(folder: string, reader: SourceTexts): Promise<ChartFiles | undefined> {
  const uris = await listChart(folder);
  const isShaping = (uri: string): boolean => SHAPING.test(uri.slice(folder.length));
  const isArchive = (uri: string): boolean => /\/charts\/[^/]+\.tgz$/.test(uri.slice(folder.length));
  const [loose, packaged] = await Promise.all([
    Promise.all(uris.filter(isShaping).map((uri) => reader.read(uri))),
    Promise.all(uris.filter(isArchive).map(async (uri) => unpack(uri, await readFile(pathOf(uri)), reader))),
  ]);
  const texts = new Map([...loose, ...packaged.flat()].flatMap((text) => (text ? [[text.uri, text] as const] : [])));
  const charts = chartsAt(folder, texts);
  const [top] = charts;
  return top && { top, charts, uris, texts, hasUnreadArchive: packaged.flat().includes(undefined) };
}

/** The template that Helm names by this path. */
export function templateAt(
  { charts, texts }: ChartFiles,
  label: string,
): { chart: Chart; file: SourceText } | undefined {
  const chart = charts.find((one) => label.startsWith(`${one.label}/templates/`));
  const file = chart && texts.get(resolveIn(chart.folder, label.slice(chart.label.length + 1)));
  return file && { chart, file };
}

export function rootOf(file: SourceText | undefined): YamlNode | undefined {
  return file?.origins[0]?.root;
}

async function listChart(folder: string): Promise<string[]> {
  const { globby } = await import('globby');
  const paths = await globby('**', {
    cwd: pathOf(folder),
    absolute: true,
    dot: true,
    deep: MAX_DEPTH,
    ignoreFiles: '.helmignore',
    ignore: ['**/.git/**', '**/node_modules/**'],
    suppressErrors: true,
  });
  return paths.sort().map(uriOf);
}

/** The files of `charts/x.tgz`, as if it were the subchart's folder. Undefined stands for what cannot be unpacked. */
async function unpack(
  uri: string,
  bytes: Uint8Array,
  reader: SourceTexts,
  depth = 0,
): Promise<(SourceText | undefined)[]> {
  // zlib's errors are the archive's fault, and Helm has its own complaint about it.
  const tar = await promisify(gunzip)(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }).catch(() => undefined);
  if (!tar || depth > MAX_DEPTH) return [undefined];
  const files = await Promise.all(
    entriesOf(tar).map(async (entry) => {
      if (!entry) return [undefined];
      const inner = resolveIn(uri, entry.name.slice(entry.name.indexOf('/') + 1));
      if (entry.data && inner.endsWith('.tgz')) return unpack(inner, entry.data, reader, depth + 1);
      return entry.data && SHAPING.test(entry.name)
        ? [new SourceText(inner, reader.nameOf(inner), decode(entry.data), 'packaged')]
        : [];
    }),
  );
  return files.flat();
}

function entriesOf(tar: Uint8Array): ({ readonly name: string; readonly data?: Uint8Array } | undefined)[] {
  try {
    // A copy, since the library reads the whole of the underlying buffer.
    return parseTar(new Uint8Array(tar));
  } catch (error) {
    if (error instanceof RangeError) return [undefined];
    throw error;
  }
}

function chartsAt(folder: string, texts: ReadonlyMap<string, SourceText>, parent?: Chart): Chart[] {
  const description = texts.get(`${folder}/${CHART_FILE}`);
  if (!description) return [];
  const name = stringAt(rootOf(description), 'name') ?? '';
  const declared = parent?.dependencies.filter((dependency) => stringAt(dependency, 'name') === name) ?? [];
  const aliases = declared.length > 0 ? declared.map((dependency) => stringAt(dependency, 'alias') ?? name) : [name];
  const below = [...texts.keys()].filter((uri) => uri.startsWith(`${folder}/charts/`));
  const subfolders = new Set(below.map((uri) => uri.slice(0, uri.indexOf('/', `${folder}/charts/`.length))));

  return aliases.flatMap((alias) => {
    const chart: Chart = {
      folder,
      label: parent ? `${parent.label}/charts/${alias}` : alias,
      mount: parent ? [...parent.mount, alias] : [],
      description,
      dependencies: [description, texts.get(`${folder}/requirements.yaml`)].flatMap((file) =>
        itemsOf(nodeAt(rootOf(file), 'dependencies')),
      ),
      isLibrary: stringAt(rootOf(description), 'type') === 'library',
      defaults: texts.get(`${folder}/values.yaml`),
      schema: texts.get(`${folder}/values.schema.json`),
      templates: [...texts.values()].filter(({ uri }) => uri.startsWith(`${folder}/templates/`)),
    };
    return [chart, ...[...subfolders].flatMap((subfolder) => chartsAt(subfolder, texts, chart))];
  });
}
