import { applySpanEdits, lineEndAt, type SpanEdit } from './text';
import { tokensOf } from './tokens';

/**
 * kubectl lets a quoted string or a flow collection go on at any column, and the library does not. This puts each one
 * that the library cuts short on a single line, at unchanged offsets.
 */
export function joinUnindentedLines(text: string): string {
  const edits: SpanEdit[] = [];
  for (let start = findCutShort(text, 0); start !== undefined;) {
    const joined = joinNode(text, start);
    if (joined === undefined) break;
    const end = start + joined.length;
    edits.push({ start, end, text: joined });
    start = findCutShort(text, lineEndAt(text, end));
  }
  return applySpanEdits(text, edits);
}

function findCutShort(text: string, from: number): number | undefined {
  const brackets: number[] = [];
  for (const { type, source, start } of tokensOf(text, from)) {
    if (type === 'flow-map-start' || type === 'flow-seq-start') brackets.push(start);
    else if (type === 'flow-map-end' || type === 'flow-seq-end') brackets.pop();
    else if (type === 'flow-error-end') return brackets[0];
    else if (type?.endsWith('quoted-scalar') && !isClosed(source)) return brackets[0] ?? start;
  }
  return undefined;
}

/** Read as a document of its own, a node needs no indentation. */
function joinNode(text: string, start: number): string | undefined {
  let joined = '';
  let depth = 0;
  for (const { type, source } of tokensOf(text, start)) {
    if (type === 'flow-error-end' || (type?.endsWith('quoted-scalar') && !isClosed(source))) break;
    if (type === 'flow-map-start' || type === 'flow-seq-start') depth++;
    else if (type === 'flow-map-end' || type === 'flow-seq-end') depth--;
    joined += type === 'comment' ? ' '.repeat(source.length) : source.replace(/[\t\r\n]/g, ' ');
    if (depth === 0) return joined;
  }
  return undefined;
}

function isClosed(quoted: string): boolean {
  const quote = quoted.charAt(0);
  const body = quoted.slice(1).replace(quote === '"' ? /\\[^]/g : /''/g, '');
  return body.endsWith(quote);
}
