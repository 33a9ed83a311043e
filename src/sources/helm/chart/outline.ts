// A template's lines as a tree, by their indentation. Unlike a parse it cannot fail, and it reaches into named
// templates.
import { type Action, codeOf, depthChange, scanActions } from '../../../yaml/template/actions';
import { applySpanEdits, type Span } from '../../../yaml/text';
import type { SourceText } from '../../render/source-texts';

/** Stands for each character of an action that prints something. */
export const PRINTED = '\uE000';
/** Stands for each character of any other action. */
const CONTROL = '\uE001';

const LINE = /^([ \uE001]*)((?:- +|-$)*)(.*?)[ \t\uE001]*$/u;
const ENTRY = /^("[^"]*"|'[^']*'|[^\s"'#[{](?:[^:]|:(?![\s\uE000\uE001]))*?) *:(?=[\s\uE000\uE001]|$)[ \t]*/u;

/** A key with its value, or an item of a list. */
export interface OutlineNode {
  readonly file: SourceText;
  /** Without its quotes. Absent for an item. */
  readonly key?: string;
  readonly keySpan: Span;
  /** What follows on its line, with `PRINTED` for expressions. Empty if the value starts below. */
  readonly value: string;
  readonly valueSpan: Span;
  /** From the end of the written line before it to the start of the one after, so with the actions around it. */
  readonly surroundings: { readonly start: number; end: number };
  readonly indent: number;
  readonly parent?: OutlineNode;
  readonly children: OutlineNode[];
  /** Equal for the nodes of one document or named template: those of them that have no parent. */
  readonly top: OutlineNode[];
}

/** A file's own text, or one named template. */
export interface Outline {
  readonly nodes: readonly OutlineNode[];
  /** The names of the templates that it includes. */
  readonly includes: readonly string[];
}

const known = new WeakMap<SourceText, ReadonlyMap<string, Outline>>();

/** By the name of each `define`, and under the empty name, the rest. */
export function outlinesOf(file: SourceText): ReadonlyMap<string, Outline> {
  const outlines = known.get(file) ?? readOutlines(file);
  known.set(file, outlines);
  return outlines;
}

/** Whether a line's text, in which `PRINTED` stands for anything, could print this. */
export function couldPrint(written: string, printed: string): boolean {
  const [first = '', ...rest] = written.split(/\uE000+/u);
  const last = rest.pop();
  if (last === undefined) return first === printed;
  if (!printed.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    const found = printed.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return printed.length - last.length >= at && printed.endsWith(last);
}

/** One line of a template, without its indentation, as `couldPrint` takes it. */
export function patternOfLine(line: string): string {
  return masked(line, scanActions(line)).trim().replaceAll(CONTROL, PRINTED);
}

function masked(text: string, actions: readonly Action[]): string {
  const mask = ({ start, end, role }: Action): string => (role === 'output' ? PRINTED : CONTROL).repeat(end - start);
  return applySpanEdits(
    text,
    actions.map((action) => ({ ...action, text: mask(action) })),
  );
}

function readOutlines(file: SourceText): Map<string, Outline> {
  const actions = scanActions(file.text);
  const text = masked(file.text, actions);
  const parts = new Map<string, { spans: Span[]; includes: string[] }>([['', { spans: [], includes: [] }]]);
  let [name, start, depth] = ['', 0, 0];
  const enter = (next: string, at: number): void => {
    parts.get(name)?.spans.push({ start, end: at });
    if (next) parts.set(next, { spans: [], includes: [] });
    [name, start, depth] = [next, at, 1];
  };
  for (const action of actions) {
    const code = codeOf(file.text, action);
    const defined = /^define\s+"([^"]+)"/.exec(code)?.[1];
    if (defined) enter(defined, action.end);
    else if (name && (depth += depthChange(action.role)) === 0) enter('', action.start);
    for (const [, included = ''] of code.matchAll(/\b(?:include|template)\s+"([^"]+)"/g)) {
      parts.get(name)?.includes.push(included);
    }
  }
  enter('', text.length);
  return new Map(
    [...parts].map(([part, { spans, includes }]) => [
      part,
      { includes, nodes: spans.flatMap((span) => nodesIn(file, text, span)) },
    ]),
  );
}

function nodesIn(file: SourceText, text: string, span: Span): OutlineNode[] {
  const nodes: OutlineNode[] = [];
  let top: OutlineNode[] = [];
  let last: OutlineNode | undefined;
  let surroundings = { start: span.start, end: span.end };
  let previousEnd = span.start;
  const add = (node: Pick<OutlineNode, 'key' | 'keySpan' | 'value' | 'valueSpan' | 'indent'>): void => {
    let parent = last;
    // A list may stand at the indentation of its key.
    const holds = ({ indent, key }: OutlineNode): boolean =>
      indent < node.indent || (indent === node.indent && key !== undefined && node.key === undefined);
    while (parent && !holds(parent)) parent = parent.parent;
    last = { ...node, file, surroundings, parent, children: [], top };
    (parent?.children ?? top).push(last);
    nodes.push(last);
  };

  for (const { index, 0: line } of text.slice(span.start, span.end).matchAll(/[^\r\n]+/g)) {
    const [, lead = '', dashes = '', content = ''] = LINE.exec(line) ?? [];
    if (content.startsWith('---')) [top, last] = [[], undefined];
    const entry = ENTRY.exec(content);
    if (!dashes && !entry) continue;
    const lineStart = span.start + index;
    surroundings.end = nodes.length > 0 ? lineStart : span.end;
    surroundings = { start: previousEnd, end: span.end };
    previousEnd = lineStart + line.length;

    const indent = lead.replaceAll(CONTROL, '').length;
    const start = lineStart + lead.length + dashes.length;
    const written = content.slice(entry?.[0].length).replace(/(^|\s+)#.*/, '');
    const valueSpan = {
      start: start + (entry?.[0].length ?? 0),
      end: start + (entry?.[0].length ?? 0) + written.length,
    };
    // An `if` within the line may print any of its parts.
    const value = written.includes(CONTROL) ? PRINTED : written;
    for (const { index: column } of dashes.matchAll(/-/g)) {
      const dash = lineStart + lead.length + column;
      const isLast = !entry && column === dashes.lastIndexOf('-');
      add({ keySpan: { start: dash, end: dash + 1 }, value: isLast ? value : '', valueSpan, indent: indent + column });
    }
    const [, key] = entry ?? [];
    if (key === undefined) continue;
    const keySpan = { start, end: start + key.length };
    add({ key: unquoted(key).replaceAll(CONTROL, PRINTED), keySpan, value, valueSpan, indent: indent + dashes.length });
  }
  return nodes;
}

export function unquoted(text: string): string {
  return /^(["']).*\1$/.test(text) ? text.slice(1, -1) : text;
}
