// Whether an object's values can be sent as they are written.
import type { KubeObject } from '../../../model/object';
import { DEFINITION_KIND } from '../../../sources/plain/definitions';
import { entryOf, type YamlNode } from '../../../yaml/tree';
import type { Reason } from './skipped';

/** The server takes any text in these, and what looks like a placeholder there is often for a shell or the kubelet. */
const FREE_TEXT = /\/(?:args|command)\/\d+$|\/env\/\d+\/value$|\/subPathExpr$|\/annotations\/|^ConfigMap\/data\//;
/** `$(NAME)`, which the kubelet expands. */
const VARIABLE = /\$\(\w+\)/g;
const SUBSTITUTED = 'It holds a placeholder, which was sent as it is written.';

/** Why it cannot be sent, or why a refusal of it may not hold. */
export function obstacleIn({ kind, root }: KubeObject): { skipped?: Reason; doubt?: string } {
  if (entryOf(root, 'sops')) return { skipped: 'encrypted' };
  let doubt: string | undefined;
  for (const [path, node] of nodesIn(root, kind)) {
    if (node.type === 'unknown') {
      // Its source is its value only where it has no escape and no line break.
      const isText = FREE_TEXT.test(path) && !/\\|''|\n/.test(node.source);
      if (!isText) return { skipped: 'placeholder' };
      if (/[$<{%@]|__|\(\(/.test(node.source.replace(VARIABLE, ''))) doubt = SUBSTITUTED;
    } else if (node.type !== 'scalar') {
      if (node.open) return { skipped: 'placeholder' };
    } else if (typeof node.value === 'number' && Math.abs(node.value) > Number.MAX_SAFE_INTEGER) {
      // A CRD's bounds are floating-point numbers, which the server rounds too.
      if (kind !== DEFINITION_KIND) return { skipped: 'hugeNumber' };
    }
  }
  return { doubt };
}

function* nodesIn(node: YamlNode, path: string): Generator<readonly [string, YamlNode]> {
  yield [path, node];
  if (node.type === 'map') for (const { key, value } of node.entries) yield* nodesIn(value, `${path}/${key}`);
  if (node.type === 'list') for (const [index, item] of node.items.entries()) yield* nodesIn(item, `${path}/${index}`);
}
