import { groupBy } from '../../../model/group-by';

/** To rank a name or a selector against every other would take the square of a repository's size. */
export const MAX_CANDIDATES = 50;
const LONGEST_NAME = 320;

/** Finds near misses quickly: two names one slip apart become equal when at most one character is dropped from each. */
export class Spellings {
  private readonly byStem: ReadonlyMap<string, string[]>;

  constructor(names: Iterable<string>) {
    this.byStem = groupBy(new Set(names), stemsOf);
  }

  near(written: string): string[] {
    const alike = new Set(stemsOf(written).flatMap((stem) => this.byStem.get(stem) ?? []));
    return [...alike].filter((name) => isNearMiss(written, name));
  }
}

/**
 * Whether one name is a slip of the hand for the other. Sister objects often differ by a character on purpose, as `db-1`
 * and `db-2` or `pg-ro` and `pg-rw` do, and that is none.
 */
export function isNearMiss(written: string, meant: string): boolean {
  const [short, long] = written.length <= meant.length ? [written, meant] : [meant, written];
  if (written === meant || long.length - short.length > 1 || long.length < 4) return false;
  if (short.length === long.length && plain(short) === plain(long)) return true;
  let at = 0;
  while (short[at] === long[at]) at++;
  if (short.length < long.length) {
    const isNumbering = at === short.length && /\d/.test(long.charAt(at));
    return short.slice(at) === long.slice(at + 1) && !isNumbering;
  }
  if (/\d/.test(short.charAt(at)) && /\d/.test(long.charAt(at))) return false;
  const isSwap = short[at] === long[at + 1] && short[at + 1] === long[at] && short.slice(at + 2) === long.slice(at + 2);
  const word = (/[^-._/]*$/.exec(long.slice(0, at))?.[0] ?? '') + (/^[^-._/]*/.exec(long.slice(at))?.[0] ?? '');
  return isSwap || (word.length >= 4 && short.slice(at + 1) === long.slice(at + 1));
}

function stemsOf(name: string): string[] {
  const whole = plain(name.slice(0, LONGEST_NAME));
  return [whole, ...Array.from(whole, (_, at) => whole.slice(0, at) + whole.slice(at + 1))];
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[._]/g, '-');
}
