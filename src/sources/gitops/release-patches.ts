// Which patches does a HelmRelease get on its way to the cluster?
import { nodeAt, stringAt, textAt, type YamlNode } from '../../yaml/tree';
import { foldersAbove } from '../files/uris';
import { KUSTOMIZATION_FILES, type Patch, rootsOf } from '../kustomize/kustomization';
import { chainOf, type Layer, Overlay, reaches } from '../kustomize/render/overlay';
import { namesOf, selects } from '../kustomize/render/written-objects';
import type { Inline, KustomizeBuild } from '../render/rendering';
import type { SourceText, SourceTexts } from '../render/source-texts';
import type { Manifest } from './manifest';

const MAY_LEAD_TO_PATCH = /\bHelmRelease\b|\/spec\/(values|chart)/;

export interface FluxBuild {
  readonly build: KustomizeBuild;
  /** The folder has no kustomization, so Flux writes one that lists all that lies there. */
  readonly isGenerated: boolean;
}

/** A strategic merge patch, or a list of JSON 6902 operations. */
export interface ReleasePatch {
  readonly root: YamlNode;
  /** Absent for one in a quoted string, whose parts have no place of their own. */
  readonly at?: Inline;
  /** False if only kustomize can tell whether its target selects the release. */
  readonly isSure: boolean;
}

/** What one deployment does to a release. */
export interface Patching {
  /** In the order in which they act. */
  readonly patches: readonly ReleasePatch[];
  /** False if something else may change the release too. */
  readonly isWhole: boolean;
  /** No kustomization was found that lists the patch, so what else the release gets is not known. */
  readonly isLoose?: boolean;
}

interface Deployment {
  readonly overlay: Overlay;
  readonly additions?: Inline;
  readonly isGenerated: boolean;
}

export class ReleasePatches {
  private constructor(
    private readonly deployments: readonly Deployment[],
    private readonly patchFiles: ReadonlySet<string | undefined>,
    /** They name no chart, so they are patches, but of no kustomization that was found. */
    private readonly loose: readonly Manifest[],
  ) {}

  static async read(
    releases: readonly Manifest[],
    files: readonly SourceText[],
    builds: readonly FluxBuild[],
    texts: SourceTexts,
  ): Promise<ReleasePatches> {
    const deployments = await readDeployments(files, builds, texts);
    const layers = deployments.flatMap(({ overlay }) => overlay.layers);
    const patchFiles = new Set(layers.flatMap(({ patches }) => patches.map(({ uri }) => uri)));
    const resources = new Set(layers.flatMap((layer) => layer.resources));
    const loose = releases.filter(
      ({ uri, root }) =>
        !patchFiles.has(uri) &&
        !resources.has(uri) &&
        !nodeAt(root, 'spec', 'chartRef') &&
        !nodeAt(root, 'spec', 'chart', 'spec', 'chart'),
    );
    return new ReleasePatches(deployments, patchFiles, loose);
  }

  /** One for each way in which the release is deployed. None if it is itself a patch. */
  of(release: Manifest): Patching[] {
    const patchings = (isGenerated: boolean): Patching[] =>
      this.deployments.filter((one) => one.isGenerated === isGenerated).flatMap((one) => patchingsIn(one, release));
    const [listed, outer] = [patchings(false), patchings(true)];
    // The kustomization that Flux writes includes those below its folder.
    const found =
      listed.length > 0 && outer.length > 0
        ? listed.flatMap((inner) => outer.map(({ patches }) => ({ ...inner, patches: [...inner.patches, ...patches] })))
        : [...listed, ...outer];
    if (found.length === 0 && this.patchFiles.has(release.uri)) return [];
    const known = found.length > 0 ? found : [{ patches: [], isWhole: true }];
    const loose = this.loose.filter(
      ({ root }) =>
        textAt(root, 'metadata', 'name') === textAt(release.root, 'metadata', 'name') &&
        fitsNamespace(textAt(root, 'metadata', 'namespace'), [textAt(release.root, 'metadata', 'namespace')]),
    );
    return [
      ...known.map(({ patches, isWhole }) => ({ patches, isWhole: isWhole && loose.length === 0 })),
      ...loose.map(({ uri, document, root }) => ({
        patches: [{ root, at: { uri, document, path: [] }, isSure: true }],
        isWhole: true,
        isLoose: true,
      })),
    ];
  }
}

