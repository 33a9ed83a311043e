interface Unit {
  readonly name: string;
  readonly least: number;
  readonly most: number;
  readonly names?: readonly string[];
}

const UNITS: readonly Unit[] = [
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day of the month', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12, names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { name: 'day of the week', least: 0, most: 6, names: 'sun mon tue wed thu fri sat'.split(' ') },
];

const NAMED = /^@(?:yearly|annually|monthly|weekly|daily|midnight|hourly)$/;
const INTERVAL = /^@every [+-]?(?:0|(?:[\d.]+(?:[nuµμm]?s|m|h))+)$/;

const FORM = 'be five cron fields such as "0 3 * * *", or a name such as @daily';

/** What the schedule must be, if the CronJob controller cannot parse it. */
export function describeCronFault(text: string): string | undefined {
  const schedule = text.replace(/^(?:CRON_)?TZ=\S* /, '').trim();
  if (schedule.startsWith('@')) return NAMED.test(schedule) || INTERVAL.test(schedule) ? undefined : FORM;
  const fields = schedule.split(/\s+/);
  if (fields.length !== UNITS.length) return FORM;
  const wrong = UNITS.find((unit, index) => fields[index]?.split(',').some((range) => range && !isRange(range, unit)));
  return wrong && `give its ${wrong.name} as *, or as numbers or ranges from ${wrong.least} to ${wrong.most}`;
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
