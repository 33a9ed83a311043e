/** A text is sampled in windows of this many bytes. */
const WINDOW = 4;
/** A window is taken only this often, so a phrase is indexed by as many windows in a row, and one of them is seen. */
const STRIDE = 3;
/** Of a window's outer bytes only five bits count, so one that reaches past a short phrase has 32 forms, not 256. */
const WINDOW_MASK = 0x1fffff1f;
const OUTSIDE_FORMS = 32;
/** The tables have 2 ** HASH_BITS slots, few enough to stay in the processor's cache. */
const HASH_BITS = 15;
/** After this many bytes of text, it is known which windows are common in it. */
const SAMPLE_BYTES = 2 ** 18;

interface Phrase<T> {
  readonly bytes: Uint8Array;
  readonly value: T;
}

/** One window of one phrase, in a chain of those with the same hash. */
interface Link<T> {
  readonly window: number;
  readonly phrase: Phrase<T>;
  /** Where in the phrase the window starts. */
  readonly offset: number;
  readonly next: Link<T> | undefined;
}

interface Table<T> {
  /** Has two bits for each window. Nearly all are 0, so most windows of a text cost one read. */
  readonly filter: Int32Array;
  readonly chains: readonly (Link<T> | undefined)[];
}

const UTF8 = new TextEncoder();
/** The text that is being searched, after one spare byte. V8 reads an array several times faster than a string. */
let scratch = scratchOf(0);

/**
 * Finds which of many phrases a text holds, in one pass with a hash of four bytes at a time. A regular expression of as
 * many alternatives tries each of them at every character, which is too slow for every line of a log.
 *
 * A log repeats itself, so once some text has been seen, each phrase is indexed anew by the part that was rarest in it.
 * That changes only the speed.
 */
export class PhraseIndex<T> {
  private readonly phrases: readonly Phrase<T>[];
  /** How often the windows of each hash came in the text so far. */
  private readonly counts = new Uint32Array(2 ** HASH_BITS);
  private sampled = 0;
  private table: Table<T> | undefined;

  constructor(phrases: readonly (readonly [text: string, value: T])[]) {
    this.phrases = phrases.map(([text, value]) => {
      const bytes = UTF8.encode(text);
      if (bytes.length < WINDOW) throw new Error(`The phrase "${text}" is shorter than ${WINDOW} bytes.`);
      return { bytes, value };
    });
  }

  /** The values of the phrases in the text, up to `most`, or undefined for none. */
  find(text: string, most = Infinity): T[] | undefined {
    if (scratch.bytes.length < text.length * 3 + WINDOW) scratch = scratchOf(text.length * 6 + WINDOW);
    const { bytes, view } = scratch;
    const length = UTF8.encodeInto(text, bytes).written;
    if (this.sampled < SAMPLE_BYTES) this.sample(view, length);
    const { filter, chains } = (this.table ??= tableOf(
      this.phrases,
      this.sampled < SAMPLE_BYTES ? undefined : this.counts,
    ));
    let found: T[] | undefined;
    // The view starts a byte before the text, and the last window may end a byte after it.
    for (let at = 0; (at = nextWindow(view, filter, at, length + 2 - WINDOW)) >= 0; at += STRIDE) {
      const window = view.getInt32(at, true) & WINDOW_MASK;
      for (let link = chains[slotOf(window)]; link; link = link.next) {
        if (link.window !== window || !standsAt(link.phrase.bytes, bytes, at - 1 - link.offset, length)) continue;
        found ??= [];
        if (!found.includes(link.phrase.value) && found.push(link.phrase.value) >= most) return found;
      }
    }
    return found;
  }

  private sample(view: DataView, length: number): void {
    for (let at = 0; at + WINDOW <= length + 1; at++) {
      const slot = slotOf(view.getInt32(at, true) & WINDOW_MASK);
      this.counts[slot] = (this.counts[slot] ?? 0) + 1;
    }
    this.sampled += length;
    if (this.sampled >= SAMPLE_BYTES) this.table = undefined;
  }
}

function scratchOf(size: number): { bytes: Uint8Array; view: DataView } {
  const buffer = new ArrayBuffer(size + 1);
  return { bytes: new Uint8Array(buffer, 1), view: new DataView(buffer) };
}

function tableOf<T>(phrases: readonly Phrase<T>[], counts: Uint32Array | undefined): Table<T> {
  const filter = new Int32Array(2 ** HASH_BITS);
  const chains = new Array<Link<T> | undefined>(2 ** HASH_BITS).fill(undefined);
  for (const phrase of phrases) {
    const { bytes } = phrase;
    const first = bytes.length === WINDOW ? -1 : counts ? rarestPlace(bytes, counts) : 0;
    for (let offset = first; offset < first + STRIDE; offset++) {
      const forms = offset < 0 || offset + WINDOW > bytes.length ? OUTSIDE_FORMS : 1;
      const known = windowAt(bytes, offset);
      for (let outside = 0; outside < forms; outside++) {
        const window = known | (offset < 0 ? outside : outside << 24);
        const slot = slotOf(window);
        filter[slot] = (filter[slot] ?? 0) | bitsOf(window);
        chains[slot] = { window, phrase, offset, next: chains[slot] };
      }
    }
  }
  return { filter, chains };
}

/** Where in a phrase the windows start that were least common. */
function rarestPlace(bytes: Uint8Array, counts: Uint32Array): number {
  let [best, least] = [0, Infinity];
  for (let first = 0; least > 0 && first + STRIDE - 1 + WINDOW <= bytes.length; first++) {
    let sum = 0;
    for (let at = first; at < first + STRIDE; at++) sum += counts[slotOf(windowAt(bytes, at))] ?? 0;
    if (sum < least) [best, least] = [first, sum];
  }
  return best;
}

function windowAt(bytes: Uint8Array, offset: number): number {
  let window = 0;
  for (let index = 0; index < WINDOW; index++) window |= (bytes[offset + index] ?? 0) << (8 * index);
  return window & WINDOW_MASK;
}

/** Every line of a log goes through this loop, and V8 compiles it best on its own. */
function nextWindow(view: DataView, filter: Int32Array, from: number, last: number): number {
  for (let at = from; at <= last; at += STRIDE) {
    const window = view.getInt32(at, true) & WINDOW_MASK;
    const bits = bitsOf(window);
    if (((filter[slotOf(window)] ?? 0) & bits) === bits) return at;
  }
  return -1;
}

function slotOf(window: number): number {
  return Math.imul(window, 0x9e3779b1) >>> (32 - HASH_BITS);
}

function bitsOf(window: number): number {
  const hash = Math.imul(window, 0x85ebca6b);
  return (1 << (hash >>> 27)) | (1 << (hash >>> 22));
}

function standsAt(phrase: Uint8Array, text: Uint8Array, start: number, textLength: number): boolean {
  if (start < 0 || start + phrase.length > textLength) return false;
  for (let index = 0; index < phrase.length; index++) if (text[start + index] !== phrase[index]) return false;
  return true;
}
