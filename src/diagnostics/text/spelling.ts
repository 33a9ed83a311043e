import { distance } from 'fastest-levenshtein';

/** The candidate that the word is most likely a misspelling of, if any is close enough. Case is ignored. */
export function closestSpelling(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  let closest: string | undefined;
  let allowed = typed.length < 3 ? 0 : typed.length < 6 ? 1 : typed.length < 12 ? 2 : 3;
  for (const candidate of candidates) {
    if (candidate === word || Math.abs(candidate.length - word.length) > allowed) continue;
    const slips = slipsBetween(typed, candidate.toLowerCase());
    if (slips <= allowed) [closest, allowed] = [candidate, slips - 1];
  }
  return closest;
}

/** Two neighbouring letters in the wrong order are one slip, not two. */
function isSwap(a: string, b: string): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at + 1 < a.length && a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2);
}

/** The edit distance, in which one swap of neighbours counts as one edit. */
export function slipsBetween(a: string, b: string): number {
  return isSwap(a, b) ? 1 : distance(a, b);
}
