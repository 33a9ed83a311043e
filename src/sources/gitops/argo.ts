// The charts and kustomizations that an Argo CD Application deploys.
import { itemsOf, nodeAt, type Path, stringAt, textAt, type YamlNode } from '../../yaml/tree';
import { valueOf } from '../../yaml/value';
import { resolveIn } from '../files/uris';
import { DEFAULT_NAMESPACE, type Rendering, type ValuesSource } from '../render/rendering';
import type { SourceTexts } from '../render/source-texts';
import { buildOf, filesOnTop, type Manifest, releaseName } from './manifest';
import { findInRepository, type InRepository, isElsewhere } from './repository';

/** A URL, a glob, or a path with a variable of Argo CD's. */
const NO_PLAIN_PATH = /:\/\/|[*?[$]|\{\{/;

export async function argoRenderings(manifest: Manifest, texts: SourceTexts): Promise<Rendering[]> {
  const sources = itemsOf(nodeAt(manifest.root, 'spec', 'sources')).map((_, index) => ['spec', 'sources', index]);
  const paths = sources.length > 0 ? sources : [['spec', 'source']];
  return (await Promise.all(paths.map((path) => renderingOf(manifest, path, texts)))).flatMap((one) => one ?? []);
}

async function renderingOf(manifest: Manifest, at: Path, texts: SourceTexts): Promise<Rendering | undefined> {
  const { uri, document, root } = manifest;
  const [source, helm] = [nodeAt(root, ...at), nodeAt(root, ...at, 'helm')];
  const place = nodeAt(source, 'plugin') ? undefined : await findInRepository(uri, stringAt(source, 'path'), texts);
  if (!place || place.holds === 'manifests' || (await isElsewhere(stringAt(source, 'repoURL'), uri, texts)))
    return undefined;
  if (place.holds === 'kustomization') return buildOf(place, manifest, [...at, 'kustomize']);

  const files = await Promise.all(
    itemsOf(nodeAt(helm, 'valueFiles')).map((item) => valuesFileOf(textAt(item) ?? '', manifest, source, place, texts)),
  );
  const found = files.flatMap((file) => file ?? []);
  const parameters = itemsOf(nodeAt(helm, 'parameters')).map((item, index): ValuesSource => ({
    flag: valueOf(nodeAt(item, 'forceString')) === true ? '--set-string' : '--set',
    assignment: `${textAt(item, 'name') ?? ''}=${withCommasEscaped(textAt(item, 'value') ?? '')}`,
    writtenAt: { uri, document, path: [...at, 'helm', 'parameters', index, 'value'] },
  }));
  const key = ['valuesObject', 'values'].find((one) => nodeAt(helm, one));
  const inline = key ? [{ inline: { uri, document, path: [...at, 'helm', key] } }] : [];
  return {
    renderer: 'helm',
    folder: place.folder,
    values: [...filesOnTop(place, found), ...inline, ...parameters],
    release: releaseName(stringAt(helm, 'releaseName') ?? stringAt(root, 'metadata', 'name')),
    namespace: stringAt(root, 'spec', 'destination', 'namespace') ?? DEFAULT_NAMESPACE,
    certainty: found.length === files.length && !nodeAt(helm, 'fileParameters') ? 'named' : 'incomplete',
    declaredIn: uri,
  };
}

/** Undefined for one that need not be in the workspace. Any other is named even if missing, so that it is said. */
async function valuesFileOf(
  written: string,
  { uri, root }: Manifest,
  source: YamlNode | undefined,
  { repository, folder }: InRepository,
  texts: SourceTexts,
): Promise<string | undefined> {
  // `$values/x.yaml` lies in the source whose `ref` is `values`.
  const [, ref, path = written] = /^\$([\w-]+)(\/.*)/.exec(written) ?? [];
  const home = ref ? itemsOf(nodeAt(root, 'spec', 'sources')).find((one) => stringAt(one, 'ref') === ref) : source;
  const url = stringAt(home, 'repoURL');
  if (!path || NO_PLAIN_PATH.test(path) || (await isElsewhere(url, uri, texts))) return undefined;
  const file = path.startsWith('/') ? resolveIn(repository, `.${path}`) : resolveIn(folder, path);
  const mayBeMissing =
    !home || url !== stringAt(source, 'repoURL') || valueOf(nodeAt(source, 'helm', 'ignoreMissingValueFiles')) === true;
  return !mayBeMissing || (await texts.exists(file)) ? file : undefined;
}

/** Argo CD does this too, except in a list such as `{a,b}`. */
function withCommasEscaped(value: string): string {
  return value.startsWith('{') ? value : value.replace(/(?<!\\),/g, '\\,');
}
