import { dirname, relative } from 'node:path';
import { entryOf, itemsOf, nodeAt, textAt } from '../../../yaml/tree';
import { writtenValueOf } from '../../../yaml/value';
import { pathOf } from '../../files/disk-files';
import { resolveIn } from '../../files/uris';
import { type RendererOutput, MissingProgram, runRenderer } from '../../render/renderer';
import { Stage } from '../../render/stage';
import type { Layer, Overlay } from './overlay';

/** Flux builds this way, and so do some overlays' own scripts. */
const ANY_FILE = '--load-restrictor=LoadRestrictionsNone';
/** The fields of an Application or a Flux Kustomization that mean what they mean in a kustomization. */
const ADDED_FIELDS = ['namePrefix', 'nameSuffix', 'namespace', 'commonLabels', 'commonAnnotations', 'patches'];

export interface KustomizeAnswer extends RendererOutput {
  /** The path under which kustomize saw a file. */
  readonly pathOf: (uri: string) => string;
}

/** `kustomize build`, else `kubectl kustomize`. `replaced` are texts to use in place of some files. */
export function runKustomize(
  folder: string,
  overlay: Overlay,
  signal: AbortSignal,
  replaced: ReadonlyMap<string, string> = new Map(),
): Promise<KustomizeAnswer> {
  return Stage.with(async (stage) => {
    const unsaved = [...overlay.sources.values()].filter(({ from }) => from === 'unsaved');
    const texts = new Map([
      ...overlay.ignored.map(({ uri }) => [uri, ''] as const),
      ...unsaved.map(({ uri, text }) => [uri, text] as const),
      ...replaced,
    ]);
    const added = overlay.layers.find(({ file }) => !file);
    const seenAt = texts.size > 0 || added ? await stage.mirror(overlay.sources.keys(), texts) : pathOf;
    const top = added ? await writeAdditions(stage, added, seenAt) : seenAt(folder);
    const answer = await runRenderer('kustomize', ['build', top, ANY_FILE], signal).catch((error: unknown) => {
      if (error instanceof MissingProgram) return runRenderer('kubectl', ['kustomize', top, ANY_FILE], signal);
      throw error;
    });
    return { ...answer, pathOf: seenAt };
  });
}

/** Writes what Argo CD or Flux adds as a kustomization on top of the folder. Resolves to its own folder. */
async function writeAdditions(
  stage: Stage,
  { root, folder, components, missing }: Layer,
  seenAt: (uri: string) => string,
): Promise<string> {
  const valueAt = (key: string): unknown => writtenValueOf(entryOf(root, key)?.value);
  const top = await stage.folder();
  const skipped = valueAt('ignoreMissingComponents') === true ? missing.map((path) => resolveIn(folder, path)) : [];
  // Argo CD takes a count as a string too. One that is substituted later is left out.
  const replicas = itemsOf(nodeAt(root, 'replicas'))
    .filter((item) => nodeAt(item, 'count')?.type !== 'unknown')
    .map((item) => {
      const count = writtenValueOf(nodeAt(item, 'count'));
      return {
        name: textAt(item, 'name'),
        count: typeof count === 'string' && /^\d+$/.test(count) ? Number(count) : count,
      };
    });
  const kustomization = {
    ...Object.fromEntries(ADDED_FIELDS.map((key) => [key, valueAt(key)])),
    namespace: valueAt('targetNamespace') ?? valueAt('namespace'),
    resources: [relative(top, seenAt(folder))],
    replicas,
    components: components.filter((uri) => !skipped.includes(uri)).map((uri) => relative(top, seenAt(uri))),
  };
  return dirname(await stage.write(JSON.stringify(kustomization), 'kustomization.yaml'));
}
