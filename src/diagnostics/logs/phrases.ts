const WINDOW = 4;

interface Phrase<T> {
  readonly bytes: Uint8Array;
  readonly value: T;
  /** The last byte of the window by which it is indexed. */
  readonly anchor: number;
}

const UTF8 = new TextEncoder();
/** The text that is being searched. V8 reads an array several times faster than a slice of a string. */
let scratch = new Uint8Array(0);

/**
 * Finds which of many phrases a text holds, in one pass with a rolling hash of four bytes. A regular expression of as
 * many alternatives tries each of them at every character, which is too slow for every line of a log.
 */
export class PhraseIndex<T> {
  /** By the hash of a phrase's window, the number of its bucket. Bucket 0 is empty. */
  private readonly slots = new Uint16Array(0x10000);
  private readonly buckets: Phrase<T>[][] = [[]];

  constructor(phrases: Iterable<readonly [text: string, value: T]>) {
    for (const [text, value] of phrases) {
      const bytes = UTF8.encode(text);
      if (bytes.length < WINDOW) throw new Error(`The phrase "${text}" is shorter than ${WINDOW} bytes.`);
      // A window across two words is in far fewer healthy lines than the end of one.
      const space = bytes.indexOf(0x20, 2);
      const anchor = space > 0 && space + 1 < bytes.length ? space + 1 : bytes.length - 1;
      const bucket = (this.slots[bytes.subarray(0, anchor + 1).reduce(roll, 0)] ||= this.buckets.push([]) - 1);
      this.buckets[bucket]?.push({ bytes, value, anchor });
    }
  }

  /** The values of the phrases in the text, up to `most`, or undefined for none. */
  find(text: string, most = Infinity): T[] | undefined {
    if (scratch.length < text.length * 3) scratch = new Uint8Array(text.length * 6);
    const bytes = scratch;
    const { slots } = this;
    const length = UTF8.encodeInto(text, bytes).written;
    let found: T[] | undefined;
    for (let at = 0, hash = 0; at < length; at++) {
      hash = roll(hash, bytes[at] ?? 0);
      const bucket = slots[hash];
      if (!bucket) continue;
      for (const phrase of this.buckets[bucket] ?? []) {
        if (!standsAt(phrase.bytes, at - phrase.anchor, length)) continue;
        found ??= [];
        if (!found.includes(phrase.value) && found.push(phrase.value) >= most) return found;
      }
    }
    return found;
  }
}

function roll(hash: number, byte: number): number {
  return ((hash << 4) ^ byte) & 0xffff;
}

function standsAt(phrase: Uint8Array, start: number, textLength: number): boolean {
  if (start < 0 || start + phrase.length > textLength) return false;
  for (let index = 0; index < phrase.length; index++) if (scratch[start + index] !== phrase[index]) return false;
  return true;
}

/** The longest run of plain words in every match of the pattern. No logger's escapes can fall inside it. */
export function phraseOf(pattern: RegExp): string {
  let outline = pattern.source.replace(/\\.|\[(?:\\.|[^\]\\])*\]/g, '~');
  while (outline.includes('(')) outline = outline.replace(/\([^()]*\)/g, '~');
  if (outline.includes('|') || pattern.ignoreCase) throw new Error(`${String(pattern)} has no phrase of its own.`);
  const runs = outline.replace(/.(?:[?*+]|\{[\d,]+\})/g, '~').match(/"?[\w :,=-]+/g) ?? [];
  return runs.map((run) => run.trim()).reduce((longest, run) => (run.length > longest.length ? run : longest), '');
}
