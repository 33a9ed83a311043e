import { isDeepStrictEqual } from 'node:util';
import type { Install } from '../model/install';
import { Store, StoreGroup } from '../model/store';
import type { Files } from './files/files';
import { KindIndex } from './files/kind-index';
import { baseNameOf, relativeName } from './files/uris';
import { CHART_FILE, Charts } from './helm/charts';
import { readInstalls } from './installs';
import { Markers } from './kubebuilder/markers';
import { KUSTOMIZATION_FILES } from './kustomize/kustomization';
import { Kustomizations } from './kustomize/text/kustomizations';
import { readDocuments } from './plain/documents';
import type { FileUse } from './plain/file-use';
import { WorkspaceMembers } from './plain/members';
import { objectsOf, type WrittenObject } from './plain/objects';
import { Projects } from './project/projects';
import { isSettingsFile } from './project/settings-file';
import type { Rendering } from './render/rendering';
import { SourceTexts } from './render/source-texts';
import { RenderedInstalls } from './rendered-installs';
import { Renderings, type RenderOptions } from './renderings';
import { WorkspaceDefinitions } from './workspace-definitions';

/** Other files are checked again after an edit once the typing pauses for this long. */
const PAUSE_MS = 300;
/** What a kuttl or Chainsaw test expects to find in the cluster, or not to find. */
const TEST_ASSERTION = /(^|[-_])assert(ions?)?[-_.]|^\d+-errors[-_.]/;

/**
 * The user's files as a whole: the objects in them, and what they mean for one another. Nothing is read until asked.
 */
export class Workspace {
  readonly stores = new StoreGroup();
  /** Grows with every call of `changed`. */
  revision = 0;
  readonly markers: Markers;
  /** The files as renderers read them. */
  readonly texts: SourceTexts;
  readonly projects = new Projects(() => this.files.roots);
  readonly members = new WorkspaceMembers({
    uris: () => this.index.uris(),
    read: (uri) => this.files.read(uri),
    useOf: (uri) => this.readUse(uri),
  });
  readonly definitions = new WorkspaceDefinitions({
    stores: this.stores,
    filesNaming: (kind) => this.index.filesNaming(kind),
    objectsIn: (uri) => this.readObjects(uri),
  });
  private readonly index: KindIndex;
  private readonly objectsByFile = new Store({ load: (uri: string) => this.readObjects(uri) });
  private readonly installsByKinds = new Store({ load: (kinds: readonly string[]) => this.loadInstalls(kinds) });
  private readonly renderedByKinds = new Store({ load: (kinds: readonly string[]) => this.loadRendered(kinds) });
  private readonly rendered = new RenderedInstalls(this);
  private readonly uses = new Store({ group: this.stores, load: (uri: string) => this.readUse(uri) });
  private readonly renderingsByFile = new Store({
    group: this.stores,
    load: (uri: string) => this.readRenderings(uri),
  });
  private charts: Charts;
  private kustomizations: Kustomizations;
  /** Absent while nothing may be rendered. */
  private renderOptions: RenderOptions | undefined;
  private renderings: Renderings | undefined;
  /** For each file or folder that has changed, the revision that it last did in. */
  private readonly changes = new Map<string, number>();
  private readonly dirty = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private caughtUp = Promise.resolve();

  constructor(readonly files: Files) {
    this.index = new KindIndex(files);
    this.texts = new SourceTexts(files);
    this.markers = new Markers(files);
    this.charts = new Charts(files);
    this.kustomizations = new Kustomizations(files, () => this.index.uris());
  }

  /** An edit, a save, a creation or a deletion, of a file or a folder. Cheap enough for every keystroke. */
  changed(uri: string): void {
    this.changes.set(uri, ++this.revision);
    this.installsByKinds.clear();
    this.renderedByKinds.clear();
    this.dirty.add(uri);
    this.timer = this.timer?.refresh() ?? setTimeout(() => void this.catchUp(), PAUSE_MS).unref();
  }

  /** The files and folders that have changed after that revision. */
  changedSince(revision: number): string[] {
    return revision === this.revision ? [] : [...this.changes].filter(([, at]) => at > revision).map(([uri]) => uri);
  }

  /** Lets helm and kustomize be run, or with no options, forbids it. It is forbidden at first. */
  allowRendering(options: RenderOptions | undefined): void {
    if (isDeepStrictEqual(options, this.renderOptions)) return;
    [this.renderOptions, this.renderings] = [options, undefined];
    this.renderedByKinds.clear();
    void this.renderingsByFile.reload();
  }

  /**
   * Calls back when findings may have changed: a CRD, a kustomization or a chart did, or was read for the first time.
   */
  onDidChange(listener: () => void): void {
    this.stores.onDidChange(listener);
  }

  /** Resolves when every change so far has been taken in. */
  catchUp(): Promise<void> {
    if (this.dirty.size === 0) return this.caughtUp;
    const changed = [...this.dirty];
    this.dirty.clear();
    // Also after a bug in the round before, which whoever awaited that round has reported.
    const takeIn = (): Promise<void> => this.takeIn(changed);
    return (this.caughtUp = this.caughtUp.then(takeIn, takeIn));
  }

