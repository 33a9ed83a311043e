import type { Facts, Severity } from '../../model/finding';
import { unescaped } from '../text/plain-text';
import { LOG_CLASSES } from './classes';
import { otherError } from './classes/other-error';
import type { Entry } from './entries/entries';
import { COMPLAINT_MARKS, reportsFailure } from './entries/level';
import { validFacts } from './matching/facts';
import type { LogClass } from './matching/log-class';
import { ClassMatcher } from './matching/matcher';
import { PhraseIndex } from './matching/phrases';
import { shapeOf, summaryOf } from './summary';

export interface Classification {
  readonly logClass: LogClass;
  /** The same for every entry with this cause. */
  readonly key: string;
  readonly facts: Readonly<Record<string, string>>;
  readonly severity: Severity;
}

const MATCHER = new ClassMatcher(LOG_CLASSES);
const COMMON_PHRASES = LOG_CLASSES.flatMap(({ commonPhrases = [] }) => commonPhrases);
const SUSPECT = new PhraseIndex(
  [...new Set([...COMPLAINT_MARKS, ...MATCHER.wordings.map(({ phrase }) => phrase)])]
    .filter((phrase) => !COMMON_PHRASES.includes(phrase))
    .map((phrase) => [phrase, true]),
);
const HARMLESS = LOG_CLASSES.flatMap(({ harmless = [] }) => harmless);

const EVENT_ROW = /(?:^| )Warning [A-Z]/;

/** A pasted command such as `kubectl logs web | grep error` holds the words of an error, but reports none. */
const SEARCH_COMMAND =
  /^(?:.{0,100}[$#%>❯➜✗] {1,4})?[a-z][^|]{0,300}\| ?(?:e?grep|rg|findstr|Select-String) |^\S{0,100}[$#%>] e?grep /;

/** A stack trace in a JSON field is left out, because the names of its functions could match a pattern. */
const STACK_FIELD = /stack_?trace": ?"[^"\\]*(?:\\.[^"\\]*)*/;

/** Whether a line is worth parsing. One pass over it rules out nearly every healthy line. */
export function isSuspect(line: string): boolean {
  return SUSPECT.find(line, 1) !== undefined;
}

/** The root cause that an entry gives, if it gives one. */
export function classify({
  message,
  header,
  level,
}: Pick<Entry, 'message' | 'header' | 'level'>): Classification | undefined {
  if (level === 'info' && !message.includes('\n') && !MATCHER.hasPhrase(message)) return undefined;
  if (!header && SEARCH_COMMAND.test(message)) return undefined;
  const text = unescaped(message.replace(STACK_FIELD, ''));
  const match = MATCHER.firstMatch(text, level !== 'info' || reportsFailure(text));
  if (match) {
    const known = classificationOf(match.logClass, match.facts);
    if (known.severity === 'info' && HARMLESS.some(({ pattern }) => pattern.test(text))) return undefined;
    // Even a routine error is serious when the program dies of it.
    return level === 'fatal' ? { ...known, severity: 'error' } : known;
  }
  if (level === undefined || level === 'info') return undefined;
  // A logger's warning counts only if it reports a failure. A Warning event always counts.
  if (level === 'warning' && header && !reportsFailure(text) && !EVENT_ROW.test(text)) return undefined;
  const unknown = classificationOf(otherError, { reason: summaryOf(message, header) });
  // A program that falls back to another way has handled the error.
  if (level !== 'fatal' && /\b[Ff]alling back to /.test(text)) return { ...unknown, severity: 'info' };
  return level === 'warning' ? { ...unknown, severity: 'warning' } : unknown;
}

function classificationOf(logClass: LogClass, captured: Facts): Classification {
  const { code, identity = [], severity } = logClass;
  const facts = validFacts(captured, logClass.factForms);
  const names = typeof identity === 'function' ? identity(facts) : identity;
  const parts = names.map((name) => (name === 'reason' ? shapeOf(facts[name] ?? '') : facts[name]));
  const key = [code, ...parts].join('|');
  return { logClass, key, facts, severity: typeof severity === 'function' ? severity(facts) : severity };
}
