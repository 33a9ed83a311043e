import pLimit from 'p-limit';
import { type Files, MANIFEST_EXTENSIONS } from './files';
import { foldersAbove } from './uris';

const KIND = /\bkind["']?[ \t]{0,8}:\s{0,40}["']?([A-Z]\w{0,62})/g;
const FILES_AT_ONCE = 64;

/** The workspace's YAML and JSON files, and the kinds that the text of each names. It keeps neither text nor trees. */
export class KindIndex {
  private listing: Promise<Set<string>> | undefined;
  /** Files that exist but that the listing leaves out, so that editing one does not list the folders again. */
  private readonly unlisted = new Set<string>();
  private index: Promise<Map<string, Set<string>>> | undefined;

  constructor(private readonly files: Files) {}

  uris(): Promise<ReadonlySet<string>> {
    return (this.listing ??= this.list());
  }

  /** The files that have `kind: X` anywhere in them, sorted. The first call reads every file. */
  async filesNaming(kind: string): Promise<string[]> {
    return [...((await (this.index ??= this.build())).get(kind) ?? [])].sort();
  }

  /** Takes in files and folders that changed, came or went. Resolves to each such file's kinds, before and after. */
  async update(changed: readonly string[]): Promise<Map<string, string[]>> {
    const affected = new Set([...changed, ...(await this.relist(changed))]);
    const [listed, index] = [await this.listing, await this.index];
    const reindex = (uri: string, text: string | undefined): [string, string[]] => {
      const old = [...(index ?? [])].filter(([, uris]) => uris.delete(uri)).map(([kind]) => kind);
      return [uri, index && listed?.has(uri) ? [...old, ...add(index, uri, text)] : old];
    };
    return new Map(index ? await this.read(affected, reindex) : [...affected].map((uri) => [uri, []]));
  }

  /** Lists the files again if one came or went. Resolves to the other files that are affected. */
  private async relist(changed: readonly string[]): Promise<string[]> {
    const before = await this.listing;
    if (!before) return [];
    const readable = new Map(await this.read(changed, (uri, text) => [uri, text !== undefined] as const));
    if (changed.every((uri) => readable.get(uri) && (before.has(uri) || this.unlisted.has(uri)))) return [];

    const after = await (this.listing = this.list());
    for (const uri of changed) {
      if (readable.get(uri) && !after.has(uri)) this.unlisted.add(uri);
      else this.unlisted.delete(uri);
    }
    // A changed URI that cannot be read may be a folder, whose files then count as changed.
    const isInChangedFolder = (uri: string): boolean => foldersAbove(uri).some((folder) => readable.has(folder));
    return [...before, ...after].filter((uri) => before.has(uri) !== after.has(uri) || isInChangedFolder(uri));
  }

  private async list(): Promise<Set<string>> {
    return new Set(await this.files.list([...MANIFEST_EXTENSIONS, 'tpl']));
  }

  private async build(): Promise<Map<string, Set<string>>> {
    const index = new Map<string, Set<string>>();
    await this.read(await this.uris(), (uri, text) => void add(index, uri, text));
    return index;
  }

  private read<T>(uris: Iterable<string>, use: (uri: string, text: string | undefined) => T): Promise<T[]> {
    return pLimit(FILES_AT_ONCE).map(uris, async (uri) => use(uri, await this.files.read(uri)));
  }
}

function add(index: Map<string, Set<string>>, uri: string, text = ''): Set<string> {
  // Helm's .tpl files are listed for their named templates, and hold no objects.
  if (uri.endsWith('.tpl')) return new Set();
  const kinds = new Set(Array.from(text.matchAll(KIND), ([, kind = '']) => kind));
  for (const kind of kinds) index.set(kind, (index.get(kind) ?? new Set<string>()).add(uri));
  return kinds;
}
