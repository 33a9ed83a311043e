import type { Finding } from '../../model/finding';
import { idOf } from '../../model/id';
import { Lines, type Range, type Span } from '../../yaml/text';
import type { YamlFile } from '../../yaml/tree';
import type { ObjectProblem } from './check';

/** A document's problems, with their ranges in its file. */
export function findingsOf(
  problems: readonly ObjectProblem[],
  { document, line }: YamlFile['documents'][number],
  uri: string,
): Finding[] {
  if (problems.length === 0) return [];
  const lines = new Lines(document.text);
  const rangeOf = (span: Span): Range => {
    const { start, end } = lines.rangeOf(span);
    return { start: { ...start, line: start.line + line }, end: { ...end, line: end.line + line } };
  };
  return problems.map(({ span, fixes, ...finding }) => ({
    ...finding,
    id: idOf(finding.code, finding.message),
    range: rangeOf(span),
    fixes: fixes?.map(({ title, safe, edits }) => ({
      id: idOf(title),
      title,
      safe,
      edits: { [uri]: edits.map((edit) => ({ range: rangeOf(edit), newText: edit.text })) },
    })),
  }));
}
