import type { Install } from '../../../model/install';
import { Store } from '../../../model/store';
import { codeOf, depthChange, scanActions } from '../../../yaml/template/actions';
import { Lines } from '../../../yaml/text';
import { nodeAt, stringAt } from '../../../yaml/tree';
import { valueOf } from '../../../yaml/value';
import type { Files } from '../../files/files';
import { relativeName } from '../../files/uris';
import { readDocuments, type SourceFile } from '../../plain/documents';
import { objectsOf, type WrittenObject } from '../../plain/objects';
import { type NamedFile, PlacedDocument } from '../../plain/placed-document';
import { CHART_FILE, isFragment } from '../charts';
import { withEvaluatedNames } from './evaluated-names';
import { type Chart, type Define, withIncludedRules } from './included-rules';
import { resolveName } from './names';

/** A name's variables are looked for this far into its file, and into its document. */
const MAX_PREAMBLE = 10_000;

/**
 * The chart in `folder` as its default values would make it, worked out from its text. `templates` are the objects of
 * it that have one of the kinds written out, and `uris` are all the files of the workspace.
 */
export async function readChart(
  files: Files,
  folder: string,
  {
    uris,
    kinds,
    templates,
  }: { uris: readonly string[]; kinds: readonly string[]; templates: readonly WrittenObject[] },
): Promise<Install> {
  const texts = new Store({ load: async (uri: string) => (await files.read(uri)) ?? '' });
  const sourceOf = async (uri: string): Promise<SourceFile & NamedFile> => ({
    uri,
    file: relativeName(uri, files.roots),
    text: await texts.get(uri),
  });
  const readInput = async (name: string): Promise<PlacedDocument | undefined> => {
    const { documents } = readDocuments(await sourceOf(`${folder}/${name}`), { as: 'input' });
    return documents.find(({ placed }) => placed.document.root)?.placed;
  };

  // A chart, its parent and its subcharts share their named templates. The chart's own come last, and win.
  const parent = /^(.*)\/charts\/[^/]+$/.exec(folder)?.[1];
  const top = parent !== undefined && uris.includes(`${parent}/${CHART_FILE}`) ? parent : folder;
  const isOwn = (uri: string): boolean => uri.startsWith(`${folder}/templates/`);
  const fragments = uris.filter((uri) => uri.startsWith(`${top}/`) && isFragment(uri));
  const definers = [...new Set([...fragments, ...templates.map(({ origin }) => origin.placed.source.uri)])];
  definers.sort((a, b) => Number(isOwn(a)) - Number(isOwn(b)));
  const likelyRoles = uris.filter((uri) => isOwn(uri) && /role|binding|rbac/i.test(uri.slice(folder.length)));

  const [description, valuesFile, defines, computed] = await Promise.all([
    readInput(CHART_FILE),
    readInput('values.yaml'),
    Promise.all(definers.map(async (uri) => definesIn(await sourceOf(uri)))),
    Promise.all(likelyRoles.map(async (uri) => withComputedKind(await sourceOf(uri)))),
  ]);
  const chart: Chart = {
    name: stringAt(description?.document.root, 'name') ?? '',
    values: valueOf(valuesFile?.document.root),
    valuesFile,
    defines: new Map(defines.flat()),
  };

  const written = [...templates, ...computed.flat()];
  const hasBothScopes = written.some(({ root }) => root.entries.filter(({ key }) => key === 'kind').length > 1);
  const objects = await Promise.all(
    written.map(async (template) => {
      const { source, document, start } = template.origin.placed;
      const head = (await texts.get(source.uri)).slice(0, MAX_PREAMBLE);
      const preamble = head.slice(0, new Lines(head).offsetAt(start)) + document.text.slice(0, MAX_PREAMBLE);
      const evaluate = (text: string): string => resolveName(text, chart, preamble);
      return withIncludedRules(withEvaluatedNames(template, evaluate, { hasBothScopes }), chart);
    }),
  );
  return { folder, chart: chart.name, objects: objects.filter(({ kind }) => kinds.includes(kind)) };
}

/** The workspace finds objects by a literal `kind`, which misses `{{ if … }}Cluster{{ end }}Role`. */
function withComputedKind(source: SourceFile & NamedFile): WrittenObject[] {
  if (!/^kind:[ "'\w]{0,20}\{\{/m.test(source.text)) return [];
  const objects = readDocuments(source, { as: 'template' }).documents.flatMap(({ placed }) => objectsOf(placed));
  return objects.filter(({ root }) => nodeAt(root, 'kind')?.type === 'unknown');
}

function definesIn({ text, ...source }: SourceFile & NamedFile): [string, Define][] {
  const lines = new Lines(text);
  const defines: [string, Define][] = [];
  let open: { name: string; offset: number; depth: number } | undefined;
  let depth = 0;
  for (const action of scanActions(text)) {
    const name = /^define\s+"([^"]+)"/.exec(codeOf(text, action))?.[1];
    if (name) open = { name, offset: action.end, depth };
    depth += depthChange(action.role);
    if (open?.depth !== depth) continue;
    defines.push([
      open.name,
      { source, body: text.slice(open.offset, action.start), start: lines.positionAt(open.offset) },
    ]);
    open = undefined;
  }
  return defines;
}
