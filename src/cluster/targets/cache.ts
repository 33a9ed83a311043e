import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import envPaths from 'env-paths';
import writeFileAtomic from 'write-file-atomic';
import { assertExpected, unknownIfExpected } from '../../model/errors';

/** Part of every file's name. Raise it when what is stored changes its shape. */
const FORMAT = 1;
const MAX_BYTES = 256 * 2 ** 20;

export interface Cached<T> {
  readonly value: T;
  /** When the cluster last confirmed it, in milliseconds since the epoch. */
  readonly confirmedAt: number;
}

/**
 * What one cluster published, kept on disk. A file that is damaged, or cannot be read or written, counts as
 * absent. Files are replaced whole, so that windows can share them.
 */
export class ClusterCache {
  private readonly folder = join(envPaths('kube-triage', { suffix: '' }).cache, 'clusters');
  private readonly prefix: string;
  private pruned: Promise<void> | undefined;

  constructor(
    { context, server }: { readonly context: string; readonly server: string },
    private readonly maxBytes = MAX_BYTES,
  ) {
    // File names hold only a digest of the server's URL, which may contain a password.
    this.prefix = `v${FORMAT}-${digest(JSON.stringify([context, server]))}`;
  }

  async read<T>(name: string): Promise<Cached<T> | undefined> {
    try {
      const [text, { mtimeMs }] = await Promise.all([readFile(this.pathOf(name), 'utf8'), stat(this.pathOf(name))]);
      const json = text.slice(text.indexOf('\n') + 1);
      return text.startsWith(digest(json)) ? { value: JSON.parse(json) as T, confirmedAt: mtimeMs } : undefined;
    } catch (error) {
      assertExpected(error);
      return undefined;
    }
  }

  async write(name: string, value: unknown): Promise<void> {
    const json = JSON.stringify(value);
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await writeFileAtomic(this.pathOf(name), `${digest(json)}\n${json}`, { mode: 0o600, fsync: false });
      await (this.pruned ??= this.prune());
    } catch (error) {
      // The cache is optional: without this file, the next run asks the cluster again.
      assertExpected(error);
    }
  }

  /** Records that the cluster still gives this answer. False if there is no such file to mark. */
  async confirm(name: string): Promise<boolean> {
    const now = new Date();
    return (await utimes(this.pathOf(name), now, now).then(() => true, unknownIfExpected)) ?? false;
  }

  private pathOf(name: string): string {
    return join(this.folder, `${this.prefix}-${digest(name)}`);
  }

  /** Drops the files, of any cluster and format, that were confirmed longest ago. */
  private async prune(): Promise<void> {
    const paths = (await readdir(this.folder)).map((name) => join(this.folder, name));
    const results = await Promise.all(
      paths.map((path) => stat(path).then((stats) => ({ path, stats }), unknownIfExpected)),
    );
    const files = results.filter((file) => file !== undefined);
    let bytes = 0;
    for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
      bytes += stats.size;
      if (bytes > this.maxBytes) await rm(path, { force: true });
    }
  }
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 24);
}
