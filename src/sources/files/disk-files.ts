import fs, { existsSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { URI } from 'vscode-uri';
import { unknownIfExpected } from '../../model/errors';
import type { Files } from './files';
import { readTextFile } from './text-file';

const NEVER_SOURCE = ['**/.git/**', '**/node_modules/**'];
/** globby asks for the status of every file, and a trip through the thread pool costs several times the call. */
const QUICK_FS = { ...fs, promises: { ...fs.promises, stat: (path: string) => Promise.resolve(path).then(statSync) } };

/** In the spelling that VS Code uses, so that a file has one URI on every platform. */
export function uriOf(path: string): string {
  return URI.file(path).toString();
}

export function pathOf(uri: string): string {
  return URI.parse(uri).fsPath;
}

/** The files whose names fit one of the globs. Absolute paths, sorted. */
export async function findFiles(folder: string, names: readonly string[]): Promise<string[]> {
  // Loaded late, since the first diagnostics of an open file need no listing.
  const { globby } = await import('globby');
  const patterns = names.map((name) => `**/${name}`);
  const paths = await globby(patterns, {
    cwd: folder,
    absolute: true,
    dot: true,
    gitignore: true,
    ignore: NEVER_SOURCE,
    followSymbolicLinks: false,
    suppressErrors: true,
    fs: QUICK_FS,
  });
  return paths.sort();
}

export class DiskFiles implements Files {
  private readonly limit = pLimit(8);

  constructor(readonly roots: readonly string[]) {}

  async list(extensions: readonly string[]): Promise<readonly string[]> {
    const folders = this.roots.filter(isOnDisk).map(pathOf);
    const paths = await Promise.all(
      folders.map((folder) =>
        findFiles(
          folder,
          extensions.map((extension) => `*.${extension}`),
        ),
      ),
    );
    return [...new Set(paths.flat())].map(uriOf);
  }

  async read(uri: string): Promise<string | undefined> {
    if (!isOnDisk(uri)) return undefined;
    // A few files in each turn of the event loop, so that reading a large workspace holds up no keystroke.
    const file = await this.limit(() => nextTurn().then(() => readTextFile(pathOf(uri)))).catch(unknownIfExpected);
    return file?.text;
  }

  exists(uri: string): Promise<boolean> {
    return Promise.resolve(isOnDisk(uri) && existsSync(pathOf(uri)));
  }
}

function isOnDisk(uri: string): boolean {
  return uri.startsWith('file:');
}
