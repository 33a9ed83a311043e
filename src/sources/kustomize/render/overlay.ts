import type { Location } from '../../../model/origin';
import { itemsOf, nodeAt, stringAt, type YamlNode } from '../../../yaml/tree';
import { isGitIgnored } from '../../files/git';
import { resolveIn } from '../../files/uris';
import type { TextOrigin } from '../../plain/text-origin';
import type { KustomizeBuild } from '../../render/rendering';
import { originAt, originWithin, type SourceText, type SourceTexts } from '../../render/source-texts';
import { type Kustomization, KUSTOMIZATION_FILES, kustomizationOf, type Patch, rootsOf } from '../kustomization';
import { isRemote, pathsOf } from '../references';

/** Overlays that include one another many times over would otherwise multiply without end. */
const MAX_LAYERS = 2000;
/** Where the settings of kustomize's built-in plugins name further files. */
const PLUGIN_FILES = ['path', 'paths.*', 'files.*', 'envs.*', 'env', 'targetFilePath', 'replacements.*.path'];

/** One kustomization, as a part of one build. */
export interface Layer extends Kustomization {
  /** Absent for what Argo CD or Flux adds. */
  readonly file?: SourceText;
  readonly origin?: TextOrigin;
  /** The kustomization that lists it. */
  readonly parent?: Layer;
  /** The paths, as it writes them, that lead nowhere. */
  readonly missing: string[];
}

/** A kustomization and all that it reaches. */
export class Overlay {
  /** In the order in which they act. */
  readonly layers: Layer[] = [];
  readonly resources: { readonly file: SourceText; readonly layer: Layer }[] = [];
  readonly sources = new Map<string, SourceText>();
  /** Every file and folder that is named, whether it is there or not. */
  readonly named = new Set<string>();
  /** Generators' files that are missing because git ignores them, as it does a file of secrets. */
  readonly ignored: { readonly uri: string; readonly text: string; readonly location?: Location }[] = [];
  /** The first thing that it names and that is not on this machine. */
  unreachable:
    { readonly text: string; readonly location?: Location; readonly why: 'remote' | 'placeholder' } | undefined;

  private constructor(private readonly texts: SourceTexts) {}

  static async read({ folder, additions }: KustomizeBuild, texts: SourceTexts): Promise<Overlay> {
    const overlay = new Overlay(texts);
    const manifest = additions && originAt(await overlay.load(additions.uri), additions.document);
    const origin = manifest && originWithin(manifest, additions.path);
    const top = origin && { ...kustomizationOf(folder, origin.root), origin, missing: [] };
    await overlay.addFolder(folder, top);
    if (top) await overlay.add(top);
    return overlay;
  }

  /** The documents of a patch: in its file, or written in place. */
  originsOf({ origin }: Layer, { uri, path }: Patch): TextOrigin[] {
    if (uri) return this.sources.get(uri)?.origins ?? [];
    const inline = origin && (stringAt(origin.root, ...path) === undefined ? [...path, 'patch'] : path);
    return (inline && [originWithin(origin, inline) ?? []].flat()) ?? [];
  }

  /** False if the folder holds no kustomization. */
  private async addFolder(folder: string, parent?: Layer, isPlugin = false): Promise<boolean> {
    const files = await Promise.all(KUSTOMIZATION_FILES.map((name) => this.load(`${folder}/${name}`)));
    const file = files.find(Boolean);
    // kustomize has its own complaint about a cycle.
    const isCycle = [...chainOf(parent)].some((layer) => layer.file === file);
    if (!file || isCycle || this.layers.length > MAX_LAYERS) return file !== undefined;
    const [origin] = file.origins;
    await this.add({ ...kustomizationOf(folder, origin?.root), file, origin, parent, missing: [] }, isPlugin);
    return true;
  }

  /** `isPlugin`: its resources are the settings of plugins. */
  private async add(layer: Layer, isPlugin = false): Promise<void> {
    const { references, root, origin } = layer;
    const files = await Promise.all(
      references.map(async ({ uri }) => (uri === undefined ? undefined : this.load(uri))),
    );
    for (const [index, { role, uri, text, path, isPlaceholder }] of references.entries()) {
      const file = files[index];
      const holdsSettings = role === 'plugin' || (isPlugin && role === 'resource');
      if (uri === undefined) {
        this.unreachable ??= { text, location: origin?.locate(path), why: isPlaceholder ? 'placeholder' : 'remote' };
      } else if (file && holdsSettings)
        await this.addPluginFiles(
          file.origins.map((one) => one.root),
          layer,
        );
      else if (file && role === 'resource') this.resources.push({ file, layer });
      else if (!file && !(await this.addFolder(uri, layer, holdsSettings)) && !(await this.texts.exists(uri))) {
        if (role === 'input' && (await isGitIgnored(uri, this.texts)))
          this.ignored.push({ uri, text, location: origin?.locate(path) });
        else layer.missing.push(text);
      }
    }
    const inline = ['generators.*', 'transformers.*', 'validators.*'].flatMap((list) => pathsOf(root, list));
    await this.addPluginFiles(
      inline.flatMap((path) => rootsOf(stringAt(root, ...path) ?? '')),
      layer,
    );
    this.layers.push(layer);
  }

  private async addPluginFiles(settings: readonly YamlNode[], layer: Layer): Promise<void> {
    for (const root of settings.flatMap((one) => [one, ...itemsOf(nodeAt(one, 'items'))])) {
      for (const path of PLUGIN_FILES.flatMap((pattern) => pathsOf(root, pattern))) {
        const text = stringAt(root, ...path)?.replace(/^[\w.-]+=/, '');
        if (!text || text.includes('\n')) continue;
        if (isRemote(text)) this.unreachable ??= { text, why: 'remote' };
        // The path starts at the kustomization that runs the plugin, which may be any of these.
        else for (const { folder } of chainOf(layer)) await this.load(resolveIn(folder, text));
      }
    }
  }

  private async load(uri: string): Promise<SourceText | undefined> {
    this.named.add(uri);
    const file = this.sources.get(uri) ?? (await this.texts.read(uri));
    if (file) this.sources.set(uri, file);
    return file;
  }
}

/** The layer and those above it, innermost first. */
export function* chainOf(layer: Layer | undefined): Iterable<Layer> {
  for (let next = layer; next; next = next.parent) yield next;
}

/**
 * Whether a layer's patches and settings reach what another layer lists. A component reaches all that its parent has.
 */
export function reaches(layer: Layer, listedBy: Layer): boolean {
  const owner = [...chainOf(layer)].find(({ isComponent }) => !isComponent);
  return [...chainOf(listedBy)].some((one) => one === owner);
}
