/** Each phrase is indexed by one window of this many of its bytes. */
const WINDOW = 4;

interface Phrase<T> {
  readonly bytes: Uint8Array;
  readonly value: T;
  /** Where the window by which it is indexed starts. */
  readonly anchor: number;
}

const UTF8 = new TextEncoder();
/** The text that is being searched. V8 reads an array several times faster than a slice of a string. */
let scratch = { bytes: new Uint8Array(0), view: new DataView(new ArrayBuffer(0)) };

/**
 * Finds which of many phrases a text holds, in one pass with a hash of four bytes at a time. A regular expression of as
 * many alternatives tries each of them at every character, which is too slow for every line of a log.
 */
export class PhraseIndex<T> {
  /** Has a 1 at the hash of each phrase's window. It is mostly 0, so most windows of a text need no map lookup. */
  private readonly filter = new Uint8Array(2 ** 18);
  private readonly byWindow = new Map<number, Phrase<T>[]>();

  constructor(phrases: Iterable<readonly [text: string, value: T]>) {
    for (const [text, value] of phrases) {
      const bytes = UTF8.encode(text);
      if (bytes.length < WINDOW) throw new Error(`The phrase "${text}" is shorter than ${WINDOW} bytes.`);
      // Word endings such as "ing " are common, so take a window that spans two words, or the middle of one.
      const space = bytes.indexOf(0x20, 2);
      const anchor = space > 0 && space + 1 < bytes.length ? space - 2 : (bytes.length - WINDOW) >> 1;
      const window = new DataView(bytes.buffer).getInt32(anchor, true);
      this.filter[hash(window)] = 1;
      this.byWindow.set(window, [...(this.byWindow.get(window) ?? []), { bytes, value, anchor }]);
    }
  }

  /** The values of the phrases in the text, up to `most`, or undefined for none. */
  find(text: string, most = Infinity): T[] | undefined {
    if (scratch.bytes.length < text.length * 3) {
      const bytes = new Uint8Array(text.length * 6);
      scratch = { bytes, view: new DataView(bytes.buffer) };
    }
    const { bytes, view } = scratch;
    const length = UTF8.encodeInto(text, bytes).written;
    let found: T[] | undefined;
    for (let at = 0; (at = nextWindow(view, this.filter, at, length - WINDOW)) >= 0; at++) {
      for (const phrase of this.byWindow.get(view.getInt32(at, true)) ?? []) {
        if (!standsAt(phrase.bytes, bytes, at - phrase.anchor, length)) continue;
        found ??= [];
        if (!found.includes(phrase.value) && found.push(phrase.value) >= most) return found;
      }
    }
    return found;
  }
}

/** Every byte of a log goes through this loop, and V8 compiles it best on its own. */
function nextWindow(view: DataView, filter: Uint8Array, from: number, last: number): number {
  for (let at = from; at <= last; at++) if (filter[hash(view.getInt32(at, true))] !== 0) return at;
  return -1;
}

function hash(window: number): number {
  return Math.imul(window, 0x9e3779b1) >>> 14;
}

function standsAt(phrase: Uint8Array, text: Uint8Array, start: number, textLength: number): boolean {
  if (start < 0 || start + phrase.length > textLength) return false;
  for (let index = 0; index < phrase.length; index++) if (text[start + index] !== phrase[index]) return false;
  return true;
}

/** The longest literal text that every match must hold. It has only characters that no logger escapes. */
export function phraseOf(pattern: RegExp): string {
  let outline = pattern.source.replace(/\\.|\[(?:\\.|[^\]\\])*\]/g, '~');
  while (outline.includes('(')) outline = outline.replace(/\([^()]*\)/g, '~');
  if (outline.includes('|') || pattern.ignoreCase) throw new Error(`${String(pattern)} has no phrase of its own.`);
  const runs = outline.replace(/.(?:[?*+]|\{[\d,]+\})/g, '~').match(/"?[\w :,=-]+/g) ?? [];
  return runs.map((run) => run.trim()).reduce((longest, run) => (run.length > longest.length ? run : longest), '');
}
