const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';
const DAY = 86_400_000;
const HEADER_LENGTH = 160;

/** klog and syslog write no year. Their times are kept in this leap year until the whole log has been seen. */
const NO_YEAR = 1972;
const FIRST_REAL_TIME = Date.UTC(NO_YEAR + 1);

const TIME_KEY = /(?:"(?:ts|time|@?timestamp|asctime)": ?|\b(?:ts|time)=)"?(?=\d)/;
const DATED = /(20\d\d)[-/](\d\d)[-/](\d\d)[T ](\d\d):(\d\d):(\d\d)(?:[.,](\d{1,9}))?(?: ?([+-]\d\d):?(\d\d))?/;
const EPOCH = /^(?:1\.\d{1,20}e\+09|1\d{9}(?:\d{3})?(?:\.\d{1,9})?)(?!\d)/;
const YEARLESS = /(?:\b[IWEF](\d\d)|^([A-Z][a-z]{2}) {1,2})(\d\d?) (\d\d):(\d\d):(\d\d)(?:\.(\d{1,9}))?/;

/** When a line was written, in milliseconds since the epoch. A time with no zone is UTC, as in a container. */
export function timeOf(line: string): number | undefined {
  const key = /^\d/.test(line) ? null : TIME_KEY.exec(line);
  const start = key ? key.index + key[0].length : 0;
  const header = line.slice(start, start + HEADER_LENGTH);
  const epoch = header.startsWith('1') && Number(EPOCH.exec(header)?.[0]);
  if (epoch) return Math.round(epoch < 1e11 ? epoch * 1000 : epoch);
  const dated = DATED.exec(header);
  const yearless = dated?.index === 0 ? null : YEARLESS.exec(header);
  // The time that stands first is the line's own. A later one is part of the message.
  if (yearless && yearless.index < (dated?.index ?? Infinity)) {
    const month = yearless[1] ? numberOf(yearless[1]) - 1 : MONTHS.indexOf(yearless[2] ?? '') / 3;
    return Number.isInteger(month) && month >= 0 && month < 12 ? utc(NO_YEAR, month, yearless) : undefined;
  }
  return dated ? utc(numberOf(dated[1]), numberOf(dated[2]) - 1, dated) : undefined;
}

/** `DATED` and `YEARLESS` have the same groups from the day on. */
function utc(year: number, month: number, match: RegExpExecArray): number {
  const { 3: day, 4: hour, 5: minute, 6: second, 7: fraction = '', 8: zoneHours = '+0', 9: zoneMinutes } = match;
  const zone = (numberOf(zoneHours.slice(1)) * 60 + numberOf(zoneMinutes)) * (zoneHours.startsWith('-') ? -1 : 1);
  const milliseconds = numberOf(fraction.slice(0, 3).padEnd(3, '0'));
  return Date.UTC(year, month, numberOf(day), numberOf(hour), numberOf(minute) - zone, numberOf(second), milliseconds);
}

/** `Number` leaves the compiled code for each new string, which costs more than the rest of reading a time. */
function numberOf(digits = ''): number {
  let value = 0;
  for (let at = 0; at < digits.length; at++) value = value * 10 + digits.charCodeAt(at) - 48;
  return value;
}

export function hasYear(time: number): boolean {
  return time >= FIRST_REAL_TIME;
}

/**
 * Adds the year that puts the time nearest to a dated entry of its log, or else the latest that puts it in the past.
 */
export function withYear(time: number, dated: number | undefined, now: number): number {
  if (hasYear(time)) return time;
  const latest = dated === undefined ? now + DAY : dated + 183 * DAY;
  const year = new Date(latest).getUTCFullYear();
  const candidate = new Date(time).setUTCFullYear(year);
  return candidate <= latest ? candidate : new Date(time).setUTCFullYear(year - 1);
}
