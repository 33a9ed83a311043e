import { withRoot } from '../../../model/object';
import { serviceAccountPath } from '../../../model/workloads';
import { itemsOf, nodeAt, type Path, stringAt, textAt, type YamlNode } from '../../../yaml/tree';
import { withTextAt } from '../../../yaml/value';
import type { WrittenObject } from '../../plain/objects';

/**
 * The object with its own kind, name and namespace, and those of the objects that it refers to, as `evaluate` gives
 * them. `hasBothScopes`: somewhere in the chart, an `if` chooses between the lines `kind: Role` and `kind:
 * ClusterRole`.
 */
export function withEvaluatedNames(
  template: WrittenObject,
  evaluate: (expression: string) => string,
  { hasBothScopes = false } = {},
): WrittenObject {
  const textOf = (node: YamlNode | undefined): string | undefined => {
    const text = textAt(node);
    return text?.includes('{{') ? evaluate(text) : text;
  };
  let { root } = template;

  // Where both scopes are written, the cluster-wide kind stands for both. Computed kinds must then be cluster-wide too,
  // or the chart's bindings would miss its roles.
  const evaluateKind = (path: Path): void => {
    const map = nodeAt(root, ...path);
    if (map?.type !== 'map') return;
    const kinds = map.entries
      .filter(({ key }) => key === 'kind')
      .map(({ value }) => {
        const kind = textOf(value) ?? '';
        return hasBothScopes && kind !== stringAt(value) ? kind.replace(/^Role/, 'ClusterRole') : kind;
      });
    root = withTextAt(root, [...path, 'kind'], kinds.find((kind) => kind.startsWith('Cluster')) ?? kinds[0]);
  };
  const evaluateText = (path: Path): void => {
    root = withTextAt(root, path, textOf(nodeAt(root, ...path)));
  };

  const references = [['roleRef'], ...itemsOf(nodeAt(root, 'subjects')).map((_, index) => ['subjects', index])];
  for (const path of [[], ...references]) evaluateKind(path);
  for (const path of [['metadata'], ...references])
    for (const key of ['name', 'namespace']) evaluateText([...path, key]);
  const account = serviceAccountPath(withRoot(template, root));
  if (account) evaluateText(account);
  return withRoot(template, root);
}
