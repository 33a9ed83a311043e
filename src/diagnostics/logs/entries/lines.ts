/** Of a longer line or entry, only this many characters are read. */
export const MAX_LENGTH = 65_536;
/** A pasted session is short, so below this line only what is marked as an error counts. */
export const SESSION_LINES = 500;

/** Cuts chunks into lines, at the line ends that an editor knows: LF, CRLF and CR. */
export class LineSplitter {
  /** What has come since the last line end. It keeps one character over the limit, to show that it was cut. */
  unfinished = '';
  private afterReturn = false;

  constructor(private readonly onLine: (line: string) => void) {}

  write(chunk: string): void {
    if (chunk === '') return;
    let start = this.afterReturn && chunk.startsWith('\n') ? 1 : 0;
    this.afterReturn = chunk.endsWith('\r');
    const text = chunk.includes('\r') ? chunk.replace(/\r\n?/g, '\n') : chunk;
    for (let end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
      const line = this.joined(text, start, end);
      this.unfinished = '';
      this.onLine(line);
    }
    this.unfinished = this.joined(text, start, text.length);
  }

  private joined(text: string, start: number, end: number): string {
    return this.unfinished + text.slice(start, Math.min(end, start + MAX_LENGTH + 1 - this.unfinished.length));
  }
}
