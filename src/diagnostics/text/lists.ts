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
