import { copyFile, mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { unknownIfExpected } from '../../model/errors';
import { pathOf } from '../files/disk-files';

/** A private temporary folder for one run of a renderer. It is made only if something is written. */
export class Stage {
  private made: Promise<string> | undefined;
  private written = 0;

  static async with<T>(run: (stage: Stage) => Promise<T>): Promise<T> {
    const stage = new Stage();
    try {
      return await run(stage);
    } finally {
      const folder = await stage.made?.catch(unknownIfExpected);
      // No verdict waits for this.
      if (folder) void rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(unknownIfExpected);
    }
  }

  /** Resolves to the path of a new file with this text. */
  async write(text: string, name = `values-${++this.written}.yaml`): Promise<string> {
    const path = join(await this.folder(), name);
    await writeFile(path, text);
    return path;
  }

  /**
   * Copies files so that they lie to one another as they do on disk, with the given texts in place of some. Resolves to
   * a function from a URI to the path of its copy.
   */
  async mirror(uris: Iterable<string>, texts: ReadonlyMap<string, string>): Promise<(uri: string) => string> {
    const root = join(await this.folder(), 'files');
    const copyOf = (uri: string): string => join(root, pathOf(uri).replace(/^(\w):/, '$1'));
    const all = [...new Set([...uris, ...texts.keys()])];
    const folders = new Set(all.map((uri) => dirname(copyOf(uri))));
    await Promise.all([...folders].map((folder) => mkdir(folder, { recursive: true })));
    await Promise.all(
      all.map((uri) => {
        const text = texts.get(uri);
        // A file that cannot be copied is for the renderer to miss.
        if (text === undefined) return copyFile(pathOf(uri), copyOf(uri)).catch(unknownIfExpected);
        return writeFile(copyOf(uri), text);
      }),
    );
    return copyOf;
  }

  /** The real path, since that is the one that a renderer's complaint names. */
  folder(): Promise<string> {
    return (this.made ??= mkdtemp(join(tmpdir(), 'kube-triage-')).then((folder) => realpath(folder)));
  }
}
