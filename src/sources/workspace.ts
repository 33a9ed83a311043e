import type { FileRole } from '../diagnostics/manifests/file-role';
import { objectsIn } from '../diagnostics/manifests/manifest';
import { Store, StoreGroup } from '../model/store';
import { parseYaml } from '../yaml/parse/parse';
import { stringAt, type YamlDocument, type YamlMap } from '../yaml/tree';
import type { Files } from './files/files';
import { KindIndex } from './files/kind-index';
import { baseNameOf, relativeName } from './files/uris';
import { CHART_FILE, Charts } from './helm/charts';
import { KUSTOMIZATION_FILES } from './kustomize/kustomization';
import { Kustomizations } from './kustomize/kustomizations';
import { DEFINITION_KIND, readDefinition, type WrittenDefinition } from './plain/definitions';

/** Other files' verdicts follow an edit once the typing pauses for this long. */
const PAUSE_MS = 300;
/** What a kuttl or Chainsaw test expects to find in the cluster, or not to find. */
const TEST_ASSERTION = /(^|[-_])assert(ions?)?[-_.]|^\d+-errors[-_.]/;

export interface WorkspaceObject {
  readonly uri: string;
  /** The whole file. */
  readonly text: string;
  readonly document: YamlDocument;
  /** Where the document starts in the file. */
  readonly offset: number;
  readonly line: number;
  readonly root: YamlMap;
  /** Empty where a template computes it. */
  readonly apiVersion: string;
  readonly kind: string;
}

export type PlacedDefinition = WrittenDefinition & { readonly uri: string };

/** The user's files as a whole: the objects in them, and what they mean for one another. Nothing is read until asked. */
export class Workspace {
  readonly stores = new StoreGroup();
  private readonly index: KindIndex;
  private readonly parsed = new Map<string, Promise<WorkspaceObject[]>>();
  private readonly definedIn = new Map<string, Promise<PlacedDefinition[]>>();
  private readonly roles = new Store({ group: this.stores, load: (uri: string) => this.readRole(uri) });
  private readonly definitions = new Store({ group: this.stores, load: (kind: string) => this.readDefinitions(kind) });
  private charts: Charts;
  private kustomizations: Kustomizations;
  private edits = 0;
  private readonly dirty = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private caughtUp = Promise.resolve();

  constructor(readonly files: Files) {
    this.index = new KindIndex(files);
    this.charts = new Charts(files);
    this.kustomizations = new Kustomizations(files, () => this.index.uris());
  }

  /** Grows with every call of `changed`. */
  get revision(): number {
    return this.edits;
  }

  /** An edit, a save, a creation or a deletion, of a file or a folder. Cheap enough for every keystroke. */
  changed(uri: string): void {
    this.edits++;
    this.dirty.add(uri);
    this.timer = this.timer?.refresh() ?? setTimeout(() => void this.catchUp(), PAUSE_MS).unref();
  }

  /** Calls back when verdicts may have changed: a CRD, a kustomization or a chart did, or was read for the first time. */
  onDidChange(listener: () => void): void {
    this.stores.onDidChange(listener);
  }

  /** Resolves when every change so far has been taken in. */
  catchUp(): Promise<void> {
    if (this.dirty.size === 0) return this.caughtUp;
    const changed = [...this.dirty];
    this.dirty.clear();
    return (this.caughtUp = this.caughtUp.then(() => this.takeIn(changed)));
  }

  /** In every file, Helm templates and Lists included. Only files whose text names one of the kinds are parsed. */
  async objects(kinds: readonly string[]): Promise<WorkspaceObject[]> {
    await this.catchUp();
    const uris = new Set((await Promise.all(kinds.map((kind) => this.index.filesNaming(kind)))).flat().sort());
    const objects = await Promise.all([...uris].map((uri) => remember(this.parsed, uri, () => this.parse(uri))));
    return objects.flat().filter(({ kind }) => kinds.includes(kind));
  }

  /** Undefined until it has been read. */
  roleOf(uri: string): FileRole | undefined {
    return this.roles.peek(uri);
  }

  /** As `roleOf`, without keeping the file under watch. */
  async readRole(uri: string): Promise<FileRole> {
    const role = (await this.charts.roleOf(uri)) ?? (await this.kustomizations.roleOf(uri));
    const isAssertion = (role?.use ?? 'patch') === 'patch' && TEST_ASSERTION.test(baseNameOf(uri));
    return isAssertion ? { use: 'input' } : (role ?? { use: 'manifest' });
  }

  /** The CRDs of that kind, in any group. Undefined if there is none, and until they have been read. */
  definitionsOf(kind: string): readonly PlacedDefinition[] | undefined {
    return this.definitions.peek(kind);
  }

  /** The file as a message names it. */
  nameOf(uri: string): string {
    return relativeName(uri, this.files.roots);
  }

  private async takeIn(changed: readonly string[]): Promise<void> {
    const kindsByFile = await this.index.update(changed);
    for (const uri of kindsByFile.keys()) this.forget(uri);
    const shapesOthers = (uri: string): boolean =>
      [CHART_FILE, ...KUSTOMIZATION_FILES].includes(baseNameOf(uri)) || this.kustomizations.consulted.has(uri);
    const reshaped = [...kindsByFile.keys()].some(shapesOthers);
    if (reshaped) {
      this.charts = new Charts(this.files);
      this.kustomizations = new Kustomizations(this.files, () => this.index.uris());
    }
    const defined = new Set([...kindsByFile.values()].filter((kinds) => kinds.includes(DEFINITION_KIND)).flat());
    await Promise.all([reshaped && this.roles.reload(), this.definitions.reload((kind) => defined.has(kind))]);
  }

  private forget(uri: string): void {
    this.parsed.delete(uri);
    this.definedIn.delete(uri);
  }

  private async parse(uri: string): Promise<WorkspaceObject[]> {
    const [text = '', role] = await Promise.all([this.files.read(uri), this.charts.roleOf(uri)]);
    if (role?.use === 'input') return [];
    return parseYaml(text, { template: role?.use === 'template' }).documents.flatMap(({ document, offset, line }) =>
      objectsIn(document.root).flatMap((root) => {
        const [apiVersion = '', kind] = [stringAt(root, 'apiVersion'), stringAt(root, 'kind')];
        return kind ? { uri, text, document, offset, line, root, apiVersion, kind } : [];
      }),
    );
  }

  private async readDefinitions(kind: string): Promise<PlacedDefinition[] | undefined> {
    // `spec.names.kind` puts a CRD's file in the index under its own kind too.
    const naming = new Set(await this.index.filesNaming(kind));
    const uris = (await this.index.filesNaming(DEFINITION_KIND)).filter((uri) => naming.has(uri));
    const read = async (uri: string): Promise<PlacedDefinition[]> =>
      (await this.parse(uri)).flatMap((object) => {
        const isWhole = object.kind === DEFINITION_KIND && object.document.errors.length === 0;
        const definition = isWhole ? readDefinition(object.root) : undefined;
        return definition ? { ...definition, uri } : [];
      });
    const all = await Promise.all(uris.map((uri) => remember(this.definedIn, uri, () => read(uri))));
    const found = all.flat().filter((definition) => definition.kind === kind);
    return found.length > 0 ? found : undefined;
  }
}

function remember<T>(answers: Map<string, T>, key: string, ask: () => T): T {
  const answer = answers.get(key) ?? ask();
  answers.set(key, answer);
  return answer;
}
