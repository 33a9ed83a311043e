// From what a rule reports at a path to a finding in the user's files.
import { nameOfKey, nodeAt, type Path, stringAt, type YamlNode } from '../../yaml/tree';
import type { Finding, Fix } from '../finding';
import { groupBy } from '../group-by';
import { idOf } from '../id';
import { type KubeObject, referenceTo } from '../object';
import type { FileEdit } from '../origin';
import type { Problem, Proposal } from '../rule';

/**
 * Its id tells it from the others of its file. It holds no line, list index of a named item or message, since those
 * change while the fault stays.
 */
export function findingOf(object: KubeObject, problem: Problem): Finding {
  const { code, severity, message, facts, path, on, fixes } = problem;
  const location = object.origin.locate(path, on);
  const { kind, namespace, name, root } = object;
  const { field, rule, resource } = facts ?? {};
  return {
    id: idOf(kind, namespace, name, code, stablePath(root, path), field, rule, resource),
    code,
    severity,
    message,
    facts,
    range: location?.range,
    object: kind ? referenceTo(object) : undefined,
    fixes: fixes?.flatMap((proposal) => fixOf(object, proposal) ?? []),
  };
}

function fixOf(object: KubeObject, { changes, otherwise, ...fix }: Proposal): Fix | undefined {
  const edits = object.origin.edit(changes);
  if (!edits) return otherwise && fixOf(object, otherwise);
  const id = idOf(changes.map((change) => ({ ...change, path: stablePath(object.root, change.path) })));
  return { ...fix, id, edits: editsByUri(edits) };
}

export function editsByUri(edits: readonly FileEdit[]): Fix['edits'] {
  const byUri = [...groupBy(edits, ({ uri }) => [uri])];
  return Object.fromEntries(byUri.map(([uri, some]) => [uri, some.map(({ range, newText }) => ({ range, newText }))]));
}

/** The path with each list item that has a name given by that name, so that it holds when another item is added. */
function stablePath(root: YamlNode, path: Path): unknown[] {
  let node: YamlNode | undefined = root;
  return path.map((step) => {
    node = nodeAt(node, step);
    return typeof step === 'number' ? (stringAt(node, 'name') ?? step) : nameOfKey(step);
  });
}
