// The charts and kustomizations of the workspace that Flux or Argo CD deploys.
import { itemsOf, nodeAt, type Path, stringAt, textAt, type YamlNode } from '../../yaml/tree';
import { valueOf } from '../../yaml/value';
import { foldersAbove, resolveIn } from '../files/uris';
import { CHART_FILE } from '../helm/charts';
import { KUSTOMIZATION_FILES } from '../kustomize/kustomization';
import {
  DEFAULT_NAMESPACE,
  DEFAULT_RELEASE,
  type HelmRelease,
  type Inline,
  type Rendering,
  type ValuesSource,
} from '../render/rendering';
import type { SourceTexts } from '../render/source-texts';

export const DECLARING_KINDS = ['HelmRelease', 'Application', 'Kustomization'];
const DECLARING_GROUPS = /(helm|kustomize)\.toolkit\.fluxcd\.io\/|argoproj\.io\//;
/** With one of these, a Flux Kustomization or an Application changes what kustomize builds. */
const ADDITIONS = [
  'patches',
  'components',
  'targetNamespace',
  'namespace',
  'namePrefix',
  'nameSuffix',
  'commonLabels',
  'commonAnnotations',
  'replicas',
];
/** Helm's own rule. */
const RELEASE_NAME = /^[a-z0-9]([-a-z0-9.]{0,51}[a-z0-9])?$/;

/** A document that may declare a rendering. */
interface Manifest extends Omit<Inline, 'path'> {
  readonly root: YamlNode;
}

/** A path in a repository, whose root is one of the folders above the manifest. */
interface InRepository {
  readonly repository: string;
  readonly folder: string;
  readonly isChart: boolean;
}

export function mayDeclare(text: string): boolean {
  return DECLARING_GROUPS.test(text);
}

export async function declaredRenderings(uris: readonly string[], texts: SourceTexts): Promise<Rendering[]> {
  const files = await Promise.all(uris.map((uri) => texts.read(uri)));
  const manifests = files.flatMap((file) =>
    file && mayDeclare(file.text)
      ? file.documents.flatMap(({ document: { root, errors, templated } }, document) =>
          root && errors.length === 0 && !templated ? { uri: file.uri, document, root } : [],
        )
      : [],
  );
  const ofKind = (kind: string): Manifest[] =>
    manifests.filter(
      ({ root }) =>
        stringAt(root, 'kind') === kind && mayDeclare(stringAt(root, 'apiVersion') ?? '') && !nodeAt(root, 'sops'),
    );
  const releases = ofKind('HelmRelease');
  const found = await Promise.all([
    ...releases.map((manifest) => fluxReleases(manifest, releases, texts)),
    ...ofKind('Kustomization').map((manifest) => fluxBuild(manifest, texts)),
    ...ofKind('Application').flatMap((manifest) => {
      const sources = itemsOf(nodeAt(manifest.root, 'spec', 'sources')).map((_, index) => ['spec', 'sources', index]);
      return (sources.length > 0 ? sources : [['spec', 'source']]).map((path) => argoRenderings(manifest, path, texts));
    }),
  ]);
  return found.flat();
}

/** The release as it is written, and with each patch of it that an overlay has. */
async function fluxReleases(manifest: Manifest, all: readonly Manifest[], texts: SourceTexts): Promise<HelmRelease[]> {
  const { uri, root } = manifest;
  const [spec, chart] = [nodeAt(root, 'spec'), nodeAt(root, 'spec', 'chart', 'spec')];
  const isInGit = stringAt(chart, 'sourceRef', 'kind') === 'GitRepository';
  const place = isInGit ? await findInRepository(uri, stringAt(chart, 'chart'), texts) : undefined;
  if (!place?.isChart) return [];

  const name = textAt(root, 'metadata', 'name');
  const target = stringAt(spec, 'targetNamespace');
  const files = itemsOf(nodeAt(chart, 'valuesFiles'))
    .flatMap((item) => stringAt(item) ?? [])
    .map((path) => resolveIn(place.repository, path));
  const patches = all.filter(
    (other) =>
      textAt(other.root, 'metadata', 'name') === name &&
      !nodeAt(other.root, 'spec', 'chart', 'spec', 'chart') &&
      nodeAt(other.root, 'spec', 'values'),
  );
  const getsMore = ['valuesFrom', 'postRenderers'].some((key) => nodeAt(spec, key)) || patches.length > 0;
  const release: HelmRelease = {
    renderer: 'helm',
    folder: place.folder,
    values: [...filesOnTop(place, files), ...inlineAt(manifest, ['spec', 'values'])],
    release: releaseName(stringAt(spec, 'releaseName') ?? [target, name].filter(Boolean).join('-')),
    namespace: target ?? stringAt(root, 'metadata', 'namespace') ?? DEFAULT_NAMESPACE,
    certainty: getsMore ? 'incomplete' : 'named',
    declaredIn: uri,
  };
  return [
    release,
    ...patches.map((patch) => ({
      ...release,
      values: [...release.values, ...inlineAt(patch, ['spec', 'values'])],
      declaredIn: patch.uri,
    })),
  ];
}

