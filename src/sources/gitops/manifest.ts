// What the renderings of Flux and of Argo CD have in common.
import { isReleaseName } from '../../model/install';
import { nodeAt, type Path, type YamlNode } from '../../yaml/tree';
import { DEFAULT_RELEASE, type Inline, type KustomizeBuild, type ValuesSource } from '../render/rendering';
import type { InRepository } from './repository';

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

/** A document that may declare a rendering. */
export interface Manifest extends Omit<Inline, 'path'> {
  readonly root: YamlNode;
}

export function buildOf({ folder }: InRepository, { uri, document, root }: Manifest, path: Path): KustomizeBuild {
  const hasAdditions = ADDITIONS.some((key) => nodeAt(root, ...path, key));
  return {
    renderer: 'kustomize',
    folder,
    declaredIn: uri,
    ...(hasAdditions && { additions: { uri, document, path } }),
  };
}

/** Helm reads the chart's own values.yaml anyway. */
export function filesOnTop({ folder }: InRepository, files: readonly string[]): ValuesSource[] {
  return files.filter((file) => file !== `${folder}/values.yaml`).map((file) => ({ file }));
}

/** Flux shortens a name that is too long, and a name may hold a variable. */
export function releaseName(name = ''): string {
  return isReleaseName(name) ? name : DEFAULT_RELEASE;
}
