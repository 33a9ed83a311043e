import { CST, Lexer } from 'yaml';
import type { Span } from './text';

interface Token extends Span {
  readonly type: CST.TokenType | 'text' | null;
  readonly source: string;
}

/** The library's tokens with their places. A plain scalar and the body of a block scalar are `text`. */
export function* tokensOf(text: string, from = 0): Generator<Token> {
  let start = from;
  let atText = false;
  for (const source of new Lexer().lex(text.slice(from))) {
    const type: Token['type'] = atText ? 'text' : CST.tokenType(source);
    atText = type === 'scalar';
    if (type === 'scalar' || type === 'doc-mode') continue;
    const end = type === 'flow-error-end' ? start : start + source.length;
    yield { type, source, start, end };
    start = end;
  }
}

/** Whether a node starts with `{{` or `{%`, which no manifest does. Inside a string they may be another tool's. */
export function startsNodeWithAction(text: string): boolean {
  if (!/\{[{%]/.test(text)) return false;
  for (const { type, start } of tokensOf(text)) {
    if (type === 'flow-map-start' && /[{%]/.test(text.charAt(start + 1))) return true;
  }
  return false;
}

export function holdsAnchor(text: string): boolean {
  return text.includes('&') && [...tokensOf(text)].some(({ type }) => type === 'anchor');
}

export function commentsIn(text: string): string[] {
  if (!text.includes('#')) return [];
  return [...tokensOf(text)].filter(({ type }) => type === 'comment').map(({ source }) => source.trimEnd());
}
