import { parseYaml } from '../../yaml/parse/parse';
import { entryOf, nodeAt, type Path, stringAt, type YamlNode } from '../../yaml/tree';
import { resolveIn } from '../files/uris';
import { isRemote, pathsOf, type Reference, referencesIn } from './references';

export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** What a kustomization does to the names of all that it includes. */
export interface Renaming {
  readonly namePrefix?: string;
  readonly nameSuffix?: string;
  readonly namespace?: string;
}

/** One kustomization file, with every path resolved to a URI. */
export interface Kustomization extends Renaming {
  readonly folder: string;
  readonly root: YamlNode | undefined;
  /** It changes what the kustomization that lists it has gathered, and is not built alone. */
  readonly isComponent: boolean;
  /** One that is remote or holds a placeholder has no URI. */
  readonly references: readonly (Reference & { readonly uri?: string })[];
  /** Files and folders. */
  readonly resources: readonly string[];
  readonly components: readonly string[];
  /** In the order in which they are applied. */
  readonly patches: readonly Patch[];
  /** Files that kustomize reads for itself, or wraps in a ConfigMap or a Secret. */
  readonly inputs: readonly string[];
}

/** Either a file or inline text. */
export interface Patch {
  /** Of its entry in the kustomization. */
  readonly path: Path;
  readonly uri?: string;
  readonly text?: string;
  readonly target?: { readonly kind?: string };
}

export function kustomizationOf(folder: string, root: YamlNode | undefined): Kustomization {
  const references = referencesIn(root).map((reference) => {
    const { text, isPlaceholder } = reference;
    return { ...reference, uri: isPlaceholder || isRemote(text) ? undefined : resolveIn(folder, text) };
  });
  const urisOf = (...roles: Reference['role'][]): string[] =>
    references.flatMap(({ role, uri }) => (roles.includes(role) ? (uri ?? []) : []));
  const patches = ['patchesStrategicMerge.*', 'patches.*', 'patchesJson6902.*']
    .flatMap((list) => pathsOf(root, list))
    .map((path): Patch => {
      const item = nodeAt(root, ...path);
      const file = references.find((one) => one.path[0] === path[0] && one.path[1] === path[1]);
      const target = entryOf(item, 'target') && { kind: stringAt(item, 'target', 'kind') };
      return file ? { path, uri: file.uri, target } : { path, text: stringAt(item) ?? stringAt(item, 'patch'), target };
    });
  const valuesFiles = pathsOf(root, 'helmCharts.*.valuesFile').map((path) =>
    resolveIn(folder, stringAt(root, ...path) ?? ''),
  );
  return {
    folder,
    root,
    isComponent: stringAt(root, 'kind') === 'Component',
    namePrefix: stringAt(root, 'namePrefix'),
    nameSuffix: stringAt(root, 'nameSuffix'),
    namespace: stringAt(root, 'namespace'),
    references,
    resources: urisOf('resource'),
    components: urisOf('component'),
    patches,
    inputs: [...urisOf('plugin', 'input'), ...valuesFiles],
  };
}

/** Flux has a Kustomization too, an object in the cluster, and its file often has the same name. */
export function isFluxKustomization(text: string): boolean {
  return /^apiVersion:[ "']*kustomize\.toolkit\.fluxcd\.io/m.test(text);
}

export function rootsOf(text: string): YamlNode[] {
  return parseYaml(text).documents.flatMap(({ document }) => document.root ?? []);
}
