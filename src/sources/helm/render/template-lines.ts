// Helm names the template of each document, but no line. The line is found by what it would print.
import { nameOfKey, nodeAt, nodesAlong, type Path, type YamlNode } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';
import type { SourceText } from '../../render/source-texts';
import type { ChartFiles } from '../chart/chart';
import { couldPrint, type Outline, type OutlineNode, outlinesOf, PRINTED, unquoted } from '../chart/outline';

/** The line that prints a step of a path. */
export interface TemplateLine {
  readonly node: OutlineNode;
  /** How many steps of the path lead to it. */
  readonly depth: number;
  /** It is written with all the keys above it, and not in a named template that could be included anywhere. */
  readonly isAnchored: boolean;
}

const known = new WeakMap<ChartFiles, Map<SourceText, OutlineNode[]>>();

/** The lines of a template and of the named templates that it reaches. */
export function linesOf(template: SourceText, files: ChartFiles): OutlineNode[] {
  const byTemplate = known.get(files) ?? new Map<SourceText, OutlineNode[]>();
  const lines = byTemplate.get(template) ?? reachedLines(template, files);
  known.set(files, byTemplate.set(template, lines));
  return lines;
}

function reachedLines(template: SourceText, { texts }: ChartFiles): OutlineNode[] {
  const own = outlinesOf(template).get('');
  const reached = new Map<Outline, SourceText>(own && [[own, template]]);
  const names = new Set<string>();
  for (const [{ includes }, file] of reached) {
    for (const name of [...includes, ...computedNamesIn(file)]) {
      if (names.has(name)) continue;
      names.add(name);
      const [start = ''] = name.split(PRINTED);
      for (const other of [...texts.values()].filter(({ text }) => text.includes(`"${start}`))) {
        for (const [defined, outline] of outlinesOf(other)) if (couldPrint(name, defined)) reached.set(outline, other);
      }
    }
  }
  return [...reached.keys()].flatMap(({ nodes }) => nodes);
}

/** Libraries choose a named template by `include (printf "class.%s" $type)`. `PRINTED` stands for what is filled in. */
function computedNamesIn({ text }: SourceText): string[] {
  return Array.from(text.matchAll(/\binclude\s+\(\s*printf\s+"([^"%][^"]*)"/g), ([, format = '']) =>
    format.replace(/%[a-z]/g, PRINTED),
  );
}

/** For each step of the path, the line that most likely prints it, if there is one. The deepest comes first. */
export function linesAlong(lines: readonly OutlineNode[], root: YamlNode, path: Path): TemplateLine[] {
  const nodes = nodesAlong(root, path);
  return nodes
    .flatMap((_, index) => {
      let best: (TemplateLine & { readonly score: number }) | undefined;
      for (const node of lines) {
        const fit = fitOf(node, root, path.slice(0, index + 1), nodes);
        if (fit && fit.score > (best?.score ?? 0)) best = { ...fit, node, depth: index + 1 };
      }
      return best ?? [];
    })
    .reverse();
}

function fitOf(
  line: OutlineNode,
  root: YamlNode,
  path: Path,
  nodes: readonly YamlNode[],
): { score: number; isAnchored: boolean } | undefined {
  let score = 0;
  let depth = path.length;
  for (let node: OutlineNode | undefined = line; node; node = node.parent) {
    const [step, printed] = [path[--depth], nodes[depth]];
    if (step === undefined || !printed || (typeof step === 'number') !== (node.key === undefined)) return undefined;
    if (node.key === undefined) score += 1 + agreement(node.children, printed);
    else if (typeof step !== 'number' && couldPrint(node.key, nameOfKey(step)))
      score += node.key.includes(PRINTED) ? 0 : 3;
    else return undefined;
    if (node === line) score += valueFit(line, printed);
  }
  const isAnchored = depth === 0;
  return { score: score + (isAnchored ? 2 : 0) + agreement(line.top, nodes[depth - 1] ?? root), isAnchored };
}

/** How well the text after a key or a dash fits what was printed there. */
function valueFit({ value, valueSpan, file }: OutlineNode, printed: YamlNode): number {
  const text = spellingOf(printed);
  if (value === '' || /^[|>[{&*!]/.test(value)) return 0;
  if (text === undefined) return value.replaceAll(PRINTED, '') === '' ? 0 : -Infinity;
  if (!value.includes(PRINTED)) return unquoted(value) === text ? 4 : value.includes('\\') ? 0 : -Infinity;
  if (!couldPrint(unquoted(value), text)) return -Infinity;
  const isQuoted = value !== unquoted(value) || /\bs?quote\b/.test(file.text.slice(valueSpan.start, valueSpan.end));
  const isString = printed.type !== 'scalar' || typeof printed.value === 'string';
  return isQuoted && !isString ? -4 : unquoted(value).replaceAll(PRINTED, '') === '' ? 1 : 2;
}

/** Tells one container, variable or document from the next, by the values that are written beside the line. */
function agreement(written: readonly OutlineNode[], printed: YamlNode): number {
  return ['name', 'kind'].reduce((sum, key) => {
    const text = spellingOf(nodeAt(printed, key));
    const values = written.filter((node) => node.key === key && node.value).map(({ value }) => unquoted(value));
    if (text === undefined || values.length === 0) return sum;
    if (values.includes(text)) return sum + 4;
    return sum + (values.some((value) => couldPrint(value, text)) ? 1 : -4);
  }, 0);
}
