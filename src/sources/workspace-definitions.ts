import { Store, type StoreGroup } from '../model/store';
import { DEFINITION_KIND, readDefinition, type WrittenDefinition } from './plain/definitions';
import type { WrittenObject } from './plain/objects';
import type { NamedFile } from './plain/placed-document';

export type PlacedDefinition = WrittenDefinition & NamedFile;

interface Dependencies {
  readonly stores: StoreGroup;
  readonly filesNaming: (kind: string) => Promise<string[]>;
  readonly objectsIn: (uri: string) => Promise<WrittenObject[]>;
}

/** The CRDs in the user's files. Only the files that name a kind are parsed for it. */
export class WorkspaceDefinitions {
  private readonly byFile = new Store({ load: (uri: string) => this.readFile(uri) });
  private readonly byKind: Store<string, PlacedDefinition[] | undefined>;
  private readonly ofAnyKind: Store<'', PlacedDefinition[]>;

  constructor(private readonly deps: Dependencies) {
    const { stores: group, filesNaming } = deps;
    this.byKind = new Store({ group, load: (kind) => this.readKind(kind) });
    this.ofAnyKind = new Store({ group, load: async () => this.inFiles(await filesNaming(DEFINITION_KIND)) });
  }

  /** In any group. Undefined if there is none, and until they have been read. */
  of(kind: string): readonly PlacedDefinition[] | undefined {
    return this.byKind.peek(kind);
  }

  /** Undefined until they have been read. */
  all(): readonly PlacedDefinition[] | undefined {
    return this.ofAnyKind.peek('');
  }

  /** Takes the kinds that each changed file names, or named before. */
  async update(kindsByFile: ReadonlyMap<string, readonly string[]>): Promise<void> {
    for (const uri of kindsByFile.keys()) this.byFile.forget(uri);
    const defined = new Set([...kindsByFile.values()].filter((kinds) => kinds.includes(DEFINITION_KIND)).flat());
    if (defined.size > 0) await Promise.all([this.byKind.reload((kind) => defined.has(kind)), this.ofAnyKind.reload()]);
  }

  private async readKind(kind: string): Promise<PlacedDefinition[] | undefined> {
    // `spec.names.kind` puts a CRD's file in the index under its own kind too.
    const naming = new Set(await this.deps.filesNaming(kind));
    const uris = (await this.deps.filesNaming(DEFINITION_KIND)).filter((uri) => naming.has(uri));
    const found = (await this.inFiles(uris)).filter((definition) => definition.kind === kind);
    return found.length > 0 ? found : undefined;
  }

  private async inFiles(uris: readonly string[]): Promise<PlacedDefinition[]> {
    return (await Promise.all(uris.map((uri) => this.byFile.get(uri)))).flat();
  }

  /** The trees of CRDs are large, so they are not kept. */
  private async readFile(uri: string): Promise<PlacedDefinition[]> {
    return (await this.deps.objectsIn(uri)).flatMap(({ kind, root, origin: { placed } }) => {
      const definition = kind === DEFINITION_KIND && placed.document.errors.length === 0 && readDefinition(root);
      return definition ? { ...definition, ...placed.source } : [];
    });
  }
}
