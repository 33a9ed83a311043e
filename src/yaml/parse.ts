import { readDocument, type Template } from './document';
import { Branches, findActions } from './template-actions';
import { maskTemplate } from './template-mask';
import { shifted, type Span, spansWithin } from './text';
import { startsNodeWithAction } from './tokens';
import type { YamlDocument, YamlFile } from './tree';

export interface ParseOptions {
  /** The file lies in a chart, so `{{ }}` is an expression inside strings too. */
  readonly template?: boolean;
  /** Its documents whose text is unchanged are reused, by identity. */
  readonly previous?: YamlFile;
}

/** What a document was read with, beside its text. */
const templates = new WeakMap<YamlDocument, Template>();
/** Documents in which no node starts with an action, so that an edit need not look again. */
const ordinary = new WeakSet<YamlDocument>();

/** Reads a file as kubectl does: it splits the text first, and then parses each document alone. */
export function parseYaml(text: string, { template = false, previous }: ParseOptions = {}): YamlFile {
  const known = new Map(previous?.documents.map(({ document }) => [document.text, document]));
  const betraysTemplate = ({ start, end }: Span): boolean => {
    const part = text.slice(start, end);
    const document = known.get(part);
    return !(document && ordinary.has(document)) && startsNodeWithAction(part);
  };
  const templated = /\{[{%]/.test(text) && (template || split(text).some(betraysTemplate));
  const mask = maskTemplate(text, templated ? findActions(text) : []);
  const branches = new Branches(mask.actions);

  const templateIn = (span: Span): Template | undefined => {
    const { depth } = branches.at(span.start);
    const actions = shifted(spansWithin(mask.actions, span), -span.start);
    if (actions.length === 0 && depth <= 0) return undefined;
    const insertions = shifted(spansWithin(mask.insertions, span), -span.start);
    return { depth, mask: { text: structuredClone(mask.text.slice(span.start, span.end)), actions, insertions } };
  };

  let line = 0;
  const documents = split(mask.text).map((span) => {
    const [part, share] = [text.slice(span.start, span.end), templateIn(span)];
    let document = known.get(part);
    if (!document || !isSame(templates.get(document), share)) {
      // A slice would keep this version of the whole file in memory for as long as the document is reused.
      document = readDocument(previous ? structuredClone(part) : part, share);
      if (share) templates.set(document, share);
    }
    if (!templated) ordinary.add(document);
    const placed = { document, offset: span.start, line };
    if (span.end < text.length) line += countLines(part);
    return placed;
  });
  return { documents };
}

/** At every line that starts with `---`, and between the objects of a JSON stream. */
function split(text: string): Span[] {
  const isJson = /^\s*\{\s*"/.test(text);
  const boundaries = text.matchAll(isJson ? /\n(?=---)|\}\s*\n(?=\{)/g : /\n(?=---)/g);
  const starts = [0, ...Array.from(boundaries, (found) => found.index + found[0].length)];
  return starts.map((start, index) => ({ start, end: starts[index + 1] ?? text.length }));
}

function isSame(a: Template | undefined, b: Template | undefined): boolean {
  return a?.depth === b?.depth && a?.mask.text === b?.mask.text;
}

function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  // An editor breaks the line at a lone carriage return too.
  return lines + (text.match(/\r(?!\n)/g)?.length ?? 0);
}
