// Where kubectl's parser and the library disagree on what is YAML.
import { applySpanEdits, lineEndAt, type SpanEdit } from '../text';
import { tokensOf } from '../tokens';
import type { YamlError } from '../tree';

export const TAB_MESSAGE = 'YAML is indented with spaces, not tabs.';

const FLOW_DEPTH: Readonly<Record<string, number>> = {
  'flow-map-start': 1,
  'flow-seq-start': 1,
  'flow-map-end': -1,
  'flow-seq-end': -1,
};

const OPENS_FLOW = /[-:]\s+(?:[&!]\S{1,100}\s+)?[[{][^\]}]/;

/** Rewrites what only kubectl takes into what the library takes, at unchanged offsets. */
export function respell(text: string): string {
  return respellIndicators(joinUnindentedLines(text));
}

/** The first thing that only the library takes. */
export function kubectlRefusal(text: string): YamlError | undefined {
  // A JSON file goes to another parser.
  if (/^\s*\{/.test(text)) return undefined;
  const control = /[^\t\n\r -~\x85\xa0-\ufffd]/.exec(text);
  if (control) {
    const code = control[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    return errorAt(control.index, 1, `The control character U+${code} is not allowed. Escape it in double quotes.`);
  }
  const mayMisreadFlow = /\?|[\s,[{]:\S/.test(text) && OPENS_FLOW.test(text);
  if (!mayMisreadFlow && !/[\n-]\t|\\\//.test(text)) return undefined;

  let depth = 0;
  let indenting = false;
  let isValue = false;
  for (const { type, source, start } of tokensOf(text)) {
    depth += FLOW_DEPTH[type ?? ''] ?? 0;
    if (type === 'space' && indenting && source.startsWith('\t')) return errorAt(start, 1, TAB_MESSAGE);
    indenting = depth === 0 && (type === 'newline' || type === 'seq-item-ind');
    const indicator = depth > 0 && type === 'text' ? indicatorIn(source, isValue) : undefined;
    if (indicator) return errorAt(start, source.length, `Inside [ ] or { }, a value ${indicator} must be quoted.`);
    if (type !== 'space' && type !== 'newline') isValue = type === 'map-value-ind';
    const slash = type === 'double-quoted-scalar' ? source.replaceAll('\\\\', '  ').indexOf('\\/') : -1;
    if (slash >= 0) return errorAt(start + slash, 2, 'kubectl does not know the escape \\/. Write / or \\\\/.');
  }
  return undefined;
}

/** The library complains of an open bracket on the line where it gives up, and not on the one to mend. */
export function atOpenBracket(text: string, error: YamlError): YamlError {
  const start = /^Flow .* must be sufficiently indented/.test(error.message) ? findCutShort(text, 0) : undefined;
  return start === undefined ? error : errorAt(start, 1, `This ${text.charAt(start)} is not closed.`);
}

/** Where a key may start, kubectl takes a leading `?` for the mark of one. */
function indicatorIn(plain: string, isValue: boolean): string | undefined {
  if (plain.includes('?', isValue ? 0 : 1)) return 'with a ?';
  return plain.startsWith(':') ? 'that starts with :' : undefined;
}

function errorAt(start: number, length: number, message: string): YamlError {
  return { message, span: { start, end: start + length } };
}

/** A dash alone in a flow list, as in `[cat, -]`, and a `|` on the line after its key. */
function respellIndicators(text: string): string {
  const edits: SpanEdit[] = [];
  let colonEnd: number | undefined;
  for (const { type, start, end } of tokensOf(text)) {
    if (type === 'seq-item-ind' && /[,\]}]/.test(text.charAt(end))) edits.push({ start, end, text: 'x' });
    if (type === 'block-scalar-header' && colonEnd !== undefined) {
      edits.push({ start: colonEnd, end: start, text: ' '.repeat(start - colonEnd) });
    }
    if (type !== 'space' && type !== 'newline') colonEnd = type === 'map-value-ind' ? end : undefined;
  }
  return applySpanEdits(text, edits);
}

/** kubectl lets a quoted string or a flow collection go on at any column. This puts each such node on one line. */
function joinUnindentedLines(text: string): string {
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

/** Where the first quoted string or flow collection starts that the library does not see closed. */
export function findCutShort(text: string, from: number): number | undefined {
  const brackets: number[] = [];
  for (const { type, source, start } of tokensOf(text, from)) {
    if (type === 'flow-map-start' || type === 'flow-seq-start') brackets.push(start);
    else if (type === 'flow-map-end' || type === 'flow-seq-end') brackets.pop();
    else if (type === 'flow-error-end') return brackets[0];
    else if (type?.endsWith('quoted-scalar') && !isClosed(source)) return brackets[0] ?? start;
  }
  return undefined;
}

/**
 * The node that starts there, on one line. It is lexed on its own, so that its indentation does not matter. Undefined
 * if it was left open, and has run into the block lines below.
 */
export function joinNode(text: string, start: number): string | undefined {
  let joined = '';
  let depth = 0;
  let isValue = false;
  for (const { type, source, end } of tokensOf(text, start)) {
    if (type === 'flow-error-end' || (type?.endsWith('quoted-scalar') && !isClosed(source))) break;
    if (type === 'map-value-ind' && isValue) break;
    if (type === 'map-value-ind' || type === 'comma' || FLOW_DEPTH[type ?? '']) isValue = type === 'map-value-ind';
    depth += FLOW_DEPTH[type ?? ''] ?? 0;
    joined += type === 'comment' ? ' '.repeat(source.length) : source.replace(/[\t\r\n]/g, ' ');
    if (depth === 0) return /^[ \t]*(?:#|$)/.test(text.slice(end, lineEndAt(text, end))) ? joined : undefined;
  }
  return undefined;
}

function isClosed(quoted: string): boolean {
  const quote = quoted.charAt(0);
  const body = quoted.slice(1).replace(quote === '"' ? /\\[^]/g : /''/g, '');
  return body.endsWith(quote);
}
