import picomatch from 'picomatch';

/**
 * Takes a relative path, in one spelling or several. A glob that names a folder covers what lies below it. One that
 * starts with `!` takes back what the earlier ones matched or, if it is the first, matches all else.
 */
export function matcherOf(globs: readonly string[]): (...paths: string[]) => boolean {
  const rules = globs.flatMap((written) => {
    const isNegated = /^!(?!\()/.test(written);
    const glob = isNegated ? written.slice(1) : written;
    const forms = [glob, glob.replace(/^\//, '')]
      .filter(Boolean)
      .flatMap((one) => [one, `${one.replace(/\/$/, '')}/**`]);
    return glob ? { isNegated, matches: picomatch(forms, { dot: true }) } : [];
  });
  const otherwise = rules[0]?.isNegated ?? false;
  return (...paths) => {
    const last = rules.findLast(({ matches }) => paths.some((path) => matches(path)));
    return last ? !last.isNegated : otherwise;
  };
}
