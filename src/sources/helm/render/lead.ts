import type { Part } from '../../../model/origin';
import type { Problem } from '../../../model/rule';
import { codeOf, depthChange, scanActions } from '../../../yaml/template/actions';
import { nodeAt, nodesAlong, type Path, type YamlNode } from '../../../yaml/tree';
import { spellingOf } from '../../../yaml/value';
import type { OutputDocument } from '../../render/output';
import type { SourceText } from '../../render/source-texts';
import { type Chart, type ChartFiles, templateAt } from '../chart/chart';
import { type OutlineNode, PRINTED } from '../chart/outline';
import { valueReadsIn } from '../chart/value-reads';
import type { ValuePath } from '../chart/values';
import type { Printed } from './suppliers';
import { linesAlong, linesOf, type TemplateLine } from './template-lines';

/** A place in a chart's output, and what is wrong there if that is known. */
export interface OutputSite extends Partial<Pick<Problem, 'code' | 'facts'>> {
  readonly document: OutputDocument;
  /** The object's, which in a List is not the document's. */
  readonly root: YamlNode;
  readonly path: Path;
  readonly on?: Part;
}

/** A place in the output, with the template lines that print it. */
export interface Lead extends Printed, OutputSite {
  readonly chart: Chart;
  readonly template: SourceText | undefined;
  /** One for each step of the path that has one, the deepest first. */
  readonly lines: readonly TemplateLine[];
  /** The line of the last step. */
  readonly line: TemplateLine | undefined;
}

export function leadOf(site: OutputSite, files: ChartFiles): Lead {
  const { document, root, code, facts } = site;
  const { chart = files.top, file: template } = templateAt(files, document.template) ?? {};
  // A field that is printed without a value counts as missing, and its own line says why.
  const empty = code === 'missing-field' && facts?.field ? [...site.path, facts.field] : undefined;
  const [wanted, on] = empty && nodeAt(root, ...empty) ? [empty] : [site.path, site.on];
  const nodes = nodesAlong(root, wanted);
  const [path, node = root] = [wanted.slice(0, nodes.length), nodes.at(-1)];
  const lines = linesAlong(template ? linesOf(template, files) : [], root, path);
  const line = lines.find(({ depth }) => depth === path.length);
  // A map that lacks something is reported on its key too, but there the key is not what is wrong.
  const faultsKey =
    code === 'unknown-field' ||
    code === 'duplicate-key' ||
    (code === 'invalid-value' && spellingOf(node) !== undefined);
  const isKey = on === 'key' && path.length === wanted.length && faultsKey;
  const reads = line ? readsAt(line.node, chart, line.node.value === '') : [];
  const needsQuotes =
    code === 'wrong-type' && node.type === 'scalar' && ['number', 'boolean'].includes(typeof node.value);
  return { ...site, path, on, node, isKey, needsQuotes, reads, chart, template, lines, line };
}

/** The values that a line prints: on the line itself or, with `around`, in the actions above and below it too. */
export function readsAt(
  { file, surroundings, keySpan, valueSpan }: OutlineNode,
  chart: Chart,
  around: boolean,
): ValuePath[] {
  const lineEnd = file.text.indexOf('\n', valueSpan.end);
  const { start, end } = around ? surroundings : { start: keySpan.start, end: lineEnd < 0 ? undefined : lineEnd };
  return readsIn(file.text.slice(start, end), chart);
}

/** The values that the innermost `range` or `with` around an expression goes through. */
export function readsOfBlock({ line, chart }: Lead): ValuePath[] {
  if (!line || !`${line.node.key ?? ''}${line.node.value}`.includes(PRINTED)) return [];
  const { file, keySpan } = line.node;
  const open: string[] = [];
  for (const action of scanActions(file.text.slice(0, keySpan.start))) {
    if (depthChange(action.role) > 0) open.push(codeOf(file.text, action));
    if (depthChange(action.role) < 0) open.pop();
  }
  const block = open.findLast((code) => /^(range|with)\b.*\.Values/.test(code));
  return block === undefined ? [] : readsIn(`{{ ${block} }}`, chart);
}

/** The template has the faulty key or value in so many words. */
export function isWrittenOut({ line, path, isKey, node }: Lead): boolean {
  if (!line?.isAnchored) return path.length === 0;
  const { key, value } = line.node;
  if (isKey) return key?.includes(PRINTED) === false;
  // Another item of the list may be the one that the template writes.
  const isInList = path.some((step) => typeof step === 'number');
  return spellingOf(node) !== undefined && value !== '' && !value.includes(PRINTED) && !isInList;
}

/** The line prints its value as plain text, which keeps neither its quotes nor its type. */
export function isPrintedAsText({ line }: Lead): boolean {
  if (!line?.node.value.includes(PRINTED)) return false;
  const { file, valueSpan } = line.node;
  return !/\bto(Yaml|Json|RawJson)\b/.test(file.text.slice(valueSpan.start, valueSpan.end));
}

function readsIn(text: string, { mount }: Chart): ValuePath[] {
  return valueReadsIn(text).flatMap(({ path, isCondition }) => {
    if (isCondition) return [];
    return path[0] === 'global' ? [path, [...mount, ...path]] : [[...mount, ...path]];
  });
}
