import { stripVTControlCharacters } from 'node:util';
import { maskSecrets } from '../../../diagnostics/text/secrets';

/** Long enough for a line that is written in parts to be whole, and too short to hold up a prompt. */
const GATHER_MS = 100;

/** Passes on what a program says as it comes. A secret may span chunks and lines, so all that came is masked as one. */
export class MaskedEcho {
  private said = '';
  private shown = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly write: (text: string) => void,
    private readonly hide: (text: string) => string,
  ) {}

  add(chunk: string): void {
    this.said += chunk;
    this.timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const masked = maskSecrets(this.hide(stripVTControlCharacters(this.said)));
    let same = 0;
    while (same < this.shown.length && masked[same] === this.shown[same]) same++;
    if (same < masked.length) this.write(masked.slice(same));
    this.shown = masked;
  }
}
