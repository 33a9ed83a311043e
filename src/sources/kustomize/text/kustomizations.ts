import type { Install } from '../../../model/install';
import type { KubeObject } from '../../../model/object';
import { Store } from '../../../model/store';
import type { Files } from '../../files/files';
import { isGitIgnored } from '../../files/git';
import { baseNameOf, foldersAbove } from '../../files/uris';
import type { FileUse, SuppliedFields } from '../../plain/file-use';
import { build, type Included } from './build';
import {
  type Kustomization,
  isFluxKustomization,
  KUSTOMIZATION_FILES,
  kustomizationOf,
  rootsOf,
} from '../kustomization';
import { readSuppliedFields } from './supplied-fields';

/** Overlays that include one another many times over would otherwise multiply without end. */
const MAX_INCLUDES = 10_000;

/** What kustomize does with each file. It remembers what it has read, so it is replaced when one of those changes. */
export class Kustomizations {
  /** The patches and other files that were read for what they supply. */
  readonly consulted = new Set<string>();
  private readonly folders = new Store({ load: (folder: string) => this.read(folder) });
  /** By a folder, with a slash at its end: its own kustomization and those above it. */
  private readonly chains = new Store({
    load: (folder: string) => Promise.all(foldersAbove(folder).map((above) => this.folders.get(above))),
  });
  /** By the file or folder that they list as a resource or a component. */
  private readonly includers = new Map<string, Kustomization[]>();
  /** By any file or folder that they name. */
  private readonly referrers = new Map<string, Kustomization[]>();
  /** Whether each file or folder that a checked kustomization names was there. */
  private readonly existed = new Map<string, boolean>();
  private readonly listedUses = new Map<string, FileUse>();
  private readonly supplied = new Store({
    idOf: ({ folder }) => folder,
    load: (kustomization: Kustomization) => readSuppliedFields(kustomization, (uri) => this.consult(uri)),
  });
  private readonly inherited = new Store({
    idOf: (includers) => includers.map(({ folder }) => folder).join(' '),
    load: (includers: readonly Kustomization[]) => this.readSupplied(includers),
  });
  private all: Promise<Kustomization[]> | undefined;

  constructor(
    private readonly files: Files,
    private readonly uris: () => Promise<Iterable<string>>,
  ) {}

  /** Undefined for a file that no kustomization lists or lies above. */
  async useOf(uri: string): Promise<FileUse | undefined> {
    const above = await this.above(uri);
    const [own] = above;
    if (own && KUSTOMIZATION_FILES.includes(baseNameOf(uri)))
      return { as: 'kustomization', missing: await this.missingIn(own) };
    const listed = this.listedUses.get(uri);
    const includers = this.includers.get(uri);
    if (listed?.as === 'patch' || !includers)
      return listed ?? (above.some(Boolean) ? { as: 'patch', unlisted: true } : undefined);

    return { as: 'manifest', supplied: await this.inherited.get(includers) };
  }

  /** The kustomizations that read the file, directly or through others. A top is one that nothing includes. */
  async usersOf(uri: string): Promise<{ readonly folder: string; readonly isTop: boolean }[]> {
    const [nearest] = await this.above(uri);
    const own = KUSTOMIZATION_FILES.includes(baseNameOf(uri)) ? nearest : undefined;
    const users = new Set(own ? [own] : this.referrers.get(uri));
    for (const user of users) for (const outer of this.referrers.get(user.folder) ?? []) users.add(outer);
    // Kustomizations that include one another have no top. Each is then built, for kustomize to say so.
    const isTop = (user: Kustomization): boolean => !this.referrers.has(user.folder);
    const hasTop = [...users].some(isTop);
    return [...users].map((user) => ({ folder: user.folder, isTop: !user.isComponent && (isTop(user) || !hasTop) }));
  }

  /** Whether one of these files or folders has come or gone, and a checked kustomization names it. */
  async isOutdatedBy(changed: readonly string[]): Promise<boolean> {
    const touched = [...this.existed].filter(([uri]) =>
      changed.some((one) => `${uri}/`.startsWith(`${one}/`) || one.startsWith(`${uri}/`)),
    );
    const differences = await Promise.all(
      touched.map(async ([uri, existed]) => existed !== (await this.files.exists(uri))),
    );
    return differences.includes(true);
  }

