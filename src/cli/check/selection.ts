// Which of the files in the paths are checked.
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { ExpectedError } from '../../model/errors';
import { pathOf, uriOf } from '../../sources/files/disk-files';
import { matcherOf } from '../../sources/files/globs';
import { describeFault } from '../../sources/project/project';
import type { Projects } from '../../sources/project/projects';
import { isSettingsFile } from '../../sources/project/settings-file';
import { nameOf, STANDARD_INPUT } from '../io/command-files';
import type { CheckFlags } from './flags';

/** A glob of `--exclude` may start at the current folder, or at any of the `paths`. */
export function exclusionOf(flags: CheckFlags, paths: readonly string[], projects: Projects): (uri: string) => boolean {
  const { exclude = [] } = flags;
  const matches = matcherOf(exclude);
  const bases = ['.', ...paths].map((path) => resolve(path));
  const isFlagged = (path: string): boolean =>
    [path, ...bases.map((base) => relative(base, path)).filter((name) => name && !isAbsolute(name))].some((name) =>
      matches(name.split(sep).join('/')),
    );
  return (uri) =>
    uri !== STANDARD_INPUT && (projects.isExcluded(uri) || (exclude.length > 0 && isFlagged(pathOf(uri))));
}

/** Less Kube Triage's own files. Throws if the settings of one of them cannot be used. */
export function manifestsAmong(uris: readonly string[], flags: CheckFlags, projects: Projects): string[] {
  const inUse = [...new Set(uris.flatMap((uri) => projects.of(uri) ?? []))];
  const fault = inUse.find((project) => project.fault)?.fault;
  if (fault) throw new ExpectedError(describeFault(fault, nameOf));
  const stored = new Set([
    ...inUse.flatMap((project) => project.storedFiles),
    ...[flags.snapshot, flags.baseline, flags.writeBaseline].flatMap((path) => (path ? uriOf(resolve(path)) : [])),
  ]);
  return uris.filter((uri) => !isSettingsFile(uri) && !stored.has(uri));
}
