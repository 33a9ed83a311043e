import type { Proposal } from '../../../model/rule';
import type { Path } from '../../../yaml/tree';

/** Comparing a name with every other would grow with the square of a repository's size. */
export const MAX_CANDIDATES = 500;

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

/** A guess, so it is never applied in bulk. */
export function changeTo(path: Path, value: string | number): Proposal {
  return { title: `Change to ${value}`, changes: [{ op: 'set', path, value }], safe: false };
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[._]/g, '-');
}
