import type * as Re2 from 're2js';

/** A CEL rule may take its pattern from the manifest, so the cache of compiled patterns needs a limit. */
const MOST_PATTERNS = 1000;
const compiled = new Map<string, Re2.RE2JS | undefined>();

/** A pattern in Go's dialect, which matches in linear time. One that Go would refuse gives `undefined`. */
export function compilePattern(pattern: string): Re2.RE2JS | undefined {
  if (!compiled.has(pattern)) {
    if (compiled.size >= MOST_PATTERNS) compiled.clear();
    compiled.set(pattern, compile(pattern));
  }
  return compiled.get(pattern);
}

function compile(pattern: string): Re2.RE2JS | undefined {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- it is large, and most files need no pattern
  const { RE2JS, RE2JSException } = require('re2js') as typeof Re2;
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}
