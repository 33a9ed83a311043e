import { applySpanEdits, lineEndAt, lineStartAt, type Span, type SpanEdit } from '../text';
import type { Action } from './actions';

/** A place where a template may write YAML of its own. */
export interface Insertion extends Span {
  /** The least column of what it writes: 0 if that is unknown, Infinity for the value of the key or dash before it. */
  readonly indent: number;
}

/** A template turned into YAML of the same length, so that every offset holds for both. */
export interface Mask {
  readonly text: string;
  readonly actions: readonly Action[];
  readonly insertions: readonly Insertion[];
}

/** The actions of one line, which is longer than a line of text where an action spans several. */
interface Line extends Span {
  readonly actions: Action[];
}

const NOTHING_MORE = /^\s*(#|$)/;
const AWAITS_VALUE = /(:|^\s*-|\s-|\s[|>][-+\d]{0,2})$/;

/** Actions that stand for lines or for a whole value become spaces. Those within a scalar become letters. */
export function maskTemplate(text: string, actions: readonly Action[]): Mask {
  const edits: SpanEdit[] = [];
  const insertions: Insertion[] = [];
  const fill = ({ start, end }: Span, filler: string): void => {
    edits.push({ start, end, text: filler.repeat(end - start) });
  };

  let done = 0;
  for (const line of linesOf(text, actions)) {
    if (line.start < done) {
      if (line.end > done) fill({ start: done, end: (done = line.end) }, ' ');
      continue;
    }
    if (writesSeparator(text, line)) {
      edits.push({ start: line.start, end: line.end, text: '---'.padEnd(line.end - line.start) });
      continue;
    }
    const trailing = trailingActions(text, line);
    const before = text.slice(line.start, trailing[0]?.start ?? line.end).trimEnd();
    const hiddenEnd = before === '' ? undefined : endOfUnreadable(text, line);
    if (hiddenEnd !== undefined) {
      done = hiddenEnd;
      fill({ start: line.start, end: done }, ' ');
      insertions.push({ start: line.start, end: done, indent: 0 });
      continue;
    }

    const standsAlone = before === '' || (AWAITS_VALUE.test(before.slice(-8)) && isSpaced(text, trailing[0]));
    const lastInline = standsAlone ? -1 : trailing.findLastIndex((action) => isInline(text, action));
    const blanked = new Set(trailing.slice(lastInline + 1));
    for (const action of line.actions) {
      fill(action, blanked.has(action) ? ' ' : 'x');
      const indent = blanked.has(action) ? indentOf(text, action, before === '') : undefined;
      if (indent !== undefined) insertions.push({ start: action.start, end: action.end, indent });
    }
  }
  return { text: applySpanEdits(text, edits), actions, insertions };
}

/** Masks the last line with text up to the offset, and the lines below it. */
export function hideBlockAt({ text, actions, insertions }: Mask, offset: number, withSiblings: boolean): Mask {
  const start = lineStartAt(text, text.slice(0, offset + 1).trimEnd().length);
  const column = text.slice(start).search(/[^ ]|$/);
  // A key's list may stand at the key's own column.
  const sibling = withSiblings ? '' : `|\\n {${column}}[^\\s#${text[start + column] === '-' ? '' : '-'}]`;
  const outer = new RegExp(`\\n(?! {${column}}) *[^\\s#]${sibling}`, 'g');
  outer.lastIndex = start;
  const end = outer.exec(text)?.index ?? text.length;
  const [before, after] = [insertions.filter((one) => one.end <= start), insertions.filter((one) => one.start >= end)];
  return {
    text: applySpanEdits(text, [{ start, end, text: ' '.repeat(end - start) }]),
    actions,
    insertions: [...before, { start, end, indent: 0 }, ...after],
  };
}

function linesOf(text: string, actions: readonly Action[]): Line[] {
  const lines: { start: number; end: number; actions: Action[] }[] = [];
  for (const action of actions) {
    let line = lines.at(-1);
    if (!line || action.start > line.end) {
      lines.push((line = { start: lineStartAt(text, action.start), end: -1, actions: [] }));
    }
    line.actions.push(action);
    if (action.end > line.end) line.end = lineEndAt(text, action.end);
  }
  return lines;
}

/** As in `{{ print "---" }}` and `{{ if $more }}---{{ end }}`. */
function writesSeparator(text: string, line: Line): boolean {
  const { start, end, actions } = line;
  if (actions[0]?.start !== start) return false;
  const literal = textsAfter(text, line).join('');
  return literal.trim() === '---' || /^\{\{-? *(print\w* +)?"(\\n)?---(\\n)?"/.test(text.slice(start, end));
}

/** The run of actions that ends the line, or that only a comment follows. */
function trailingActions(text: string, line: Line): Action[] {
  const last = textsAfter(text, line).findLastIndex((after, index, { length }) =>
    index === length - 1 ? !NOTHING_MORE.test(after) : after.trim() !== '',
  );
  return line.actions.slice(last + 1);
}

/** The literal text that follows each action. */
function textsAfter(text: string, { actions, end }: Line): string[] {
  return actions.map((action, index) => text.slice(action.end, actions[index + 1]?.start ?? end));
}

/**
 * A line that starts with an action and goes on with text has no known column, unless that action is a key. It is
 * hidden together with the lines below it.
 */
function endOfUnreadable(text: string, line: Line): number | undefined {
  const { start, end } = line;
  const [first] = line.actions;
  if (!first || text.slice(start, first.start).trim() !== '') return undefined;
  const rest = textsAfter(text, line).join('x');
  const endsString = ['"', "'"].some((quote) => rest.trimEnd().endsWith(quote) && rest.split(quote).length % 2 === 0);
  if (endsString) return undefined;
  if (first.role === 'output') return /:(\s|$)/.test(rest) ? undefined : end;

  const column = first.start - start + rest.search(/\S|$/);
  const endsInKey = rest.trimEnd().endsWith(':');
  const nextLine = /\r?\n( *)(.*)/y;
  let hiddenEnd = (nextLine.lastIndex = end);
  for (let found; (found = nextLine.exec(text)); hiddenEnd = nextLine.lastIndex) {
    const [, indent = '', content = ''] = found;
    const isBelow = indent.length > column || (indent.length === column && endsInKey && content.startsWith('- '));
    if (!isBelow && !/^(#|$)/.test(content)) break;
  }
  return hiddenEnd;
}

/** In `image: nginx:{{ .tag }}` the colon is part of a scalar. */
function isSpaced(text: string, action: Action | undefined): boolean {
  return action !== undefined && (text[action.start - 1] === ' ' || !isInline(text, action));
}

function isInline(text: string, { role, start, end }: Action): boolean {
  return role === 'output' && !/\bnindent\b/.test(text.slice(start, end));
}

function indentOf(text: string, { role, start, end }: Action, ownLine: boolean): number | undefined {
  // The lines after `end` may continue either branch, so the first branch counts as open-ended.
  if (role === 'else') return 0;
  if (role !== 'output') return undefined;
  const source = text.slice(start, end);
  const columns = [...source.matchAll(/\bn?indent +(\d+)/g)].at(-1)?.[1];
  if (!ownLine && !source.includes('nindent')) return Infinity;
  return Number(columns ?? 0);
}
