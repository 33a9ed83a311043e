import { closestSpelling } from '../../../text/spelling';
import { warns } from '../engine/conditions';
import type { Rules } from '../engine/rules';

/** JavaScript also takes abbreviations such as PST and IST. The time zone database has only these. */
const SHORT_NAMES = new Set('CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET'.split(' '));

function isKnownZone(zone: string): boolean {
  if (zone.length === 3) return SHORT_NAMES.has(zone);
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions();
    // JavaScript ignores case, and the server does not. A link such as US/Eastern may resolve to another name.
    return timeZone.toLowerCase() === zone.toLowerCase() ? timeZone === zone : !/(?:^|\/)[a-z]/.test(zone);
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

/** Each server has its own time zone database, which may be newer than this program's. */
export const knownZone: Rules = warns('The server refuses a zone that its own database lacks.', (field) => {
  if (field.text === undefined || isKnownZone(field.text)) return undefined;
  const replacement = closestSpelling(field.text, ['UTC', ...Intl.supportedValuesOf('timeZone')]);
  return { field, demand: 'must be a known zone such as Europe/Paris', replacement };
});
