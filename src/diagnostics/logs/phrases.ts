/** How many characters of a phrase the index looks at. No phrase may be shorter. */
const WINDOW = 6;
const BITS_A_CHARACTER = 5;
const WINDOW_MASK = 2 ** (WINDOW * BITS_A_CHARACTER) - 1;
const SLOT_BITS = 16;

/**
 * Finds which of many phrases a text holds, in one pass with a rolling hash. A regular expression of as many
 * alternatives tries each of them at every character, which is too slow for every line of a log.
 */
export class PhraseIndex<T> {
  private readonly slots = new Uint16Array(2 ** SLOT_BITS);
  private readonly buckets: (readonly [phrase: string, value: T])[][] = [[]];

  constructor(entries: Iterable<readonly [phrase: string, value: T]>) {
    for (const entry of entries) {
      const [phrase] = entry;
      if (phrase.length < WINDOW) throw new Error(`The phrase "${phrase}" is shorter than ${WINDOW} characters.`);
      let hash = 0;
      for (let at = 0; at < phrase.length; at++) hash = roll(hash, phrase.charCodeAt(at));
      const bucket = (this.slots[slotOf(hash)] ||= this.buckets.push([]) - 1);
      this.buckets[bucket]?.push(entry);
    }
  }

  /** The values of the phrases in the text, or undefined for none, which is the usual case and allocates nothing. */
  find(text: string): Set<T> | undefined {
    const { slots } = this;
    let found: Set<T> | undefined;
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      const bucket = slots[slotOf(hash)];
      if (!bucket) continue;
      for (const [phrase, value] of this.buckets[bucket] ?? []) {
        if (text.endsWith(phrase, at + 1)) (found ??= new Set()).add(value);
      }
    }
    return found;
  }
}

function roll(hash: number, character: number): number {
  return ((hash << BITS_A_CHARACTER) ^ character) & WINDOW_MASK;
}

function slotOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS);
}

/** The longest run of plain words in every match of the pattern. It holds nothing that a logger would escape. */
export function phraseOf(pattern: RegExp): string {
  let outline = pattern.source.replace(/\\([.()[\]*])|\\.|\[(?:\\.|[^\]\\])*\]/g, '~');
  while (outline.includes('(')) outline = outline.replace(/\([^()]*\)/g, '~');
  if (outline.includes('|') || pattern.ignoreCase) throw new Error(`${String(pattern)} has no phrase of its own.`);
  const runs = outline.replace(/.(?:[?*+]|\{[\d,]+\})/g, '~').match(/[\w :,=-]+/g) ?? [];
  return runs.map((run) => run.trim()).reduce((longest, run) => (run.length > longest.length ? run : longest), '');
}