async function fluxBuild(manifest: Manifest, texts: SourceTexts): Promise<Rendering[]> {
  const place = await findInRepository(manifest.uri, stringAt(manifest.root, 'spec', 'path'), texts);
  return place && !place.isChart ? [buildOf(place, manifest, ['spec'])] : [];
}

async function argoRenderings(manifest: Manifest, at: Path, texts: SourceTexts): Promise<Rendering[]> {
  const { uri, document, root } = manifest;
  const [source, helm] = [nodeAt(root, ...at), nodeAt(root, ...at, 'helm')];
  const place = nodeAt(source, 'plugin') ? undefined : await findInRepository(uri, stringAt(source, 'path'), texts);
  if (!place) return [];
  if (!place.isChart) return [buildOf(place, manifest, [...at, 'kustomize'])];

  // `$values/x.yaml` lies in another source of the Application, which is most often the same repository.
  const named = itemsOf(nodeAt(helm, 'valueFiles')).map((item) => {
    const path = textAt(item) ?? '';
    return /^[$/]/.test(path)
      ? resolveIn(place.repository, path.replace(/^[^/]*\//, ''))
      : resolveIn(place.folder, path);
  });
  const found = await Promise.all(named.map(async (file) => ((await texts.exists(file)) ? [file] : [])));
  const parameters = itemsOf(nodeAt(helm, 'parameters')).map((item, index): ValuesSource => ({
    flag: valueOf(nodeAt(item, 'forceString')) === true ? '--set-string' : '--set',
    assignment: `${textAt(item, 'name') ?? ''}=${(textAt(item, 'value') ?? '').replace(/^(?!\{)[^]*/, (value) => value.replace(/(?<!\\),/g, '\\,'))}`,
    writtenAt: { uri, document, path: [...at, 'helm', 'parameters', index, 'value'] },
  }));
  const inline = inlineAt(manifest, [...at, 'helm', nodeAt(helm, 'valuesObject') ? 'valuesObject' : 'values']);
  const isWhole = found.flat().length === named.length && !nodeAt(helm, 'fileParameters');
  return [
    {
      renderer: 'helm',
      folder: place.folder,
      values: [...filesOnTop(place, found.flat()), ...inline, ...parameters],
      release: releaseName(stringAt(helm, 'releaseName') ?? stringAt(root, 'metadata', 'name')),
      namespace: stringAt(root, 'spec', 'destination', 'namespace') ?? DEFAULT_NAMESPACE,
      certainty: isWhole ? 'named' : 'incomplete',
      declaredIn: uri,
    },
  ];
}

function buildOf({ folder }: InRepository, { uri, document, root }: Manifest, path: Path): Rendering {
  const hasAdditions = ADDITIONS.some((key) => nodeAt(root, ...path, key));
  return {
    renderer: 'kustomize',
    folder,
    declaredIn: uri,
    ...(hasAdditions && { additions: { uri, document, path } }),
  };
}

/** Helm reads the chart's own values.yaml anyway. */
function filesOnTop({ folder }: InRepository, files: readonly string[]): ValuesSource[] {
  return files.filter((file) => file !== `${folder}/values.yaml`).map((file) => ({ file }));
}

function inlineAt({ uri, document, root }: Manifest, path: Path): ValuesSource[] {
  return nodeAt(root, ...path) ? [{ inline: { uri, document, path } }] : [];
}

/** Flux shortens a name that is too long, and a name may hold a variable. */
function releaseName(name = ''): string {
  return RELEASE_NAME.test(name) ? name : DEFAULT_RELEASE;
}

async function findInRepository(
  uri: string,
  path: string | undefined,
  texts: SourceTexts,
): Promise<InRepository | undefined> {
  if (path === undefined) return undefined;
  for (const repository of foldersAbove(uri)) {
    const folder = resolveIn(repository, path.replace(/^\/+/, '')).replace(/\/$/, '');
    const [isChart = false, ...others] = await Promise.all(
      [CHART_FILE, ...KUSTOMIZATION_FILES].map((name) => texts.exists(`${folder}/${name}`)),
    );
    // A path such as `./` would fit whichever kustomization the manifest lies in.
    const isRoot = await texts.exists(`${repository}/.git`);
    if ((isChart || others.includes(true)) && (folder !== repository || isRoot || isChart))
      return { repository, folder, isChart };
    if (isRoot) break;
  }
  return undefined;
}
