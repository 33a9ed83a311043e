import { actionsOf } from '../../diagnostics/rbac/go-template';
import type { Bundle, Place } from '../../diagnostics/rbac/source';
import { bundleOf, type Define, type WrittenObject } from '../../diagnostics/rbac/source-objects';
import { parseYaml } from '../../yaml/parse/parse';
import { nodeAt, stringAt } from '../../yaml/tree';
import { valueOf } from '../../yaml/value';
import type { Workspace } from '../workspace';

/** The folder, with its trailing slash, of the chart whose template this is. */
export function chartFolderOf(uri: string, uris: ReadonlySet<string>): string | undefined {
  const folders = [...uri.matchAll(/(?<=\/)templates\//g)].map(({ index }) => uri.slice(0, index));
  return folders.findLast((folder) => uris.has(`${folder}Chart.yaml`));
}

export async function readChart(
  workspace: Workspace,
  folder: string,
  uris: readonly string[],
  templates: readonly WrittenObject[],
): Promise<Bundle> {
  const readYaml = async (uri: string): Promise<Place | undefined> => {
    const text = (await workspace.files.read(uri)) ?? '';
    const parsed = parseYaml(text).documents.find(({ document }) => document.root);
    return parsed && { ...parsed, uri, text, file: workspace.nameOf(uri) };
  };
  // A chart, its parent and its subcharts share their named templates. The chart's own come last, and win.
  const [family = folder] = folder
    .split(/(?<=\/)charts\/(?=[^/]+\/$)/)
    .filter((parent) => uris.includes(`${parent}Chart.yaml`));
  const isOwn = (uri: string): number => Number(uri.startsWith(`${folder}templates/`));
  const partials = uris.filter((uri) => uri.startsWith(family) && /\.tpl$|\/_[^/]*$/.test(uri));
  const definers = [...new Set([...partials, ...templates.map(({ place }) => place.uri)])].sort(
    (a, b) => isOwn(a) - isOwn(b),
  );

  const likelyRoles = uris.filter((uri) => isOwn(uri) && /role|binding|rbac/i.test(uri.slice(folder.length)));

  const [description, valuesFile, defines, computed] = await Promise.all([
    readYaml(`${folder}Chart.yaml`),
    readYaml(`${folder}values.yaml`),
    Promise.all(definers.map((uri) => readDefines(workspace, uri))),
    Promise.all(likelyRoles.map((uri) => readComputedKinds(workspace, uri))),
  ]);
  return bundleOf([...templates, ...computed.flat()], {
    name: stringAt(description?.document.root, 'name') ?? '',
    values: valueOf(valuesFile?.document.root),
    valuesFile,
    defines: new Map(defines.flat()),
  });
}

/** The workspace finds objects by a literal `kind`, which misses `{{ if … }}Cluster{{ end }}Role`. */
async function readComputedKinds(workspace: Workspace, uri: string): Promise<WrittenObject[]> {
  const text = (await workspace.files.read(uri)) ?? '';
  if (!/^kind:[ "'\w]{0,20}\{\{/m.test(text)) return [];
  return parseYaml(text, { template: true }).documents.flatMap(({ document, offset }) => {
    const { root } = document;
    const place = { uri, file: workspace.nameOf(uri), text, document, offset };
    return root?.type === 'map' && nodeAt(root, 'kind')?.type === 'unknown' ? { root, place } : [];
  });
}

async function readDefines(workspace: Workspace, uri: string): Promise<[string, Define][]> {
  const text = (await workspace.files.read(uri)) ?? '';
  const defines: [string, Define][] = [];
  let open: { name: string; offset: number; depth: number } | undefined;
  let depth = 0;
  for (const { start, end, code, nesting } of actionsOf(text)) {
    const name = /^define\s+"([^"]+)"/.exec(code)?.[1];
    if (name) open = { name, offset: end, depth };
    depth += nesting;
    if (open?.depth !== depth) continue;
    const { offset } = open;
    defines.push([open.name, { uri, file: workspace.nameOf(uri), text, offset, body: text.slice(offset, start) }]);
    open = undefined;
  }
  return defines;
}
