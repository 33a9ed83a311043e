import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { findFiles, uriOf } from '../../sources/files/disk-files';
import { MANIFEST_EXTENSIONS } from '../../sources/files/files';
import { STANDARD_INPUT } from './command-files';
import { recordFailure } from './failures';

const MANIFEST_NAMES = [...MANIFEST_EXTENSIONS.map((extension) => `*.${extension}`), 'Kustomization'];

/** The URIs of the files that the paths name or hold. A path that cannot be read is added to `failures`. */
export async function manifestFiles(paths: readonly string[], failures: string[]): Promise<string[]> {
  const found: string[][] = [];
  for (const path of paths) {
    try {
      if (path === '-') found.push([STANDARD_INPUT]);
      else if ((await stat(path)).isDirectory())
        found.push((await findFiles(resolve(path), MANIFEST_NAMES)).map(uriOf));
      else found.push([uriOf(resolve(path))]);
    } catch (error) {
      recordFailure(failures, path, error);
    }
  }
  return [...new Set(found.flat())];
}
