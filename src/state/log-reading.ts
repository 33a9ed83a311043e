import { setImmediate as nextTurn } from 'node:timers/promises';
import { LogScan } from '../diagnostics/logs/scan';
import type { Finding } from '../model/finding';

/** Up to this many new characters are scanned at once, which takes a few milliseconds. */
const AT_ONCE = 2 ** 16;
const CHUNK = 2 ** 11;
const SLICE_MS = 0.25;
/** A keystroke takes about this many turns of the event loop to be answered, and should not meet a slice in each. */
const TURNS_BETWEEN_SLICES = 16;

/** What the text of one open log says. Much text is scanned in slices, so that it holds up no keystroke. */
export class LogReading {
  /** Of the last text that was read to its end. */
  findings: readonly Finding[] = [];
  /** Resolves when no slices are left. */
  finished = Promise.resolve();
  private text = '';
  /** How much of `text` the scan has had. */
  private position = 0;
  private scan = new LogScan({ keepRanges: true });
  private isSlicing = false;

  constructor(private readonly onLastSlice: () => void) {}

  /** Whether `findings` are of the latest text. */
  get isCurrent(): boolean {
    return this.position === this.text.length;
  }

  /** A followed log mostly grows at its end, and then only the new text is scanned. */
  read(text: string): void {
    if (text === this.text) return;
    if (text.slice(0, this.position) !== this.text.slice(0, this.position)) {
      this.scan = new LogScan({ keepRanges: true });
      this.position = 0;
    }
    this.text = text;
    if (text.length - this.position <= AT_ONCE) this.advance(AT_ONCE);
    else if (!this.isSlicing) this.finished = this.readInSlices();
  }

  private async readInSlices(): Promise<void> {
    this.isSlicing = true;
    try {
      while (!this.isCurrent) {
        for (let turn = 0; turn < TURNS_BETWEEN_SLICES; turn++) await nextTurn();
        this.readSlice();
      }
    } finally {
      this.isSlicing = false;
    }
    this.onLastSlice();
  }

  private readSlice(): void {
    const end = performance.now() + SLICE_MS;
    while (!this.isCurrent && performance.now() < end) this.advance(CHUNK);
  }

  private advance(length: number): void {
    const chunk = this.text.slice(this.position, this.position + length);
    this.position += chunk.length;
    this.scan.write(chunk);
    if (this.isCurrent) this.findings = this.scan.findings();
  }
}