  /**
   * One install for each kustomization, since any of them may be the one that is applied, and the files that they list.
   */
  async installsOf(
    objectsByFile: ReadonlyMap<string, readonly KubeObject[]>,
  ): Promise<{ installs: Install[]; listed: Set<string> }> {
    const byFolder = new Map((await (this.all ??= this.readAll())).map((one) => [one.folder, one]));
    const listed = new Set<string>();
    const installs = [...byFolder.values()].map((top) => {
      let includes = 0;
      const walk = (inner: Kustomization, outer: readonly Kustomization[]): Included[] => {
        const through = [inner, ...outer];
        return [...inner.resources, ...inner.components].flatMap((uri) => {
          if (++includes > MAX_INCLUDES) return [];
          const base = byFolder.get(uri);
          if (base) return through.includes(base) ? [] : walk(base, through);
          listed.add(uri);
          return (objectsByFile.get(uri) ?? []).map((object) => ({ object, through }));
        });
      };
      return { folder: top.folder, objects: build(walk(top, [])) };
    });
    return { installs, listed };
  }

  /** The kustomization of each folder above the file, nearest first. All the others have been read by then, too. */
  private async above(uri: string): Promise<(Kustomization | undefined)[]> {
    // A kustomization may list a file outside its own folder, and may itself lie outside the workspace.
    await (this.all ??= this.readAll());
    return this.chains.get(uri.slice(0, uri.lastIndexOf('/') + 1));
  }

  private async missingIn({ references }: Kustomization): Promise<string[]> {
    for (const { uri } of references) if (uri) this.existed.set(uri, await this.files.exists(uri));
    const missing: string[] = [];
    for (const { uri, role, text } of references) {
      // A generator's file that git ignores, such as one of secrets, is there where the overlay is deployed.
      if (uri && !this.existed.get(uri) && !(role === 'input' && (await isGitIgnored(uri, this.files))))
        missing.push(text);
    }
    return missing;
  }

  /** Resolves to those in the workspace. The ones in the folders above them are read too. */
  private async readAll(): Promise<Kustomization[]> {
    const found = [...(await this.uris())].filter((uri) => KUSTOMIZATION_FILES.includes(baseNameOf(uri)));
    const chains = await Promise.all(
      found.map((uri) => Promise.all(foldersAbove(uri).map((folder) => this.folders.get(folder)))),
    );
    return chains.flatMap(([own]) => own ?? []);
  }

  private async read(folder: string): Promise<Kustomization | undefined> {
    const texts = await Promise.all(KUSTOMIZATION_FILES.map((name) => this.files.read(`${folder}/${name}`)));
    const text = texts.find((candidate) => candidate !== undefined);
    if (text === undefined || isFluxKustomization(text)) return undefined;
    const kustomization = kustomizationOf(folder, rootsOf(text)[0]);
    for (const { uri } of kustomization.references) {
      if (uri) this.referrers.set(uri, [...(this.referrers.get(uri) ?? []), kustomization]);
    }
    for (const uri of [...kustomization.resources, ...kustomization.components]) {
      const includers = this.includers.get(uri) ?? [];
      this.includers.set(uri, includers);
      includers.push(kustomization);
    }
    for (const uri of kustomization.inputs) if (!this.listedUses.has(uri)) this.listedUses.set(uri, { as: 'input' });
    for (const { uri, target } of kustomization.patches) {
      if (uri) this.listedUses.set(uri, { as: 'patch', targeted: !!target || this.listedUses.get(uri)?.targeted });
    }
    return kustomization;
  }

  /** What these kustomizations supply, with every overlay on them and the components of each. */
  private async readSupplied(includers: readonly Kustomization[]): Promise<SuppliedFields> {
    // A Set also iterates over items added meanwhile, and over each only once, so a cycle of overlays ends.
    const layers = new Set(includers);
    for (const { folder } of layers) for (const overlay of this.includers.get(folder) ?? []) layers.add(overlay);
    for (const { components } of layers) {
      for (const component of await Promise.all(components.map((folder) => this.folders.get(folder)))) {
        if (component) layers.add(component);
      }
    }
    const parts = await Promise.all([...layers].map((layer) => this.supplied.get(layer)));
    return {
      added: new Set(parts.flatMap(({ added }) => [...added])),
      replaced: new Set(parts.flatMap(({ replaced }) => [...replaced])),
    };
  }

  private consult(uri: string): Promise<string | undefined> {
    this.consulted.add(uri);
    return this.files.read(uri);
  }
}
