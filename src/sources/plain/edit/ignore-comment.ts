import { styleOf } from '../../../yaml/edit/style';
import { scanActions } from '../../../yaml/template/actions';
import { Lines, type Span, type TextEdit } from '../../../yaml/text';
import type { YamlFile, YamlNode } from '../../../yaml/tree';

const MARK = '# kube-triage-ignore:';
const OWN_LINE = /^\s*(\{\{(- )?\/\* )?# kube-triage-ignore: *[\w-]+(, *[\w-]+)*/;
/** Their strings are read as YAML again, so a comment inside one changes nothing. */
const EMBEDS_YAML = ['patch', 'patchesStrategicMerge', 'values'];

/** Silences the code on that line by a comment above it. Undefined in JSON, and where the line continues a value. */
export function ignoreComment(
  { documents }: YamlFile,
  line: number,
  code: string,
  { inChart }: { readonly inChart: boolean },
): TextEdit | undefined {
  const placed = documents.findLast((candidate) => candidate.line <= line);
  if (!placed || /^\s*(\{\s*"|\[)/.test(placed.document.text)) return undefined;
  const { document } = placed;
  const lines = new Lines(document.text);
  const [above, own] = [lines.textOf(line - placed.line - 1), lines.textOf(line - placed.line)];
  const insert = (at: number, character: number, newText: string): TextEdit => {
    const position = { line: at, character };
    return { range: { start: position, end: position }, newText };
  };

  const earlier = line > placed.line ? OWN_LINE.exec(above)?.[0] : undefined;
  if (earlier) return insert(line - 1, earlier.length, `, ${code}`);

  const start = lines.offsetAt({ line: line - placed.line, character: 0 });
  const isAround = (span: Span): boolean => span.start < start && start < span.end;
  const indent = /^ */.exec(own)?.[0] ?? '';
  const { eol } = styleOf(document);
  // A comment above a separator would belong to the document before.
  if (/^(---|\s*$)/.test(own) || (document.templated && scanActions(document.text).some(isAround))) return undefined;
  if (!inChart)
    return isInValue(document.root, isAround) ? undefined : insert(line, 0, `${indent}${MARK} ${code}${eol}`);
  // A template's own comment, which trims just the line that it adds, leaves the output as it is.
  const comment = own.trimStart().startsWith('{{-') ? `{{- /* ${MARK} ${code} */}}` : `{{/* ${MARK} ${code} */ -}}`;
  return insert(line, 0, indent + comment + eol);
}

function isInValue(node: YamlNode | undefined, isAround: (span: Span) => boolean, key = ''): boolean {
  if (!node || !isAround(node.span)) return false;
  if (node.type === 'map') return node.entries.some((entry) => isInValue(entry.value, isAround, entry.key));
  if (node.type === 'list') return node.items.some((item) => isInValue(item, isAround, key));
  return !(node.type === 'scalar' && node.style === 'block' && EMBEDS_YAML.includes(key));
}
