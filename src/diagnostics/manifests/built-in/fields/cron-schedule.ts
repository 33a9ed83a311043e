interface Unit {
  readonly least: number;
  readonly most: number;
  readonly names?: readonly string[];
}

const UNITS: readonly Unit[] = [
  { least: 0, most: 59 },
  { least: 0, most: 23 },
  { least: 1, most: 31 },
  { least: 1, most: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { least: 0, most: 6, names: 'sun mon tue wed thu fri sat'.split(' ') },
];

const NAMED = /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly)$/;
const INTERVAL = /^@every [+-]?(?:0|(?:[\d.]+(?:[nuµμm]?s|m|h))+)$/;

/** Whether the CronJob controller can parse the schedule. */
export function isCronSchedule(text: string): boolean {
  const schedule = text.replace(/^(?:CRON_)?TZ=\S* /, '');
  if (schedule.trimStart().startsWith('@')) return NAMED.test(schedule.trim()) || INTERVAL.test(schedule.trim());
  const fields = schedule.trim().split(/\s+/);
  return (
    fields.length === UNITS.length &&
    UNITS.every((unit, index) => fields[index]?.split(',').every((range) => range === '' || isRange(range, unit)))
  );
}

function isRange(text: string, { least, most, names = [] }: Unit): boolean {
  const [range = '', step = '1', ...moreSteps] = text.split('/');
  if (moreSteps.length > 0 || !(integerOf(step) > 0)) return false;
  const ends = range.split('-');
  if (ends[0] === '*' || ends[0] === '?') return true;
  const [first = NaN, last = first] = ends.map((end) => {
    const named = names.indexOf(end.toLowerCase());
    return named < 0 ? integerOf(end) : least + named;
  });
  return ends.length <= 2 && least <= first && first <= last && last <= most;
}

function integerOf(text: string): number {
  return /^\+?\d+$/.test(text) ? Number(text) : NaN;
}
