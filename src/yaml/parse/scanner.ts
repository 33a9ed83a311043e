export const SPACE = 0x20;
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const HASH = 0x23;
const DASH = 0x2d;
export const COLON = 0x3a;

/** The column after the last line, so that every collection ends there. */
export const END = -1;

export class Uncommon extends Error {}
/** Thrown for every template and half-typed line, so its stack is not worked out each time. */
const GIVE_UP = new Uncommon();

export function giveUp(): never {
  throw GIVE_UP;
}

/** A place in a text, and the ways to move it over spaces, comments and line ends. */
export class Scanner {
  protected at = 0;
  /** Of the content that is to be read next. */
  protected column = 0;

  constructor(protected readonly text: string) {}

  protected isAtDash(): boolean {
    return this.text.charCodeAt(this.at) === DASH && !(this.text.charCodeAt(this.at + 1) > SPACE);
  }

  /** Only a comment may be left on the line. Goes on to the next line's content. */
  protected endLine(): void {
    if (!this.skipSpaces()) giveUp();
    this.at = this.text.indexOf('\n', this.at) + 1 || this.text.length;
    this.skipToContent();
  }

  /** From the start of a line. */
  protected skipToContent(): void {
    const { text } = this;
    while (this.skipIndentation() || text.charCodeAt(this.at) === HASH) {
      this.at = text.indexOf('\n', this.at) + 1;
      if (this.at > 0) continue;
      [this.at, this.column] = [text.length, END];
      return;
    }
  }

  /** Whether the line is blank. */
  protected skipIndentation(): boolean {
    const { text, at: start } = this;
    let at = start;
    while (text.charCodeAt(at) === SPACE) at++;
    this.at = at;
    this.column = at - start;
    return this.isAtLineEnd();
  }

  /** Whether the line has nothing more, or only a comment. */
  protected skipSpaces(): boolean {
    const { text } = this;
    while (text.charCodeAt(this.at) === SPACE) this.at++;
    return this.isAtLineEnd() || (text.charCodeAt(this.at) === HASH && text.charCodeAt(this.at - 1) === SPACE);
  }

  private isAtLineEnd(): boolean {
    const code = this.text.charCodeAt(this.at);
    return code === LINE_FEED || code === RETURN || this.at >= this.text.length;
  }

  protected tryTake(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    if (!pattern.test(this.text)) return false;
    this.at = pattern.lastIndex;
    return true;
  }

  protected take(pattern: RegExp): void {
    if (!this.tryTake(pattern)) giveUp();
  }
}
