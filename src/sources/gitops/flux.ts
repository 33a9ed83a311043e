// The charts and kustomizations that Flux deploys.
import { firstOfEach } from '../../model/group-by';
import { itemsOf, nodeAt, type Path, stringAt, textAt, type YamlNode } from '../../yaml/tree';
import { valueOf } from '../../yaml/value';
import { resolveIn } from '../files/uris';
import { DEFAULT_NAMESPACE, type HelmRelease } from '../render/rendering';
import type { SourceText, SourceTexts } from '../render/source-texts';
import { buildOf, filesOnTop, type Manifest, releaseName } from './manifest';
import { patchedRelease } from './patched-release';
import { type FluxBuild, type Patching, ReleasePatches } from './release-patches';
import { findInRepository, isElsewhere } from './repository';

interface Context {
  /** The workspace's GitRepositories. */
  readonly repositories: readonly Manifest[];
  readonly texts: SourceTexts;
}

export async function fluxBuilds(kustomizations: readonly Manifest[], context: Context): Promise<FluxBuild[]> {
  const found = await Promise.all(
    kustomizations.map(async (manifest) => {
      const { uri, root } = manifest;
      const place = await findInRepository(uri, stringAt(root, 'spec', 'path'), context.texts);
      if (!place || place.holds === 'chart') return [];
      if (await isFromElsewhere(nodeAt(root, 'spec', 'sourceRef'), uri, context)) return [];
      return { build: buildOf(place, manifest, ['spec']), isGenerated: place.holds === 'manifests' };
    }),
  );
  return found.flat();
}

/** Each release of a chart in the workspace, as each overlay leaves it. `files` are those that may lead to a patch. */
export async function fluxReleases(
  manifests: readonly Manifest[],
  files: readonly SourceText[],
  builds: readonly FluxBuild[],
  context: Context,
): Promise<HelmRelease[]> {
  const inGit = manifests.filter(
    ({ root }) => stringAt(root, 'spec', 'chart', 'spec', 'sourceRef', 'kind') === 'GitRepository',
  );
  if (inGit.length === 0) return [];
  const patches = await ReleasePatches.read(manifests, files, builds, context.texts);
  const found = await Promise.all(
    inGit.flatMap((manifest) => patches.of(manifest).map((patching) => releaseOf(manifest, patching, context))),
  );
  // Overlays that patch a release alike, or not at all, share a rendering.
  return firstOfEach(found.flat(), (release) => JSON.stringify(release));
}

async function releaseOf(manifest: Manifest, patching: Patching, context: Context): Promise<HelmRelease[]> {
  const { uri, root } = manifest;
  const { values, isWhole, declaredIn, specAt } = patchedRelease(manifest, patching);
  const chartAt = (...path: Path): YamlNode | undefined => specAt('chart', 'spec', ...path);
  if (stringAt(chartAt('sourceRef', 'kind')) !== 'GitRepository' || stringAt(specAt('chartRef', 'name'))) return [];
  const place = await findInRepository(uri, stringAt(chartAt('chart')), context.texts);
  if (place?.holds !== 'chart' || (await isFromElsewhere(chartAt('sourceRef'), uri, context))) return [];

  const named = itemsOf(chartAt('valuesFiles'))
    .flatMap((item) => stringAt(item) ?? [])
    .map((path) => resolveIn(place.repository, path));
  const mayBeMissing = valueOf(chartAt('ignoreMissingValuesFiles')) === true;
  const exists = await Promise.all(named.map((file) => context.texts.exists(file)));
  const files = named.filter((_, index) => !mayBeMissing || exists[index]);
  const target = stringAt(specAt('targetNamespace'));
  const name = [target, textAt(root, 'metadata', 'name')].filter(Boolean).join('-');
  return [
    {
      renderer: 'helm',
      folder: place.folder,
      values: [...filesOnTop(place, files), ...values],
      release: releaseName(stringAt(specAt('releaseName')) ?? name),
      namespace: target ?? stringAt(root, 'metadata', 'namespace') ?? DEFAULT_NAMESPACE,
      certainty:
        isWhole && !patching.isLoose && !specAt('valuesFrom') && !specAt('postRenderers') ? 'named' : 'incomplete',
      ...(!isWhole && { hasUnreadPatch: true }),
      declaredIn,
    },
  ];
}

/** Whether the workspace has the GitRepository, and it is of another repository. */
async function isFromElsewhere(
  sourceRef: YamlNode | undefined,
  uri: string,
  { repositories, texts }: Context,
): Promise<boolean> {
  if (stringAt(sourceRef, 'kind') !== 'GitRepository') return false;
  const named = repositories.filter(({ root }) => textAt(root, 'metadata', 'name') === textAt(sourceRef, 'name'));
  const verdicts = await Promise.all(named.map(({ root }) => isElsewhere(stringAt(root, 'spec', 'url'), uri, texts)));
  return verdicts.length > 0 && verdicts.every(Boolean);
}
