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
  const slashed = (path: string): string => path.split(sep).join('/');
  // An absolute glob is made relative, or else `**` would also match the folders above the repository.
  const matches = matcherOf(exclude.map((glob) => (isAbsolute(glob) ? slashed(relative('.', glob)) || '**' : glob)));
  const bases = ['.', ...paths].map((path) => resolve(path));
  const isFlagged = (path: string): boolean =>
    matches(...bases.map((base) => slashed(relative(base, path))).filter(Boolean));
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
  // A value that the settings give to a chart has its findings there.
  const hasValues = (uri: string): boolean =>
    projects.of(uri)?.charts.some(({ values }) => values.some((source) => 'flag' in source)) ?? false;
  return uris.filter((uri) => !stored.has(uri) && (!isSettingsFile(uri) || hasValues(uri)));
}
