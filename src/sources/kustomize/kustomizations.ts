import type { FileRole, Supplied } from '../../diagnostics/manifests/file-role';
import type { Files } from '../files/files';
import { baseNameOf, foldersAbove } from '../files/uris';
import { type Kustomization, KUSTOMIZATION_FILES, parseKustomization } from './kustomization';
import { readSuppliedFields } from './supplied-fields';

/** What kustomize does with each file. It remembers what it has read, so a change takes a new one. */
export class Kustomizations {
  /** The patches and other files that were read for what they supply. */
  readonly consulted = new Set<string>();
  private readonly folders = new Map<string, Promise<Kustomization | undefined>>();
  /** By the file or folder that they list as a resource or a component. */
  private readonly includers = new Map<string, Kustomization[]>();
  private readonly listedRoles = new Map<string, FileRole>();
  private readonly own = new Map<Kustomization, Promise<Supplied>>();
  private readonly inherited = new Map<string, Promise<Supplied>>();
  private all: Promise<unknown> | undefined;

  constructor(
    private readonly files: Files,
    private readonly uris: () => Promise<Iterable<string>>,
  ) {}

  /** Undefined for a file that no kustomization lists or lies above. */
  async roleOf(uri: string): Promise<FileRole | undefined> {
    // A kustomization may list a file outside its own folder, and may itself lie outside the workspace.
    await (this.all ??= this.readAll());
    const above = await Promise.all(foldersAbove(uri).map((folder) => this.in(folder)));
    const listed = this.listedRoles.get(uri);
    const includers = this.includers.get(uri);
    if (listed?.use === 'patch' || !includers) return listed ?? (above.some(Boolean) ? { use: 'patch' } : undefined);

    const key = includers.map(({ folder }) => folder).join(' ');
    const supplied = this.inherited.get(key) ?? this.readSupplied(includers);
    this.inherited.set(key, supplied);
    return { use: 'manifest', supplied: await supplied };
  }

  private async readAll(): Promise<void> {
    const found = [...(await this.uris())].filter((uri) => KUSTOMIZATION_FILES.includes(baseNameOf(uri)));
    await Promise.all(found.flatMap((uri) => foldersAbove(uri).map((folder) => this.in(folder))));
  }

  private in(folder: string): Promise<Kustomization | undefined> {
    const found = this.folders.get(folder) ?? this.read(folder);
    this.folders.set(folder, found);
    return found;
  }

  private async read(folder: string): Promise<Kustomization | undefined> {
    const texts = await Promise.all(KUSTOMIZATION_FILES.map((name) => this.files.read(`${folder}/${name}`)));
    const text = texts.find((candidate) => candidate !== undefined);
    // Flux has a Kustomization too, an object in the cluster, and its file often has this name.
    if (text === undefined || /^apiVersion:[ "']*kustomize\.toolkit\.fluxcd\.io/m.test(text)) return undefined;
    const kustomization = parseKustomization(folder, text);
    for (const uri of [...kustomization.resources, ...kustomization.components]) {
      const includers = this.includers.get(uri) ?? [];
      this.includers.set(uri, includers);
      includers.push(kustomization);
    }
    for (const uri of kustomization.inputs) if (!this.listedRoles.has(uri)) this.listedRoles.set(uri, { use: 'input' });
    for (const { uri, target } of kustomization.patches) {
      if (uri) this.listedRoles.set(uri, { use: 'patch', targeted: !!target || this.listedRoles.get(uri)?.targeted });
    }
    return kustomization;
  }

  /** What these kustomizations supply, with every overlay on them and the components of each. */
  private async readSupplied(includers: readonly Kustomization[]): Promise<Supplied> {
    // A set that grows while it is walked visits each once, even in a cycle.
    const layers = new Set(includers);
    for (const { folder } of layers) for (const overlay of this.includers.get(folder) ?? []) layers.add(overlay);
    for (const { components } of layers) {
      for (const component of await Promise.all(components.map((folder) => this.in(folder)))) {
        if (component) layers.add(component);
      }
    }
    const parts = await Promise.all([...layers].map((layer) => this.suppliedBy(layer)));
    return {
      added: new Set(parts.flatMap(({ added }) => [...added])),
      replaced: new Set(parts.flatMap(({ replaced }) => [...replaced])),
    };
  }

  private suppliedBy(kustomization: Kustomization): Promise<Supplied> {
    const consult = (uri: string): Promise<string | undefined> => {
      this.consulted.add(uri);
      return this.files.read(uri);
    };
    const supplied = this.own.get(kustomization) ?? readSuppliedFields(kustomization, consult);
    this.own.set(kustomization, supplied);
    return supplied;
  }
}
