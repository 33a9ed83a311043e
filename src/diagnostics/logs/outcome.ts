import type { Severity } from '../../model/finding';
import type { Entry } from './entries/entry';
import { endsCommand } from './entries/level';
import type { LogClass } from './matching/log-class';

/** What Helm and Ansible print when they give up, wherever it is quoted, and what a program says as it does. */
const GAVE_UP =
  /\b(?:UPGRADE|INSTALLATION|ROLLBACK) FAILED\b|\bHelm \w{1,20} failed\b|\b(?:Unable|Failed) to start\b|\b[Gg]iving up\b|\]: FAILED! =>/;
/** These pass by themselves, even where an event reports them. */
export const RETRIED: readonly string[] = ['conflict', 'throttled', 'watch-expired', 'api-deprecated'];

export type Said = Pick<Entry, 'message' | 'header' | 'level' | 'status' | 'isDoubtful'>;

/** How serious an entry of this class is. What came of the error counts for more than which error it is. */
export function severityOf(
  own: Severity,
  { code, followsLevel }: LogClass,
  { message, header, level, status }: Said,
): Severity {
  const hasEnded = level === 'fatal' || (!header && endsCommand(message)) || (own !== 'error' && GAVE_UP.test(message));
  if (hasEnded && (level === 'fatal' || code !== 'api-deprecated')) return 'error';
  // An object's status stays as it is until its cause is gone.
  if (status && !RETRIED.includes(code)) return own === 'info' ? 'warning' : own;
  return followsLevel && (level === 'info' || level === 'warning') ? 'warning' : own;
}
