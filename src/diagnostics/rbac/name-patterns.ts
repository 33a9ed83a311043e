import { RELEASE_NAME } from '../../model/install';

/** A template's action, a shell's variable, `<namespace>` or `REPLACE_NAMESPACE`. */
const EXPRESSION = /\{\{[^{}]*\}\}|\$[{(][^${}()]*[})]|\$\w+|<[^<>]*>|[_%@{]{0,2}[A-Z][A-Z_]+[%@}]{0,2}/;

/** Whether a name from the source depends on how it is installed. */
export function isPattern(name: string): boolean {
  return EXPRESSION.test(name);
}

/**
 * How much of a real name a name from the source accounts for: Infinity if they are equal, else the length of the text
 * around its expressions. Zero if it cannot be that name, or could be any.
 */
export function fitOf(pattern: string, name: string, chart?: string): number {
  if (!isPattern(pattern)) return pattern === name ? Infinity : 0;
  const forms = [pattern];
  // Helm's usual `fullname` is the release's name alone, where that holds the chart's.
  if (chart && name.includes(chart)) forms.push(pattern.replace(`${RELEASE_NAME}-${chart}`, () => `{{}}${chart}{{}}`));
  const fitting = forms.map((form) => form.split(EXPRESSION)).filter((parts) => holdsInOrder(name, parts));
  return Math.max(0, ...fitting.map((parts) => parts.join('').length));
}

/** The one of the source's names that fits a real name best. */
export function bestFit(patterns: Iterable<string>, name: string, chart?: string): string | undefined {
  const fit = (pattern: string): number => fitOf(pattern, name, chart);
  return best([...patterns].filter(fit), fit)[0];
}

/** All the items that have the highest score. */
export function best<T>(items: readonly T[], scoreOf: (item: T) => number): T[] {
  const scores = items.map(scoreOf);
  const highest = scores.reduce((a, b) => Math.max(a, b), -Infinity);
  return items.filter((_, index) => scores[index] === highest);
}

function holdsInOrder(name: string, [first = '', ...rest]: readonly string[]): boolean {
  const last = rest.pop() ?? '';
  let done = first.length;
  for (const part of rest) {
    const found = name.indexOf(part, done);
    if (found < 0) return false;
    done = found + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && done <= name.length - last.length;
}
