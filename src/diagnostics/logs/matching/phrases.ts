/** A text is sampled in windows of this many bytes. */
const WINDOW = 4;
/** A window is taken only this often, so a phrase is indexed by as many windows in a row, and one of them is seen. */
const STRIDE = 3;
/** The filter has to stay in the processor's cache. */
const FILTER_BITS = 20;
const CHAIN_BITS = 15;

interface Phrase<T> {
  readonly bytes: Uint8Array;
  readonly value: T;
  /** Where in the phrase the window starts by which it is found. */
  readonly offset: number;
}

const UTF8 = new TextEncoder();
/** What nearly every line of a controller's log holds. A phrase is best indexed by none of it. */
const EVERYDAY = UTF8.encode(
  'time="timestamp level=info message namespace object controllerGroup controller-runtime reconcileID resource https',
);
/** The text that is being searched, after one spare byte. V8 reads an array several times faster than a string. */
let scratch = scratchOf(0);

/**
 * Finds which of many phrases a text holds, in one pass with a hash of four bytes at a time. A regular expression of as
 * many alternatives tries each of them at every character, which is too slow for every line of a log.
 */
export class PhraseIndex<T> {
  /** Has a bit for the hash of each window. Nearly all are 0, so most windows of a text cost one read. */
  private readonly filter = new Int32Array(2 ** (FILTER_BITS - 5));
  /** A hash table, because a Map is several times slower: the first link of each chain. Link 0 ends a chain. */
  private readonly chains = new Int32Array(2 ** CHAIN_BITS);
  private readonly nextLinks = [0];
  private readonly windows = [0];
  private readonly phrases: (Phrase<T> | undefined)[] = [undefined];

  constructor(phrases: readonly (readonly [text: string, value: T])[]) {
    const encoded = phrases.map(([text, value]) => {
      const bytes = UTF8.encode(text);
      if (bytes.length < WINDOW) throw new Error(`The phrase "${text}" is shorter than ${WINDOW} bytes.`);
      return { bytes, value };
    });
    const uses = usesOfWindows([...encoded.map(({ bytes }) => bytes), ...new Array<Uint8Array>(30).fill(EVERYDAY)]);
    for (const { bytes, value } of encoded) {
      const first = rarestPlace(bytes, uses);
      for (let offset = first; offset < first + STRIDE; offset++) this.add({ bytes, value, offset });
    }
  }

  /** The values of the phrases in the text, up to `most`, or undefined for none. */
  find(text: string, most = Infinity): T[] | undefined {
    if (scratch.bytes.length < text.length * 3 + WINDOW) scratch = scratchOf(text.length * 6 + WINDOW);
    const { bytes, view } = scratch;
    const length = UTF8.encodeInto(text, bytes).written;
    let found: T[] | undefined;
    // The view starts a byte before the text, and the last window may end a byte after it.
    for (let at = 0; (at = nextWindow(view, this.filter, at, length + 2 - WINDOW)) >= 0; at += STRIDE) {
      const window = view.getInt32(at, true);
      for (let link = this.chains[hash(window, CHAIN_BITS)]; link; link = this.nextLinks[link]) {
        const phrase = this.windows[link] === window ? this.phrases[link] : undefined;
        if (!phrase || !standsAt(phrase.bytes, bytes, at - 1 - phrase.offset, length)) continue;
        found ??= [];
        if (!found.includes(phrase.value) && found.push(phrase.value) >= most) return found;
      }
    }
    return found;
  }

  private add(phrase: Phrase<T>): void {
    const { bytes, offset } = phrase;
    // A window that reaches past a short phrase can have any byte there.
    const values = offset < 0 || offset + WINDOW > bytes.length ? 256 : 1;
    for (let outside = 0; outside < values; outside++) {
      const window = windowAt(bytes, offset, outside);
      const key = hash(window, FILTER_BITS);
      this.filter[key >>> 5] = (this.filter[key >>> 5] ?? 0) | (1 << key);
      const chain = hash(window, CHAIN_BITS);
      this.nextLinks.push(this.chains[chain] ?? 0);
      this.windows.push(window);
      this.chains[chain] = this.phrases.push(phrase) - 1;
    }
  }
}

function scratchOf(size: number): { bytes: Uint8Array; view: DataView } {
  const buffer = new ArrayBuffer(size + 1);
  return { bytes: new Uint8Array(buffer, 1), view: new DataView(buffer) };
}

/** A window that many phrases hold, such as " for", is common in logs too. */
function usesOfWindows(phrases: readonly Uint8Array[]): Uint16Array {
  const uses = new Uint16Array(2 ** CHAIN_BITS);
  for (const bytes of phrases) {
    for (let at = 0; at + WINDOW <= bytes.length; at++) {
      const key = hash(windowAt(bytes, at), CHAIN_BITS);
      uses[key] = (uses[key] ?? 0) + 1;
    }
  }
  return uses;
}

/** Where the windows of a phrase start. Those of a short one reach a byte past one or both of its ends. */
function rarestPlace(bytes: Uint8Array, uses: Uint16Array): number {
  let [best, least] = [bytes.length === WINDOW ? -1 : 0, Infinity];
  for (let first = 0; first + STRIDE - 1 + WINDOW <= bytes.length; first++) {
    // Two given words meet less often than either occurs, so windows that span a space are better.
    let sum = bytes[first + 2] === 0x20 || bytes[first + 3] === 0x20 ? 0 : STRIDE;
    for (let at = first; at < first + STRIDE; at++) sum += uses[hash(windowAt(bytes, at), CHAIN_BITS)] ?? 0;
    if (sum < least) [best, least] = [first, sum];
  }
  return best;
}

function windowAt(bytes: Uint8Array, offset: number, outside = 0): number {
  let window = 0;
  for (let index = 0; index < WINDOW; index++) window |= (bytes[offset + index] ?? outside) << (8 * index);
  return window;
}

/** Every line of a log goes through this loop, and V8 compiles it best on its own. */
function nextWindow(view: DataView, filter: Int32Array, from: number, last: number): number {
  for (let at = from; at <= last; at += STRIDE) {
    const key = hash(view.getInt32(at, true), FILTER_BITS);
    if (((filter[key >>> 5] ?? 0) & (1 << key)) !== 0) return at;
  }
  return -1;
}

function hash(window: number, bits: number): number {
  return Math.imul(window, 0x9e3779b1) >>> (32 - bits);
}

function standsAt(phrase: Uint8Array, text: Uint8Array, start: number, textLength: number): boolean {
  if (start < 0 || start + phrase.length > textLength) return false;
  for (let index = 0; index < phrase.length; index++) if (text[start + index] !== phrase[index]) return false;
  return true;
}
