import type { Facts, Severity } from '../../model/finding';
import { lazy } from '../../model/lazy';
import { unescaped } from '../text/plain-text';
import { LOG_CLASSES } from './classes';
import { otherError } from './classes/other-error';
import { COMPLAINT_MARKS } from './entries/level';
import { reportsFailure, warnsOfFailure } from './entries/wording';
import { merged, validFacts } from './matching/facts';
import type { LogClass } from './matching/log-class';
import { ClassMatcher } from './matching/matcher';
import { PhraseIndex } from './matching/phrases';
import { type Said, severityOf } from './outcome';
import { shapeOf, summaryOf } from './summary';

export interface Classification {
  readonly logClass: LogClass;
  /** The same for every entry with this cause. */
  readonly key: string;
  readonly facts: Readonly<Record<string, string>>;
  readonly severity: Severity;
  /** It says only that something seems wrong, which is no news beside a finding that says why. */
  readonly isVague?: boolean;
}

const COMMON_PHRASES = LOG_CLASSES.flatMap(({ commonPhrases = [] }) => commonPhrases);
// Built on first use, since a window with only manifests open reads no log.
const matcher = lazy(() => new ClassMatcher(LOG_CLASSES));
const suspectMarks = lazy(() => {
  // Words that count only in an error need no mark of their own, because the error has one.
  const ofClasses = matcher()
    .wordings.filter(({ list, phrase }) => list !== 'errorPatterns' && !COMMON_PHRASES.includes(phrase))
    .flatMap(({ marks }) => marks);
  return new PhraseIndex([...new Set([...COMPLAINT_MARKS, ...ofClasses])].map((mark) => [mark, true]));
});
const HARMLESS = LOG_CLASSES.flatMap(({ harmless = [] }) => harmless);

const EVENT_ROW = /(?:^| )Warning [A-Z]/;

/** A pasted command such as `kubectl logs web | grep error` holds the words of an error, but reports none. */
const SEARCH_COMMAND =
  /^(?:(?:.{0,100}[$#%>❯➜✗] {1,4})?[a-z][^|:]{0,300}\| ?|\S{0,100}[$#%>] )(?:e?grep|rg|findstr|Select-String)(?: {1,4}(?:"[^"]{0,200}"|'[^']{0,200}'|[^\s"']{0,200}[^\s"':])){1,12}$/;

/** A stack trace in a JSON field is left out, because the names of its functions could match a pattern. */
const STACK_FIELD = /stack_?trace": ?"[^"\\]*(?:\\.[^"\\]*)*/;

/** Whether a line is worth parsing. One pass over it rules out nearly every healthy line. */
export function isSuspect(line: string): boolean {
  return suspectMarks().find(line, 1) !== undefined;
}

/** The root cause that an entry gives, if it gives one. */
export function classify(entry: Said): Classification | undefined {
  const { message, header, level, status, isDoubtful } = entry;
  if (level === 'info' && !message.includes('\n') && !matcher().hasPhrase(message)) return undefined;
  if (!header && SEARCH_COMMAND.test(message)) return undefined;
  const text = unescaped(message.replace(STACK_FIELD, ''));
  const isWarningEvent = level === 'warning' && (!header || EVENT_ROW.test(text));
  const isError = level === 'error' || level === 'fatal' || isWarningEvent;
  const complains = level !== 'info' || reportsFailure(text);
  // A terminal can break a line within a word.
  const match =
    matcher().firstMatch(text, complains, isError) ??
    (isError && /\S\n\S/.test(message)
      ? matcher().firstMatch(unescaped(message.replace(/\n(?=\S)/g, '')), complains, isError)
      : undefined);
  if (match) {
    const { logClass, facts } = match;
    const known = classificationOf(
      logClass,
      logClass.givesReason ? merged(facts, { reason: summaryOf(message, header) }) : facts,
    );
    if (known.severity === 'info' && HARMLESS.some(({ pattern }) => pattern.test(text))) return undefined;
    const said: Said = isWarningEvent ? { message, header, level, status: 'explained' } : entry;
    return { ...known, severity: severityOf(known.severity, logClass, said) };
  }
  if (level === 'info' || (level === undefined && !isDoubtful)) return undefined;
  // A logger's warning counts only if it reports a failure. A Warning event always counts.
  if (level === 'warning' && !isError && !warnsOfFailure(text)) return undefined;
  const unknown = classificationOf(otherError, { reason: summaryOf(message, header) });
  if (status === 'vague' || level === undefined) return { isVague: true, ...unknown, severity: 'warning' };
  return level === 'warning' ? { ...unknown, severity: 'warning' } : unknown;
}

function classificationOf(logClass: LogClass, captured: Facts): Classification {
  const { code, identity = [], severity } = logClass;
  const facts = validFacts(captured, logClass.factForms);
  const names = typeof identity === 'function' ? identity(facts) : identity;
  let key: string = code;
  for (const name of names) key += `|${name === 'reason' ? shapeOf(facts[name] ?? '') : (facts[name] ?? '')}`;
  return { logClass, key, facts, severity: typeof severity === 'function' ? severity(facts) : severity };
}
