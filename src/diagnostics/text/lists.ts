// Not Intl.ListFormat, which loads locale data for 20 ms.

/** `a`, `a or b`, `a, b or c`. */
export function listOf(words: readonly string[], conjunction: 'and' | 'or'): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} ${conjunction} ${words.at(-1) ?? ''}`;
}

/** `a, b and c`, without duplicates. */
export function allOf(words: Iterable<string>): string {
  return listOf([...new Set(words)], 'and');
}

/** `a, b or c`, without duplicates. */
export function anyOf(words: Iterable<string>): string {
  return listOf([...new Set(words)], 'or');
}

/** As `allOf`, but a long list ends as `a, b, c, d and 9 more`. */
export function someOf(words: Iterable<string>): string {
  const all = [...new Set(words)];
  return listOf(all.length > 5 ? [...all.slice(0, 4), `${all.length - 4} more`] : all, 'and');
}
