import { entryOf, itemsOf, nodeAt, stringAt, type YamlNode } from '../../../yaml/tree';
import { valueOf } from '../../../yaml/value';
import { resolveIn } from '../../files/uris';
import type { SuppliedFields } from '../../plain/file-use';
import { type Kustomization, rootsOf } from '../kustomization';

/** What labels with `includeSelectors` create in a workload or a Service. */
const LABEL_FIELDS = ['selector', 'matchLabels', 'labels', 'metadata'];

/** The fields that one kustomization writes into its resources. A field is known by its name, not by its whole path. */
export async function readSuppliedFields(
  { folder, root, patches }: Kustomization,
  read: (uri: string) => Promise<string | undefined>,
): Promise<SuppliedFields> {
  const [added, replaced] = [new Set<string>(), new Set<string>()];
  const add = (fields: Iterable<string>, kind = ''): void => {
    // A target's kind may be a pattern.
    for (const field of fields) added.add(`${/^\w+$/.test(kind) ? kind : ''}/${field}`);
  };
  const replace = (path: readonly string[], kind = ''): void => {
    add(path, kind);
    replaced.add(`${/^\w+$/.test(kind) ? kind : ''}/${path.findLast((step) => /^[a-z]/i.test(step)) ?? ''}`);
  };
  const addLabels = (): void => {
    add(LABEL_FIELDS);
    for (const field of ['selector', 'matchLabels']) replace([field]);
  };
  const addReplacement = (replacement: YamlNode): void => {
    for (const target of itemsOf(nodeAt(replacement, 'targets'))) {
      for (const path of itemsOf(nodeAt(target, 'fieldPaths'))) {
        replace(stringAt(path)?.split('.') ?? [], stringAt(target, 'select', 'kind'));
      }
    }
  };
  const addPatch = (patch: YamlNode, kind = stringAt(patch, 'kind')): void => {
    if (patch.type === 'map') add(keysIn(patch), kind);
    for (const operation of itemsOf(patch)) {
      replace(stringAt(operation, 'path')?.split('/') ?? [], kind);
      add(keysIn(nodeAt(operation, 'value')), kind);
    }
  };
  const rootsAt = async (path: string | undefined): Promise<YamlNode[]> =>
    rootsOf((path?.includes('\n') ? path : path && (await read(resolveIn(folder, path)))) ?? '');

  const listed = (field: string): readonly YamlNode[] => itemsOf(nodeAt(root, field));
  const reachesPods = (labels: YamlNode): boolean =>
    ['includeSelectors', 'includeTemplates', 'fields'].some((key) => valueOf(nodeAt(labels, key)));
  if (entryOf(root, 'commonLabels') || listed('labels').some(reachesPods)) addLabels();
  if (entryOf(root, 'namespace')) replace(['namespace']);
  if (entryOf(root, 'images')) replace(['image']);
  if (entryOf(root, 'replicas')) replace(['replicas']);
  for (const { uri, text, target } of patches) {
    for (const patch of rootsOf((uri ? await read(uri) : text) ?? '')) addPatch(patch, target?.kind);
  }
  for (const item of listed('replacements')) {
    const roots = entryOf(item, 'path') ? await rootsAt(stringAt(item, 'path')) : [item];
    for (const replacement of roots.flatMap((node) => [node, ...itemsOf(node)])) addReplacement(replacement);
  }
  for (const item of listed('transformers')) {
    for (const plugin of await rootsAt(stringAt(item))) {
      if (stringAt(plugin, 'kind') === 'LabelTransformer') addLabels();
      if (stringAt(plugin, 'kind') === 'NamespaceTransformer') replace(['namespace']);
      for (const replacement of itemsOf(nodeAt(plugin, 'replacements'))) addReplacement(replacement);
      const inner = [...rootsOf(stringAt(plugin, 'patch') ?? ''), ...(await rootsAt(stringAt(plugin, 'path')))];
      for (const patch of inner) addPatch(patch, stringAt(plugin, 'target', 'kind'));
    }
  }
  return { added, replaced };
}

function* keysIn(node: YamlNode | undefined): Iterable<string> {
  for (const item of itemsOf(node)) yield* keysIn(item);
  for (const { key, value } of node?.type === 'map' ? node.entries : []) {
    yield key;
    yield* keysIn(value);
  }
}
