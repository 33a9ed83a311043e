// The charts and kustomizations of the workspace that Flux or Argo CD deploys.
import { nodeAt, stringAt } from '../../yaml/tree';
import type { Rendering } from '../render/rendering';
import type { SourceTexts } from '../render/source-texts';
import { argoRenderings } from './argo';
import { fluxBuilds, fluxReleases } from './flux';
import type { Manifest } from './manifest';

export const DECLARING_KINDS = ['HelmRelease', 'Application', 'Kustomization', 'GitRepository'];
const DECLARING_GROUPS = /(helm|kustomize|source)\.toolkit\.fluxcd\.io\/|argoproj\.io\//;

export function mayDeclare(text: string): boolean {
  return DECLARING_GROUPS.test(text);
}

export async function declaredRenderings(uris: readonly string[], texts: SourceTexts): Promise<Rendering[]> {
  const files = (await Promise.all(uris.map((uri) => texts.read(uri)))).flatMap((file) => file ?? []);
  const manifests = files
    .filter(({ text }) => mayDeclare(text))
    .flatMap(({ uri, documents }) =>
      documents.flatMap(({ document: { root, errors, templated } }, document) =>
        root && errors.length === 0 && !templated ? { uri, document, root } : [],
      ),
    );
  const ofKind = (kind: string): Manifest[] =>
    manifests.filter(
      ({ root }) =>
        stringAt(root, 'kind') === kind && mayDeclare(stringAt(root, 'apiVersion') ?? '') && !nodeAt(root, 'sops'),
    );
  const flux = { repositories: ofKind('GitRepository'), texts };
  const [builds, applications] = await Promise.all([
    fluxBuilds(ofKind('Kustomization'), flux),
    Promise.all(ofKind('Application').map((manifest) => argoRenderings(manifest, texts))),
  ]);
  const releases = await fluxReleases(ofKind('HelmRelease'), files, builds, flux);
  // A folder without a kustomization is checked file by file, which leaves out only what Flux adds.
  const built = builds.filter(({ build, isGenerated }) => !isGenerated || build.additions);
  return [...releases, ...built.map(({ build }) => build), ...applications.flat()];
}
