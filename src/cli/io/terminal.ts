import { isatty } from 'node:tty';
import picocolors from 'picocolors';

const BAR_WIDTH = 24;
const QUIET_MS = 400;
const REDRAW_MS = 100;

/** Colour is on at a terminal or with FORCE_COLOR, and always off with NO_COLOR. */
export const colors = picocolors.createColors(
  !process.env.NO_COLOR &&
    (process.env.FORCE_COLOR
      ? process.env.FORCE_COLOR !== '0'
      : isatty(process.stdout.fd) && process.env.TERM !== 'dumb'),
);

/** Replaces control characters, so that untrusted text cannot steer the terminal or forge a line. Columns are kept. */
export function printable(text: string): string {
  return text.replace(/[\t\n\r]/g, ' ').replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');
}

let barIsDrawn = false;

function eraseBar(): void {
  if (barIsDrawn) process.stderr.write('\r\x1b[K');
  barIsDrawn = false;
}

export function notice(text: string): void {
  eraseBar();
  process.stderr.write(`${printable(text)}\n`);
}

export function complain(text: string): void {
  notice(`kube-triage: ${text}`);
}

/** Runs the work with a bar on standard error, which shows only at a terminal and once the work proves long. */
export async function withProgress<T>(
  label: string,
  work: (advance: (done: number, total: number) => void) => Promise<T>,
): Promise<T> {
  let nextDraw = process.stderr.isTTY && process.env.TERM !== 'dumb' ? Date.now() + QUIET_MS : Infinity;
  try {
    return await work((done, total) => {
      if (Date.now() < nextDraw || total === 0) return;
      nextDraw = Date.now() + REDRAW_MS;
      const share = Math.min(1, done / total);
      const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
      process.stderr.write(`\r${label} ${bar} ${Math.floor(share * 100)}%\x1b[K`);
      barIsDrawn = true;
    });
  } finally {
    eraseBar();
  }
}
