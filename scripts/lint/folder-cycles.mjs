// An ESLint rule: no two folders import each other, at any depth, directly or by way of others.
// Among the folders in one parent, the parent's own files count as one more. Directly in the root, each file is its own.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ts from 'typescript';

/** By path, so that an editor's linter reads a file again only after it has changed. */
const importsByFile = new Map();

export const folderCycles = {
  meta: {
    type: 'problem',
    schema: [{ type: 'object', properties: { root: { type: 'string' } }, required: ['root'] }],
    messages: { cycle: 'This import closes a cycle between folders: {{cycle}}.' },
  },
  create(context) {
    const root = resolve(context.cwd, context.options[0].root);
    let graph;
    const check = ({ source }) => {
      const edge = typeof source?.value === 'string' && edgeOf(root, context.filename, source.value);
      const back = edge && wayBetween((graph ??= graphOf(root)), edge.to, edge.from);
      if (back) context.report({ node: source, messageId: 'cycle', data: { cycle: [edge.from, ...back].join(' → ') } });
    };
    return {
      'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration, TSImportType': check,
    };
  },
};

function graphOf(root) {
  const graph = new Map();
  for (const name of readdirSync(root, { recursive: true }).filter((name) => name.endsWith('.ts'))) {
    for (const { from, to } of edgesOf(root, join(root, name))) graph.set(from, (graph.get(from) ?? new Set()).add(to));
  }
  return graph;
}

function edgesOf(root, file) {
  const { mtimeMs } = statSync(file);
  if (importsByFile.get(file)?.mtimeMs !== mtimeMs) {
    const { importedFiles } = ts.preProcessFile(readFileSync(file, 'utf8'));
    importsByFile.set(file, {
      mtimeMs,
      edges: importedFiles.flatMap(({ fileName }) => edgeOf(root, file, fileName) ?? []),
    });
  }
  return importsByFile.get(file).edges;
}

/** The two siblings at which the paths of the importer and the imported file part. */
function edgeOf(root, file, specifier) {
  if (!specifier.startsWith('.')) return undefined;
  const base = resolve(dirname(file), specifier);
  const imported = [`${base}.ts`, join(base, 'index.ts')].find(existsSync);
  if (!imported || dirname(imported) === dirname(file)) return undefined;
  const [from, to] = [file, imported].map((path) => relative(root, path).split(sep));
  const depth = from.findIndex((step, index) => step !== to[index]);
  const nameOf = (steps) => {
    if (depth < steps.length - 1) return `${steps.slice(0, depth + 1).join('/')}/`;
    return depth === 0 ? steps[0] : `${steps.slice(0, depth).join('/')}/*.ts`;
  };
  return { from: nameOf(from), to: nameOf(to) };
}

/** The shortest way, with both its ends. */
function wayBetween(graph, start, end) {
  const ways = new Map([[start, [start]]]);
  for (const [folder, way] of ways) {
    if (folder === end) return way;
    for (const next of graph.get(folder) ?? []) if (!ways.has(next)) ways.set(next, [...way, next]);
  }
  return undefined;
}