/** What Flux builds, and the outermost of the other kustomizations that lie above a release or a patch of one. */
async function readDeployments(
  files: readonly SourceText[],
  builds: readonly FluxBuild[],
  texts: SourceTexts,
): Promise<Deployment[]> {
  const folders = new Set(files.flatMap(({ uri, text }) => (MAY_LEAD_TO_PATCH.test(text) ? foldersAbove(uri) : [])));
  const others = await Promise.all(
    [...folders].map(async (folder): Promise<FluxBuild[]> => {
      const exists = await Promise.all(KUSTOMIZATION_FILES.map((name) => texts.exists(`${folder}/${name}`)));
      const isOther = exists.includes(true) && !builds.some(({ build }) => build.folder === folder);
      return isOther ? [{ build: { renderer: 'kustomize', folder }, isGenerated: false }] : [];
    }),
  );
  const all = await Promise.all(
    [...builds, ...others.flat()].map(async ({ build, isGenerated }) => ({
      ...{ ...build, isGenerated },
      overlay: await Overlay.read(build, texts),
    })),
  );
  const included = new Set(
    all.flatMap(({ overlay }) => overlay.layers.flatMap(({ parent, folder }) => (parent ? folder : []))),
  );
  return all.filter(({ folder, declaredIn }) => declaredIn !== undefined || !included.has(folder));
}

function patchingsIn(deployment: Deployment, release: Manifest): Patching[] {
  const { overlay, isGenerated } = deployment;
  const top = overlay.layers.at(-1);
  const listing = overlay.resources.filter(({ file }) => file.uri === release.uri).map(({ layer }) => layer);
  if (isGenerated && top && release.uri.startsWith(`${top.folder}/`)) listing.push(top);
  return listing.flatMap((listedBy) => {
    const layers = overlay.layers.filter((layer) => reaches(layer, listedBy));
    const patches = layers.flatMap((layer) =>
      layer.patches.flatMap((patch) => {
        const target = nodeAt(layer.root, ...patch.path, 'target');
        return documentsOf(patch, layer, deployment).flatMap((one) => {
          const fit = fitOf(target, one.root, release, listedBy);
          return fit === 'no' ? [] : { ...one, isSure: fit === 'yes' };
        });
      }),
    );
    if (patches.some(({ root, isSure }) => isSure && stringAt(root, '$patch') === 'delete')) return [];
    const doesMore = layers.some(({ root }) => nodeAt(root, 'replacements') ?? nodeAt(root, 'transformers'));
    return { patches, isWhole: !doesMore };
  });
}

function documentsOf(
  patch: Patch,
  layer: Layer,
  { overlay, additions }: Deployment,
): Pick<ReleasePatch, 'root' | 'at'>[] {
  const { uri, path, text } = patch;
  if (uri) {
    return (overlay.sources.get(uri)?.documents ?? []).flatMap(({ document: { root } }, document) =>
      root ? { root, at: { uri, document, path: [] } } : [],
    );
  }
  const inline = stringAt(layer.root, ...path) === undefined ? [...path, 'patch'] : path;
  const [first, ...others] = rootsOf(text ?? textAt(layer.root, ...inline) ?? '');
  const home = layer.file ? { uri: layer.file.uri, document: 0, path: [] } : additions;
  const [origin] = overlay.originsOf(layer, patch);
  const at = origin && home && { ...home, path: [...home.path, ...inline] };
  const root = origin?.root ?? first;
  return [...(root ? [{ root, at }] : []), ...others.map((other) => ({ root: other }))];
}

function fitOf(target: YamlNode | undefined, patch: YamlNode, release: Manifest, layer: Layer): 'yes' | 'no' | 'maybe' {
  const metadata = nodeAt(release.root, 'metadata');
  const chain = [...chainOf(layer)];
  if (!selects(target, patch, { kind: 'HelmRelease', names: namesOf(textAt(metadata, 'name'), layer) })) return 'no';
  const namespaces = [textAt(metadata, 'namespace'), ...chain.flatMap(({ namespace }) => namespace ?? [])];
  if (!target) return fitsNamespace(textAt(patch, 'metadata', 'namespace'), namespaces) ? 'yes' : 'no';

  const hasPair = (field: string, pair: string): boolean => {
    const [key = '', value] = pair.trim().split('=');
    return value !== undefined && textAt(metadata, field, key) === value;
  };
  const namespace = textAt(target, 'namespace');
  const isSure =
    ['kind', 'name'].every((key) => /^([\w.-]*|\.\*)$/.test(textAt(target, key) ?? '')) &&
    (!namespace || namespaces.includes(namespace)) &&
    ['label', 'annotation'].every((field) =>
      (textAt(target, `${field}Selector`)?.split(',') ?? []).every((pair) => hasPair(`${field}s`, pair)),
    );
  return isSure ? 'yes' : 'maybe';
}

function fitsNamespace(wanted: string | undefined, namespaces: readonly (string | undefined)[]): boolean {
  return wanted === undefined || namespaces.every((one) => one === undefined) || namespaces.includes(wanted);
}
