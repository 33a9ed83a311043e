import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { ExpectedError } from '../../model/errors';
import { findFiles, pathOf, uriOf } from '../../sources/files/disk-files';
import type { Files } from '../../sources/files/files';
import { foldersAbove } from '../../sources/files/uris';
import { Charts } from '../../sources/helm/charts';
import { KUSTOMIZATION_FILES } from '../../sources/kustomize/kustomization';
import type { RenderOptions } from '../../sources/renderings';

export interface RenderingFlags {
  /** False with `--no-render`. */
  readonly render?: boolean;
  readonly values?: readonly string[];
  readonly set?: readonly string[];
  readonly release?: string;
  readonly namespace?: string;
}

export function valuesFilesOf({ values = [] }: RenderingFlags): string[] {
  const missing = values.find((path) => !existsSync(path));
  if (missing !== undefined) throw new ExpectedError(`-f ${missing}: there is no such file.`);
  return values.map((path) => uriOf(resolve(path)));
}

/** `uris` are the files that the paths name. */
export async function renderOptionsOf(
  flags: RenderingFlags,
  uris: readonly string[],
  files: Files,
): Promise<RenderOptions | undefined> {
  const { render = true, set = [], release, namespace } = flags;
  const values = [
    ...valuesFilesOf(flags).map((file) => ({ file })),
    ...set.map((assignment) => ({ flag: '--set' as const, assignment })),
  ];
  if (values.length === 0) return render ? { release, namespace } : undefined;
  if (!render) throw new ExpectedError('-f and --set are for rendering, so they cannot be used with --no-render.');
  const charts = new Charts(files);
  const [chart, ...others] = new Set((await Promise.all(uris.map((uri) => charts.topChartOf(uri)))).filter(Boolean));
  if (!chart || others.length > 0) {
    throw new ExpectedError(
      `-f and --set are for one chart, and the paths hold ${chart ? others.length + 1 : 'none'}. Name its folder.`,
    );
  }
  return { chart, values, release, namespace };
}

/**
 * A base is judged as its overlays use it, and those may lie outside the paths. They are looked for in the git
 * repository of each kustomization among or above the files, or else below the current folder.
 */
export async function kustomizationsAround(uris: readonly string[]): Promise<string[]> {
  const parents = uris.filter((uri) => uri.startsWith('file:')).map((uri) => uri.slice(0, uri.lastIndexOf('/') + 1));
  const folders = [...new Set([...new Set(parents)].flatMap(foldersAbove))].filter((folder) => folder !== 'file://');
  const has = (folder: string, name: string): boolean => existsSync(resolve(pathOf(folder), name));
  const current = uriOf(process.cwd());
  const scopes = folders
    .filter((folder) => KUSTOMIZATION_FILES.some((name) => has(folder, name)))
    .flatMap((folder) => {
      const above = foldersAbove(`${folder}/`).filter((one) => one !== 'file://');
      return above.find((one) => has(one, '.git')) ?? above.find((one) => one === current) ?? [];
    })
    .map(pathOf)
    .filter((path) => path !== homedir() && path !== dirname(path));
  return (await Promise.all([...new Set(scopes)].map((path) => findFiles(path, KUSTOMIZATION_FILES))))
    .flat()
    .map(uriOf);
}
