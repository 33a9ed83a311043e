import type { Severity } from '../finding';
import { namesApiServer } from './api-server';
import { LOG_CLASSES, otherError } from './classes';
import type { Entry } from './entries';
import { validFacts, type Facts } from './facts';
import { MAY_BE_ERROR, reportsFailure } from './level';
import type { LogClass } from './log-class';
import { PhraseIndex, phraseOf } from './phrases';
import { unescaped } from './plain-text';
import { shapeOf, summaryOf } from './summary';

export interface Verdict {
  readonly logClass: LogClass;
  /** The same for every entry with this cause. */
  readonly key: string;
  readonly facts: Readonly<Record<string, string>>;
  readonly severity: Severity;
}

const LISTS = ['patterns', 'clientPatterns', 'complaintPatterns'] as const;

const WORDINGS = LOG_CLASSES.flatMap((logClass) =>
  LISTS.flatMap((list) => (logClass[list] ?? []).map((pattern) => ({ logClass, list, pattern }))),
).map((wording, rank) => ({ ...wording, rank }));

const PHRASES = new PhraseIndex(WORDINGS.map((wording) => [phraseOf(wording.pattern), wording] as const));

/** What someone typed to find errors is not one. */
const SEARCH_COMMAND =
  /^(?:.{0,100}[$#%>❯➜✗] {1,4})?[a-z][^|]{0,300}\| ?(?:e?grep|rg|findstr|Select-String) |^\S{0,100}[$#%>] e?grep /;

/** False for nearly every healthy line, at the cost of two passes over it. */
export function isSuspect(line: string): boolean {
  return MAY_BE_ERROR.test(line) || PHRASES.find(line) !== undefined;
}

/** The root cause that an entry gives, if it gives one. */
export function classify({ message, header, level }: Pick<Entry, 'message' | 'header' | 'level'>): Verdict | undefined {
  if (!header && SEARCH_COMMAND.test(message)) return undefined;
  const text = unescaped(message);
  for (const { logClass, list, pattern } of [...(PHRASES.find(text) ?? [])].sort((a, b) => a.rank - b.rank)) {
    const match = pattern.exec(text);
    if (!match) continue;
    if (list === 'clientPatterns' && !namesApiServer(text)) continue;
    if (list === 'complaintPatterns' && level === 'info' && !reportsFailure(text)) continue;
    const captured = match.groups ?? {};
    const verdict = verdictOf(logClass, logClass.facts?.(captured, text) ?? captured);
    // What a program dies of is not routine.
    return level === 'fatal' ? { ...verdict, severity: 'error' } : verdict;
  }
  if (level === undefined || level === 'info') return undefined;
  // Loggers warn of much that has not failed, but a Warning event is a complaint in itself.
  if (level === 'warning' && header && !reportsFailure(text) && !/\bWarning\s+\w/.test(text)) return undefined;
  const verdict = verdictOf(otherError, { reason: summaryOf(message, header) });
  return level === 'warning' ? { ...verdict, severity: 'warning' } : verdict;
}

function verdictOf(logClass: LogClass, captured: Facts): Verdict {
  const { code, identity = [], severity } = logClass;
  const facts = validFacts(captured);
  const names = typeof identity === 'function' ? identity(facts) : identity;
  const parts = names.map((name) => (name === 'reason' ? shapeOf(facts[name] ?? '') : facts[name]));
  const key = [code, ...parts].join('|');
  return { logClass, key, facts, severity: typeof severity === 'function' ? severity(facts) : severity };
}
