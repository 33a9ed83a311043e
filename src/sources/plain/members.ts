import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { folderOf, type Member, memberOf } from '../../diagnostics/installs/members/member';
import { MemberIndex } from '../../diagnostics/installs/members/member-index';
import { groupBy } from '../../model/group-by';
import { Store, StoreGroup } from '../../model/store';
import type { YamlDocument } from '../../yaml/tree';
import { isPartial, readDocuments, type SourceDocument } from './documents';
import type { FileUse } from './file-use';
import { isForCluster, objectsOf, type WrittenObject } from './objects';

const FILES_AT_ONCE = 32;
/** A CRD is slow to parse, and nothing names one. */
const DEFINITION = /^kind: *CustomResourceDefinition\b/m;

interface Dependencies {
  readonly uris: () => Promise<Iterable<string>>;
  readonly read: (uri: string) => Promise<string | undefined>;
  readonly useOf: (uri: string) => Promise<FileUse>;
}

interface FileMembers {
  readonly text: string;
  readonly members: readonly Member[];
}

interface Indexes {
  readonly all: MemberIndex;
  readonly byFolder: ReadonlyMap<string, MemberIndex>;
}

const KNOWN = new WeakMap<YamlDocument, { readonly inputs: string; readonly members: readonly Member[] }>();

/** The objects of a document that are members of an install, in the order of `membersOf`. */
export function memberObjectsOf(source: SourceDocument): WrittenObject[] {
  const { placed, use } = source;
  if (use.as === 'input') return [];
  const objects = objectsOf(placed, { partial: isPartial(source) });
  // What its generators make is named by the files beside it.
  if (use.as === 'kustomization') return objects.map((object) => ({ ...object, kind: 'Kustomization' }));
  return objects.filter(isForCluster);
}

export function membersOf(source: SourceDocument): readonly Member[] {
  const { placed, use } = source;
  const { document } = placed;
  const isPlain = use.as === 'manifest' && !use.supplied;
  const inputs = `${placed.source.uri} ${use.as} ${String(isPlain)} ${String(source.partial)}`;
  const known = KNOWN.get(document);
  if (known?.inputs === inputs) return known.members;
  const isSound = isPlain && !document.templated && document.errors.length === 0;
  const members = memberObjectsOf(source).map((object) =>
    memberOf(object, { uri: placed.source.uri, isWhole: isSound && !object.partial }),
  );
  KNOWN.set(document, { inputs, members });
  return members;
}

/** What all of the workspace's manifests offer one another. They are read when a file's own members do not suffice. */
export class WorkspaceMembers {
  /** Apart from the workspace's other stores, since a change here leaves the findings of each single object alone. */
  readonly stores = new StoreGroup();
  private readonly files = new Map<string, FileMembers>();
  private readonly outdated = new Set<string>();
  private readonly indexes = new Store({
    group: this.stores,
    load: (_: 'all', previous: Indexes | undefined) => this.load(previous),
  });

  constructor(private readonly deps: Dependencies) {}

  /** Those of the file's folder, and those of every file. Undefined until they have been read. */
  around(uri: string): MemberIndex[] | undefined {
    const indexes = this.indexes.peek('all');
    return indexes && [indexes.byFolder.get(folderOf(uri)) ?? new MemberIndex([]), indexes.all];
  }

  /** Takes what a check has parsed anyway, so that the same text is not parsed again. */
  offer(uri: string, text: string, members: readonly Member[]): void {
    this.files.set(uri, { text, members });
    this.outdated.add(uri);
  }

  /** `reshaped` says that any file's use may have changed. */
  async update(changed: Iterable<string>, reshaped: boolean): Promise<void> {
    if (reshaped) this.files.clear();
    for (const uri of changed) this.outdated.add(uri);
    if (this.indexes.keys.length > 0) await this.indexes.reloadInTurn('all');
  }

  private async load(previous: Indexes | undefined): Promise<Indexes> {
    const uris = [...(await this.deps.uris())].sort();
    const due = uris.filter((uri) => this.outdated.delete(uri) || !this.files.has(uri));
    await pLimit(FILES_AT_ONCE).map(due, (uri) => this.readFile(uri));
    const listed = new Set(uris);
    for (const uri of this.files.keys()) if (!listed.has(uri)) this.files.delete(uri);

    const members = uris.flatMap((uri) => this.files.get(uri)?.members ?? []);
    if (previous && isDeepStrictEqual(previous.all.members, members)) return previous;
    const folders = groupBy(members, ({ uri }) => [folderOf(uri)]);
    const all = new MemberIndex(members);
    const byFolder = new Map(
      [...folders].map(([folder, some]) => [folder, folders.size > 1 ? new MemberIndex(some) : all]),
    );
    return { all, byFolder };
  }

  private async readFile(uri: string): Promise<void> {
    const text = (await this.deps.read(uri)) ?? '';
    if (this.files.get(uri)?.text === text) return;
    const use = /\b(apiVersion|\w+Generator)\b/.test(text) ? await this.deps.useOf(uri) : undefined;
    const wanted = use && use.as !== 'input' && use.as !== 'template' ? withoutDefinitions(text) : '';
    const { documents = [] } = use && wanted ? readDocuments({ uri, file: uri, text: wanted }, use) : {};
    const members = documents.flatMap(membersOf);
    this.files.set(uri, { text: members.length > 0 ? text : '\0', members });
  }
}

function withoutDefinitions(text: string): string {
  return DEFINITION.test(text)
    ? text
        .split(/^(?=---)/m)
        .filter((part) => !DEFINITION.test(part))
        .join('')
    : text;
}
