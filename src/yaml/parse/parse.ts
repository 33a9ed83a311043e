import { Branches, findActions } from '../template/actions';
import { type Mask, maskTemplate } from '../template/mask';
import { shifted, type Span, spansWithin } from '../text';
import { startsNodeWithAction } from '../tokens';
import type { YamlDocument, YamlFile } from '../tree';
import type { Template } from './any-form';
import { readDocument } from './document';

interface ParseOptions {
  /** The file lies in a chart, so `{{ }}` is an expression inside strings too. */
  readonly template?: boolean;
  /** Its unchanged documents before and after an edit are reused, by identity, and so is most of a large one. */
  readonly previous?: YamlFile;
}

/** What is remembered of a document, so that it is reused while its text stays the same. */
interface Memo {
  readonly lines: number;
  /** What it was read with, beside its text. */
  readonly template: Template | undefined;
  /** No node in it starts with an action. */
  ordinary: boolean;
}

const memos = new WeakMap<YamlDocument, Memo>();

/** Reads a file as kubectl does: it splits the text first, and then parses each document alone. */
export function parseYaml(written: string, { template = false, previous }: ParseOptions = {}): YamlFile {
  // A lone carriage return ends a line for YAML and for an editor. Nothing further on need know of it.
  const text = written.includes('\r') ? written.replace(/\r(?!\n)/g, '\n') : written;
  const templated = /\{[{%]/.test(text) && (template || isTemplate(text, previous));
  const mask = templated ? maskTemplate(text, findActions(text)) : undefined;
  const branches = new Branches(mask?.actions ?? []);

  let line = 0;
  const reused = new Set<YamlDocument>();
  const documents = split(mask?.text ?? text).map((span, index, { length }) => {
    const part = text.slice(span.start, span.end);
    const share = mask && shareOf(mask, span, branches.at(span.start).depth);
    let document = unchanged(previous, part, index, length);
    // What is remembered of a document goes by its identity, so a pasted copy must not share it.
    if (document && reused.has(document)) document = undefined;
    if (document) reused.add(document);
    let memo = document && memos.get(document);
    if (!document || !memo || !isSame(memo.template, share)) {
      // A slice would keep this version of the whole file in memory for as long as the document is reused.
      document = readDocument(previous ? structuredClone(part) : part, share, previous?.documents[index]?.document);
      memos.set(document, (memo = { lines: countLines(part), template: share, ordinary: false }));
    }
    memo.ordinary ||= !templated;
    line += memo.lines;
    return { document, offset: span.start, line: line - memo.lines };
  });
  return { documents };
}

function isTemplate(text: string, previous: YamlFile | undefined): boolean {
  return split(text).some(({ start, end }, index, { length }) => {
    const part = text.slice(start, end);
    const document = unchanged(previous, part, index, length);
    return !(document && memos.get(document)?.ordinary) && startsNodeWithAction(part);
  });
}

/** At every line that starts with `---`, and between the objects of a JSON stream. */
function split(text: string): Span[] {
  const isJson = /^\s*\{\s*"/.test(text);
  if (!isJson && !text.includes('\n---')) return [{ start: 0, end: text.length }];
  const boundaries = text.matchAll(isJson ? /\n---|\}\s*\n\{/g : /\n---/g);
  const starts = [0, ...Array.from(boundaries, ({ index, 0: found }) => index + found.lastIndexOf('\n') + 1)];
  return starts.map((start, index) => ({ start, end: starts[index + 1] ?? text.length }));
}

/** An edit leaves the other documents in their places, counted from the start or from the end. */
function unchanged(
  previous: YamlFile | undefined,
  text: string,
  index: number,
  count: number,
): YamlDocument | undefined {
  const [ahead, behind] = [previous?.documents[index]?.document, previous?.documents.at(index - count)?.document];
  return ahead?.text === text ? ahead : behind?.text === text ? behind : undefined;
}

function shareOf(mask: Mask, span: Span, depth: number): Template | undefined {
  const actions = shifted(spansWithin(mask.actions, span), -span.start);
  if (actions.length === 0 && depth <= 0) return undefined;
  const insertions = shifted(spansWithin(mask.insertions, span), -span.start);
  return { depth, mask: { text: structuredClone(mask.text.slice(span.start, span.end)), actions, insertions } };
}

function isSame(a: Template | undefined, b: Template | undefined): boolean {
  return a?.depth === b?.depth && a?.mask.text === b?.mask.text;
}

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
