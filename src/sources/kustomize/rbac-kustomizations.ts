import { type Included, kustomized, type Renaming } from '../../diagnostics/rbac/kustomized';
import type { Bundle } from '../../diagnostics/rbac/source';
import { bundleOf, type WrittenObject } from '../../diagnostics/rbac/source-objects';
import { stringAt } from '../../yaml/tree';
import type { Files } from '../files/files';
import { baseNameOf, foldersAbove } from '../files/uris';
import { KUSTOMIZATION_FILES, parseKustomization } from './kustomization';

interface Kustomization extends Renaming {
  /** Files and folders. */
  readonly resources: readonly string[];
}

/** Overlays that include one another many times over would otherwise multiply without end. */
const MAX_INCLUDES = 10_000;

/** One bundle for each kustomization, since any of them may be the one that is applied, and the files that they cover. */
export async function readKustomized(
  files: Files,
  uris: readonly string[],
  objects: ReadonlyMap<string, readonly WrittenObject[]>,
): Promise<{ bundles: Bundle[]; included: ReadonlySet<string> }> {
  const found = uris.filter((uri) => KUSTOMIZATION_FILES.includes(baseNameOf(uri)));
  const byFolder = new Map(await Promise.all(found.map((uri) => readKustomization(files, uri))));
  const parsed = new Map<string, Bundle>();

  const bundles = [...byFolder.values()].map((top) => {
    let includes = 0;
    const walk = (through: readonly Kustomization[]): Included[] =>
      (through[0]?.resources ?? []).flatMap((uri) => {
        if (++includes > MAX_INCLUDES) return [];
        const base = byFolder.get(uri);
        if (base) return through.includes(base) ? [] : walk([base, ...through]);
        const inFile = objects.get(uri);
        if (!inFile) return [];
        const bundle = parsed.get(uri) ?? bundleOf(inFile);
        parsed.set(uri, bundle);
        return { bundle, through };
      });
    return kustomized(walk([top]));
  });
  return { bundles, included: new Set(parsed.keys()) };
}

async function readKustomization(files: Files, uri: string): Promise<[folder: string, Kustomization]> {
  const [folder = ''] = foldersAbove(uri);
  const { root, resources, components } = parseKustomization(folder, (await files.read(uri)) ?? '');
  return [
    folder,
    {
      resources: [...resources, ...components],
      namePrefix: stringAt(root, 'namePrefix'),
      nameSuffix: stringAt(root, 'nameSuffix'),
      namespace: stringAt(root, 'namespace'),
    },
  ];
}
