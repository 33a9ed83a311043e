import { isatty } from 'node:tty';
import { getSystemErrorMap } from 'node:util';
import picocolors from 'picocolors';
import { ConnectionError } from '../../cluster/errors';
import type { Finding } from '../../model/finding';

const BAR_WIDTH = 24;
const QUIET_MS = 400;
const REDRAW_MS = 100;

/** Only at a terminal, unless FORCE_COLOR asks; never with NO_COLOR. */
export const colors = picocolors.createColors(
  !process.env.NO_COLOR &&
    (process.env.FORCE_COLOR
      ? process.env.FORCE_COLOR !== '0'
      : isatty(process.stdout.fd) && process.env.TERM !== 'dumb'),
);

/** Keeps a stranger's text from steering the terminal or forging a line. The length stays, so carets still fit. */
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

export function reasonOf(error: unknown): string {
  if (error instanceof ConnectionError) return causeOf(error.finding);
  if (!(error instanceof Error)) return String(error);
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? error.message;
}

/** Why the cluster cannot be used, on one line. */
export function causeOf({ code, message, explanation }: Finding): string {
  return [message, explanation?.nextStep, `(${code})`].filter(Boolean).join(' ');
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
