import picomatch from 'picomatch';

/** Takes a relative path. A glob that names a folder covers what lies below it. */
export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  const matches = picomatch(
    globs.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]),
    { dot: true },
  );
  return (path) => matches(path);
}
