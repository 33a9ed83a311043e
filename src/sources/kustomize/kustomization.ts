import { parseYaml } from '../../yaml/parse/parse';
import { entryOf, itemsOf, nodeAt, stringAt, type YamlNode } from '../../yaml/tree';
import { resolveIn } from '../files/uris';

export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Lists of files that hold the settings of kustomize's plugins. */
const PLUGIN_FIELDS = ['transformers', 'generators', 'validators', 'configurations', 'crds'];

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
  /** Files and folders. */
  readonly resources: readonly string[];
  readonly components: readonly string[];
  readonly patches: readonly Patch[];
  /** Files that kustomize reads for itself, or wraps in a ConfigMap or a Secret. */
  readonly inputs: readonly string[];
}

/** Either a file or inline text. */
export interface Patch {
  readonly uri?: string;
  readonly text?: string;
  readonly target?: { readonly kind?: string };
}

export function parseKustomization(folder: string, text: string): Kustomization {
  const root = rootsOf(text)[0];
  const listed = (...fields: string[]): YamlNode[] => fields.flatMap((field) => itemsOf(nodeAt(root, field)));
  const urisOf = (paths: readonly (string | undefined)[]): string[] =>
    paths.flatMap((path) => (path && !path.includes('\n') ? resolveIn(folder, path) : []));

  const patches = listed('patches', 'patchesStrategicMerge', 'patchesJson6902').map((item): Patch => {
    const [uri] = urisOf([stringAt(item) ?? stringAt(item, 'path')]);
    const target = entryOf(item, 'target') && { kind: stringAt(item, 'target', 'kind') };
    return uri ? { uri, target } : { text: stringAt(item) ?? stringAt(item, 'patch'), target };
  });
  const wrapped = listed('configMapGenerator', 'secretGenerator').flatMap((item) => itemsOf(nodeAt(item, 'files')));
  const inputs = [
    ...listed(...PLUGIN_FIELDS).map((item) => stringAt(item)),
    // A file may be given another key: `key=path`.
    ...wrapped.map((item) => stringAt(item)?.split('=').at(-1)),
    ...listed('replacements').map((item) => stringAt(item, 'path')),
    ...listed('helmCharts').map((item) => stringAt(item, 'valuesFile')),
  ];
  return {
    folder,
    root,
    namePrefix: stringAt(root, 'namePrefix'),
    nameSuffix: stringAt(root, 'nameSuffix'),
    namespace: stringAt(root, 'namespace'),
    resources: urisOf(listed('resources', 'bases').map((item) => stringAt(item))),
    components: urisOf(listed('components').map((item) => stringAt(item))),
    patches,
    inputs: urisOf(inputs),
  };
}

export function rootsOf(text: string): YamlNode[] {
  return parseYaml(text).documents.flatMap(({ document }) => document.root ?? []);
}
