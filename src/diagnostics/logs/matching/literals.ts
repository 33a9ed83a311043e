// The plain words of a pattern, by which the texts that it could match are found.

/** Shorter phrases, such as "failed", are in too many errors to rule a pattern out. */
const TELLING_LENGTH = 10;
const SHORTEST = 4;

/** The longest literal text that every match must hold. It has only characters that no logger escapes. */
export function phraseOf(pattern: RegExp): string {
  const outline = withoutGroups(outlineOf(pattern));
  if (outline.includes('|') || pattern.ignoreCase) throw new Error(`${String(pattern)} has no phrase of its own.`);
  return longestRun(outline);
}

/** Phrases of which every match holds one. A short phrase is bettered by spelling out a choice: `(?:a|b) to`. */
export function phrasesOf(pattern: RegExp, phrase = phraseOf(pattern)): string[] {
  let best = [phrase];
  if (shortestOf(best) >= TELLING_LENGTH) return best;
  const outline = outlineOf(pattern);
  for (const { 0: choice, 1: options = '', index } of outline.matchAll(/\(\?:([^()]+)\)(?![?*+{])/g)) {
    const [before, after] = [outline.slice(0, index), outline.slice(index + choice.length)];
    const phrases = options.split('|').map((option) => longestRun(withoutGroups(before + option + after)));
    if (shortestOf(phrases) > shortestOf(best)) best = phrases;
  }
  return best;
}

/** The source with a tilde for each escape and each set of characters. */
function outlineOf({ source }: RegExp): string {
  return source.replace(/\\.|\[(?:\\.|[^\]\\])*\]/g, '~');
}

function withoutGroups(outline: string): string {
  return outline.includes('(') ? withoutGroups(outline.replace(/\([^()]*\)/g, '~')) : outline;
}

function longestRun(outline: string): string {
  const runs = outline.replace(/.(?:[?*+]|\{[\d,]+\})/g, '~').match(/"?[\w :,=-]+/g) ?? [];
  const phrase = longestOf(runs.map((run) => run.trim()));
  // The spaces around a short word make it long enough to be indexed.
  return phrase.length < SHORTEST ? longestOf(runs) : phrase;
}

function longestOf(texts: readonly string[]): string {
  return texts.reduce((longest, text) => (text.length > longest.length ? text : longest), '');
}

function shortestOf(texts: readonly string[]): number {
  return Math.min(...texts.map(({ length }) => length));
}