  /** As they are written, in every file. Only files whose text names one of the kinds, and has the `word`, are parsed. */
  async objects(kinds: readonly string[], word?: string): Promise<WrittenObject[]> {
    await this.catchUp();
    const uris = new Set((await Promise.all(kinds.map((kind) => this.index.filesNaming(kind)))).flat().sort());
    const objectsIn = async (uri: string): Promise<WrittenObject[]> => {
      const isWanted =
        !word || this.objectsByFile.current(uri) !== undefined || (await this.files.read(uri))?.includes(word);
      return isWanted ? this.objectsByFile.get(uri) : [];
    };
    const objects = await Promise.all([...uris].map(objectsIn));
    return objects.flat().filter(({ kind }) => kinds.includes(kind));
  }

  /**
   * The objects of these kinds as they would be applied: an install for each chart and kustomization, and one for the
   * rest.
   */
  installs(kinds: readonly string[]): Promise<readonly Install[]> {
    return this.installsByKinds.get(kinds);
  }

  /**
   * As `installs`, after those that helm and kustomize make of the charts and overlays with a role or a binding, where
   * rendering is allowed and succeeds.
   */
  renderedInstalls(kinds: readonly string[]): Promise<readonly Install[]> {
    return this.renderOptions ? this.renderedByKinds.get(kinds) : this.installs(kinds);
  }

  /** Undefined until it has been read. */
  useOf(uri: string): FileUse | undefined {
    return this.uses.peek(uri);
  }

  /** As `useOf`, without keeping the file under watch. */
  async readUse(uri: string): Promise<FileUse> {
    if (isSettingsFile(uri)) return { as: 'input' };
    const use = (await this.charts.useOf(uri)) ?? (await this.kustomizations.useOf(uri));
    const isAssertion = (use?.as ?? 'patch') === 'patch' && TEST_ASSERTION.test(baseNameOf(uri));
    return isAssertion ? { as: 'input' } : (use ?? { as: 'manifest' });
  }

  /** The renderings that the file takes part in. Undefined until they are known. */
  renderingsOf(uri: string): readonly Rendering[] | undefined {
    return this.renderingsByFile.peek(uri);
  }

  /** As `renderingsOf`, without keeping the file under watch. */
  async readRenderings(uri: string): Promise<readonly Rendering[]> {
    return this.mayRender ? this.findRenderings(uri) : [];
  }

  get mayRender(): boolean {
    return this.renderOptions !== undefined;
  }

  /** As `readRenderings`, even while they may not be rendered. */
  async findRenderings(uri: string): Promise<readonly Rendering[]> {
    const { renderOptions = {}, texts, charts, kustomizations, projects, index } = this;
    if (!uri.startsWith('file:')) return [];
    this.renderings ??= new Renderings(
      {
        texts,
        charts,
        kustomizations,
        projects,
        uris: () => index.uris(),
        filesNaming: (kind) => index.filesNaming(kind),
      },
      renderOptions,
    );
    return this.renderings.of(uri);
  }

  /** The file as a message names it. */
  nameOf(uri: string): string {
    return relativeName(uri, this.files.roots);
  }

  private async takeIn(changed: readonly string[]): Promise<void> {
    const kindsByFile = await this.index.update(changed);
    for (const uri of kindsByFile.keys()) this.objectsByFile.forget(uri);
    const shapesOthers = (uri: string): boolean =>
      [CHART_FILE, ...KUSTOMIZATION_FILES].includes(baseNameOf(uri)) || this.kustomizations.consulted.has(uri);
    const reshaped = [...kindsByFile.keys()].some(shapesOthers) || (await this.kustomizations.isOutdatedBy(changed));
    if (reshaped) {
      this.charts = new Charts(this.files);
      this.kustomizations = new Kustomizations(this.files, () => this.index.uris());
    }
    this.renderings = undefined;
    await Promise.all([
      reshaped && this.uses.reload(),
      this.renderingsByFile.reload(),
      this.members.update(kindsByFile.keys(), reshaped),
      this.definitions.update(kindsByFile),
    ]);
  }

  private async readObjects(uri: string): Promise<WrittenObject[]> {
    const [text = '', use = { as: 'manifest' }] = await Promise.all([this.files.read(uri), this.charts.useOf(uri)]);
    if (use.as === 'input') return [];
    return readDocuments({ uri, file: this.nameOf(uri), text }, use).documents.flatMap(({ placed }) =>
      objectsOf(placed),
    );
  }

  private async loadInstalls(kinds: readonly string[]): Promise<Install[]> {
    const objects = await this.objects(kinds);
    if (objects.length === 0) return [];
    const { files, charts, kustomizations } = this;
    return readInstalls(objects, { files, charts, kustomizations, kinds, uris: [...(await this.index.uris())] });
  }

  private loadRendered(kinds: readonly string[]): Promise<Install[]> {
    return this.rendered.read(kinds, async () => ({
      written: await this.installs(kinds),
      uris: [...(await this.index.uris())],
    }));
  }
}
