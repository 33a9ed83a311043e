import { Composer, type CST, type Document, Lexer, type ParsedNode, Parser, type YAMLError } from 'yaml';
import { lineEndAt } from '../text';
import type { YamlError } from '../tree';
import { TAB_MESSAGE } from './dialect';
import { LimitExceeded, MAX_NESTING } from './limits';

/** The library's reading of one document: structure and strings, with no types. */
export interface Syntax {
  readonly contents: ParsedNode | null;
  readonly errors: readonly YamlError[];
}

// The library's check for equal keys is quadratic, and its types are not kubectl's.
const OPTIONS = { schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false, merge: false } as const;

/** Errors of the library for text that kubectl accepts. */
const TOLERATED = /^Comments must be separated|^Invalid escape sequence \\'|^Block scalars with more-indented leading/;

/** After this many tokens that fit nowhere, parsing stops. */
const MAX_STRAY_TOKENS = 100;

export function readSyntax(text: string): Syntax {
  const document = compose(topLevelTokens(text), text.length);
  const errors = document?.errors.filter(({ message }) => !TOLERATED.test(message)) ?? [];
  return {
    contents: document?.contents ?? null,
    errors: errors.sort((a, b) => a.pos[0] - b.pos[0]).map((error) => describe(text, error)),
  };
}

function compose(tokens: readonly CST.Token[], end: number): Document.Parsed | undefined {
  // The library makes an Error of each complaint, and in broken text their stack traces cost more than all else.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    const [document] = new Composer(OPTIONS).compose(tokens, true, end);
    return document;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function topLevelTokens(text: string): CST.Token[] {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let strays = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      tokens.push(token);
      if (token.type === 'error') strays++;
      // kubectl ignores what follows a `...` line.
      if (token.type === 'doc-end') return tokens;
    }
    if (strays > MAX_STRAY_TOKENS) break;
    // Beside the collections, the stack holds the document and a scalar.
    if (parser.stack.length > MAX_NESTING + 2) {
      throw new LimitExceeded('nesting', { start: parser.offset - 1, end: parser.offset });
    }
  }
  return [...tokens, ...parser.end()];
}

const NO_COLON = 'This line needs a colon and a space after its key.';

const PLAIN_WORDS: Partial<Record<YAMLError['code'], string>> = {
  BAD_ALIAS: 'A string that starts with * or & must be quoted.',
  BLOCK_AS_IMPLICIT_KEY: 'A value cannot hold ": ". Quote it, or check the indentation of the next line.',
  MULTILINE_IMPLICIT_KEY: 'This line has no colon after its key, or the next line is indented wrongly.',
  TAB_AS_INDENT: TAB_MESSAGE,
};

function describe(text: string, { code, message, pos }: YAMLError): YamlError {
  const at = Math.max(0, Math.min(pos[0], text.trimEnd().length - 1));
  // A fault of indentation is given at the margin, far from the word that is out of line.
  const [, indent = '', word = ''] = /^( +)([^\s:]+)/.exec(text.slice(at, lineEndAt(text, at))) ?? [];
  const start = at + indent.length;
  const end = Math.min(Math.max(pos[1], start + Math.max(1, word.length)), text.length);
  return {
    // What the library quotes after a colon may be a Secret's value.
    message:
      PLAIN_WORDS[code] ?? message.replace(/(?<=\w): [^]*|$/, '.').replace(/^Implicit map keys need.*/, NO_COLON),
    span: { start, end: start + lineEndAt(text.slice(start, end), 0) },
  };
}
