import type { Facts, Severity } from '../../model/finding';
import { unescaped } from '../text/plain-text';
import { LOG_CLASSES, otherError } from './classes';
import type { Entry } from './entries/entries';
import { COMPLAINT_MARKS, reportsFailure } from './entries/level';
import { namesApiServer } from './matching/api-server';
import { groupsOf, validFacts } from './matching/facts';
import type { LogClass } from './matching/log-class';
import { PhraseIndex, phraseOf } from './matching/phrases';
import { shapeOf, summaryOf } from './summary';

export interface Classification {
  readonly logClass: LogClass;
  /** The same for every entry with this cause. */
  readonly key: string;
  readonly facts: Readonly<Record<string, string>>;
  readonly severity: Severity;
}

const LISTS = ['patterns', 'clientPatterns', 'complaintPatterns'] as const;

const WORDINGS = LOG_CLASSES.flatMap((logClass) =>
  LISTS.flatMap((list) => (logClass[list] ?? []).map((pattern) => ({ logClass, list, pattern }))),
).map((wording, rank) => ({ ...wording, rank, phrase: phraseOf(wording.pattern) }));

const BY_PHRASE = new PhraseIndex(WORDINGS.map((wording) => [wording.phrase, wording]));
/** So many healthy lines say these that they count only beside a sign of complaint. */
const EVERYDAY = ['not found', 'already exists', '"http'];
const SUSPECT = new PhraseIndex(
  [...new Set([...COMPLAINT_MARKS, ...WORDINGS.map(({ phrase }) => phrase)])]
    .filter((phrase) => !EVERYDAY.includes(phrase))
    .map((phrase) => [phrase, true]),
);

const EVENT_ROW = /(?:^| )Warning [A-Z]/;

/** What someone typed to find errors is not one. */
const SEARCH_COMMAND =
  /^(?:.{0,100}[$#%>❯➜✗] {1,4})?[a-z][^|]{0,300}\| ?(?:e?grep|rg|findstr|Select-String) |^\S{0,100}[$#%>] e?grep /;

/** Helm deletes a hook's objects before it creates them, whether they exist or not. */
const EXPECTED = /gnoring delete failure .{1,600} not found/;

/** A stack trace in a field names functions, not causes. */
const STACK_FIELD = /stack_?trace": ?"[^"\\]*(?:\\.[^"\\]*)*/;

/** False for nearly every healthy line, at the cost of one pass over it. */
export function isSuspect(line: string): boolean {
  return SUSPECT.find(line, 1) !== undefined;
}

/** The root cause that an entry gives, if it gives one. */
export function classify({
  message,
  header,
  level,
}: Pick<Entry, 'message' | 'header' | 'level'>): Classification | undefined {
  if (level === 'info' && !message.includes('\n') && !BY_PHRASE.find(message, 1)) return undefined;
  if (!header && SEARCH_COMMAND.test(message)) return undefined;
  const text = unescaped(message.replace(STACK_FIELD, ''));
  const known = knownCause(text, level !== 'info' || reportsFailure(text));
  // What a program dies of is not routine.
  if (known?.severity === 'info' && EXPECTED.test(text)) return undefined;
  if (known) return level === 'fatal' ? { ...known, severity: 'error' } : known;
  if (level === undefined || level === 'info') return undefined;
  // Loggers warn of much that has not failed, but a Warning event is a complaint in itself.
  if (level === 'warning' && header && !reportsFailure(text) && !EVENT_ROW.test(text)) return undefined;
  const unknown = classificationOf(otherError, { reason: summaryOf(message, header) });
  // The program says itself that it has another way.
  if (level !== 'fatal' && /\b[Ff]alling back to /.test(text)) return { ...unknown, severity: 'info' };
  return level === 'warning' ? { ...unknown, severity: 'warning' } : unknown;
}

function knownCause(text: string, complains: boolean): Classification | undefined {
  for (const { logClass, list, pattern } of BY_PHRASE.find(text)?.sort((a, b) => a.rank - b.rank) ?? []) {
    if (list === 'complaintPatterns' && !complains) continue;
    const match = pattern.exec(text);
    if (!match || (list === 'clientPatterns' && !namesApiServer(text))) continue;
    const captured = groupsOf(match);
    return classificationOf(logClass, logClass.facts?.(captured, text) ?? captured);
  }
  return undefined;
}

function classificationOf(logClass: LogClass, captured: Facts): Classification {
  const { code, identity = [], severity } = logClass;
  const facts = validFacts(captured);
  const names = typeof identity === 'function' ? identity(facts) : identity;
  const parts = names.map((name) => (name === 'reason' ? shapeOf(facts[name] ?? '') : facts[name]));
  const key = [code, ...parts].join('|');
  return { logClass, key, facts, severity: typeof severity === 'function' ? severity(facts) : severity };
}
