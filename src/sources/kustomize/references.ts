import { itemsOf, nodeAt, type Path, textAt, type YamlNode } from '../../yaml/tree';

/** A file or a folder that a kustomization names. */
export interface Reference {
  /**
   * A `plugin` holds the settings of a generator or a transformer. An `input` is any other file that kustomize reads.
   */
  readonly role: 'resource' | 'component' | 'patch' | 'plugin' | 'input';
  /** Where the kustomization writes it. */
  readonly path: Path;
  readonly text: string;
  /** Something is substituted in it before kustomize runs. */
  readonly isPlaceholder: boolean;
}

/** `*` stands for each item of a list. */
const FIELDS: Record<Reference['role'], readonly string[]> = {
  resource: ['resources.*', 'bases.*'],
  component: ['components.*'],
  patch: ['patchesStrategicMerge.*', 'patches.*', 'patches.*.path', 'patchesJson6902.*.path'],
  plugin: ['generators.*', 'transformers.*', 'validators.*'],
  input: [
    ...['configurations.*', 'crds.*', 'replacements.*.path', 'openapi.path'],
    ...['configMapGenerator', 'secretGenerator'].flatMap((list) =>
      ['files.*', 'envs.*', 'env'].map((field) => `${list}.*.${field}`),
    ),
  ],
};

/** A URL, or an address that git takes. */
const REMOTE =
  /^(\w+::|[a-z][a-z\d+.-]*:\/\/|[\w.-]+@[\w.-]+[:/]|gh:|github\.com[:/]|(gitlab\.com|bitbucket\.org)\/)|\.git\/\/|\?(ref|version)=/i;

export function referencesIn(root: YamlNode | undefined): Reference[] {
  return Object.entries(FIELDS).flatMap(([role, fields]) =>
    fields.flatMap((field) =>
      pathsOf(root, field).flatMap((path): Reference | [] => {
        const written = textAt(root, ...path);
        // A patch or a plugin's settings may be written in place.
        if (!written || /\n|^\s*[{[]/.test(written)) return [];
        // A generator's file may be given another key: `key=path`.
        const text = field.endsWith('files.*') ? written.slice(written.indexOf('=') + 1) : written;
        return {
          role: role as Reference['role'],
          path,
          text,
          isPlaceholder: nodeAt(root, ...path)?.type === 'unknown',
        };
      }),
    ),
  );
}

export function isRemote(reference: string): boolean {
  return REMOTE.test(reference.trim());
}

/** The paths that fit a pattern such as `patches.*.path`. kustomize ignores the case of its keys. */
export function pathsOf(root: YamlNode | undefined, pattern: string): Path[] {
  return pattern.split('.').reduce<Path[]>(
    (paths, step) =>
      paths.flatMap((path): Path[] => {
        const node = nodeAt(root, ...path);
        if (step === '*') return itemsOf(node).map((_, index) => [...path, index]);
        const keys = node?.type === 'map' ? node.entries.map(({ key }) => key) : [];
        return keys.filter((key) => key.toLowerCase() === step.toLowerCase()).map((key) => [...path, key]);
      }),
    [[]],
  );
}
