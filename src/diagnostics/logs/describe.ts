import type { Facts, Finding, History } from '../../model/finding';
import { idOf } from '../../model/id';
import { printable, shortened } from '../text/plain-text';
import { maskSecrets } from '../text/secrets';
import { classOf } from './classes';
import type { Classification } from './classify';
import { type LogClass, say } from './matching/log-class';
import { withInnermostCause } from './summary';

const MINUTE = 60_000;
const PERSISTS = 'It keeps happening.';
const LENGTHS = { title: 80, reason: 360, sample: 1500 };

/** The finding for a classification. A log's text gets into a finding only here, so here credentials are masked. */
export function describe({ logClass, severity, key, facts: raw }: Classification, seen: Omit<History, 'key'>): Finding {
  const facts = Object.fromEntries(
    Object.entries(raw).map(([name, value]) => [
      name,
      name === 'reason' ? withInnermostCause(safe(value), LENGTHS.reason) : safe(value),
    ]),
  );
  return withPersistence({
    id: idOf(safe(key)),
    code: logClass.code,
    severity,
    ...wordsFor(logClass, facts),
    facts,
    history: { ...seen, key: safe(key), sample: shown(seen.sample, LENGTHS.sample) },
    state: 'unverified',
  });
}

export function wordsFor(logClass: LogClass, facts: Facts): Pick<Finding, 'title' | 'message' | 'explanation'> {
  return {
    title: shortened(say(logClass.title, facts), LENGTHS.title),
    message: say(logClass.message, facts),
    explanation: {
      meaning: say(logClass.meaning, facts),
      cause: say(logClass.cause, facts),
      nextStep: say(logClass.nextStep, facts),
    },
  };
}

/** Raises routine noise to a warning if it keeps happening. */
export function withPersistence<T extends Finding>(finding: T): T {
  const { code, severity, state, history, message } = finding;
  const routine = severity === 'info' && state !== 'resolved' && classOf(code)?.severity === 'info';
  if (!routine || !history || !persists(history)) return finding;
  return { ...finding, severity: 'warning', message: `${PERSISTS} ${message}` };
}

/** The finding once its cause is gone. A message gives the fact and then the way out, and only the fact stays. */
export function resolved<T extends Finding>(finding: T): T {
  const { message, explanation } = finding;
  return {
    ...finding,
    state: 'resolved',
    severity: 'info',
    message: message.split(/(?<=\.) (?=[A-Z])/).find((sentence) => sentence !== PERSISTS) ?? message,
    explanation: explanation && { ...explanation, nextStep: 'None, unless it comes back.' },
  };
}

function persists({ count, firstSeen, lastSeen }: History): boolean {
  if (firstSeen === undefined || lastSeen === undefined) return count >= 20;
  // A stuck controller's back-off stops growing at 1000 s, so it logs at least once in 20 minutes.
  const duration = lastSeen - firstSeen;
  return count >= 10 && duration >= 5 * MINUTE && duration / count <= 20 * MINUTE;
}

function safe(text: string): string {
  return maskSecrets(printable(text));
}

/** Masks before it shortens, because a credential that is cut in half would not be recognised. */
function shown(text: string, length: number): string {
  return shortened(safe(text), length);
}
