import type { Span } from '../yaml/text';

/** Stands for the word being typed. */
export const GAP = '__gap__';

const WORD_CHARACTER = /[\w./-]/;

/** The word that is being typed, and the document as it will be once some word is there. */
export interface Gap {
  readonly span: Span;
  /** The space that must come first, right after a colon or a dash. */
  readonly lead: string;
  /** The quote that the word stands in, if any. */
  readonly quote: string;
  /** Should the word be a key, it has no colon yet. */
  readonly needsColon: boolean;
  /** The document is JSON, where every string is quoted. */
  readonly isJson: boolean;
  /** Nothing after it belongs to it, so lines can be added below it. */
  readonly standsAlone: boolean;
  /** How far the dashes of list items have moved it from its line's indentation. */
  readonly dashWidth: number;
  readonly repaired: string;
}

/** Half-typed text rarely parses, and a blank line has no node. With the gap filled, the parser tells where we are. */
export function gapAt(text: string, offset: number): Gap {
  let [start, end] = [offset, offset];
  while (WORD_CHARACTER.test(text.charAt(start - 1))) start--;
  while (WORD_CHARACTER.test(text.charAt(end))) end++;
  while (text[start] === '-' && start < offset) start++;

  const before = text.slice(text.slice(0, start).lastIndexOf('\n') + 1, start);
  const after = text.slice(end);
  const lead = /(:|(?<!-)-)$/.test(before) ? ' ' : '';
  const quote = /["']$/.exec(before)?.[0] ?? '';
  const needsColon = !quote && !/^[ \t]*:/.test(after);
  const startsKey = needsColon && (/^[ \t]*(- +)*-?$/.test(before) || before.trimEnd().endsWith('{'));
  const closing = after.startsWith(quote) ? '' : quote;
  const repaired = text.slice(0, start) + lead + GAP + closing + (startsKey ? ': ' : '') + after;
  const isJson = /^\s*\{\s*"/.test(text);
  const [, indent = '', dash] = /\n( *)(?:(- )|[^\s#])/.exec(after) ?? [];
  const hasBody = indent.length + Number(dash !== undefined && before.trim() === '') > (before + lead).length;
  const standsAlone = /^[ \t]*(#|\r|\n|$)/.test(after) && !hasBody;
  const dashWidth = (before + lead).trimStart().length;
  return { span: { start, end }, lead, quote, needsColon, isJson, standsAlone, dashWidth, repaired };
}
