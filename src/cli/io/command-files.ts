import { existsSync, statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { ExpectedError, unknownIfExpected } from '../../model/errors';
import type { Fix } from '../../model/finding';
import { DiskFiles, pathOf, uriOf } from '../../sources/files/disk-files';
import type { Files } from '../../sources/files/files';
import { rewriteTextFiles } from '../../sources/files/rewrite-files';
import { checkSize, decode, readTextFile, type TextFile } from '../../sources/files/text-file';
import { applyTextEdits } from '../../yaml/text';

/** The files of one command. Each is read once, so a fix is written over the very text that it was worked out for. */
export class CommandFiles implements Files {
  readonly roots: readonly string[];
  /** Unlike a Store, it keeps a failure too, because standard input and pipes cannot be read again. */
  private readonly opened = new Map<string, Promise<TextFile>>();
  private readonly workspace: DiskFiles;

  /** `named` are the URIs of the files that the arguments name or hold. Those `around` are listed with them. */
  constructor(
    workspace: string | undefined,
    private readonly named: ReadonlySet<string> = new Set(),
    private readonly around: readonly string[] = [],
  ) {
    if (workspace !== undefined && !(existsSync(workspace) && statSync(workspace).isDirectory())) {
      throw new ExpectedError(`--workspace ${workspace} is not a folder.`);
    }
    this.roots = [uriOf(resolve(workspace ?? '.'))];
    this.workspace = new DiskFiles(workspace === undefined ? [] : this.roots);
  }

  async list(extensions: readonly string[]): Promise<readonly string[]> {
    const fits = (uri: string): boolean =>
      uri === STANDARD_INPUT || extensions.some((ending) => uri.endsWith(`.${ending}`));
    return [...new Set([...[...this.named, ...this.around].filter(fits), ...(await this.workspace.list(extensions))])];
  }

  async read(uri: string): Promise<string | undefined> {
    return (await this.open(uri).catch(unknownIfExpected))?.text;
  }

  exists(uri: string): Promise<boolean> {
    return this.workspace.exists(uri);
  }

  /** As `read`, but rejects with the reason. */
  open(uri: string): Promise<TextFile> {
    const file = this.opened.get(uri) ?? this.load(uri);
    this.opened.set(uri, file);
    return file;
  }

  /** Takes edits by URI, and makes all of them or none. */
  async edit(edits: Fix['edits']): Promise<void> {
    const rewrites = Object.entries(edits).map(async ([uri, own]) => {
      const file = await this.open(uri);
      return { file, text: applyTextEdits(file.text, own) };
    });
    await rewriteTextFiles(await Promise.all(rewrites));
    for (const uri of Object.keys(edits)) this.opened.delete(uri);
  }

  private async load(uri: string): Promise<TextFile> {
    return uri === STANDARD_INPUT ? readStandardInput() : readTextFile(pathOf(uri), { named: this.named.has(uri) });
  }
}

export const STANDARD_INPUT = 'stdin:-';

/** A file's name in a report: relative if the file is below the current folder, else absolute. */
export function nameOf(uri: string): string {
  if (uri === STANDARD_INPUT) return '-';
  const path = pathOf(uri);
  const below = relative(process.cwd(), path);
  return below.startsWith(`..${sep}`) || isAbsolute(below) ? path : below || '.';
}

async function readStandardInput(): Promise<TextFile> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    checkSize((size += chunk.length));
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  return { path: '-', bytes, text: decode(bytes) };
}
