// The rules judge a create. A server is more lenient on an update, so that what it already stores stays editable.
import { type KubeObject, withRoot } from '../../model/object';
import { doubtful, isError, type Problem } from '../../model/rule';
import { fieldOf, type Schema } from '../../model/target/schema';
import type { Target } from '../../model/target/target';
import { isAbsent, itemsOf, nameOfKey, nodeAt, type Path, type YamlNode } from '../../yaml/tree';

/** From this minor version on, a server skips the errors of a custom resource's unchanged values. */
const RATCHETS_SINCE = 30;
const VALUE_CODES = new Set(['invalid-value', 'missing-field', 'rule-failed']);

/**
 * Makes a warning of each error that the cluster's own copy of the object has too. `customSchema` is given for a custom
 * resource, whose value must also be unchanged.
 */
export function softenedWhereStored(
  object: KubeObject,
  target: Target,
  customSchema: Schema | undefined,
  check: (object: KubeObject) => readonly Problem[],
): readonly Problem[] {
  const problems = check(object);
  const stored = problems.some(isValueError) ? target.storedCopyOf?.(object) : undefined;
  if (!stored || (customSchema && (stored.minorVersion() ?? RATCHETS_SINCE) < RATCHETS_SINCE)) return problems;
  const faults = new Set(check(withRoot(object, stored.root)).map(faultOf));
  const note = `${stored.context} already holds it so and takes an update, but would refuse a new object.`;
  return problems.map((problem) => {
    if (!isValueError(problem) || !faults.has(faultOf(problem))) return problem;
    if (customSchema && !isUnchangedAt(problem.path, object.root, stored.root, customSchema)) return problem;
    return doubtful({ ...problem, message: `${problem.message} ${note}` });
  });
}

function isValueError(problem: Problem): boolean {
  return isError(problem) && VALUE_CODES.has(problem.code);
}

/** Without indexes, since an item may have moved in its list. */
function faultOf({ path, message }: Problem): string {
  return JSON.stringify([path.filter((step) => typeof step !== 'number'), message.replace(/\[\d+\]/g, '')]);
}

function isUnchangedAt([step, ...rest]: Path, node?: YamlNode, stored?: YamlNode, schema?: Schema): boolean {
  if (step === undefined) return isKeptIn(node, stored);
  const child = nodeAt(node, step);
  if (typeof step !== 'number') {
    return isUnchangedAt(rest, child, nodeAt(stored, step), fieldOf(schema, nameOfKey(step)));
  }
  // The server pairs items only by their keys. Any other list must be unchanged as a whole.
  const keys = schema?.listType === 'map' ? schema.listMapKeys : undefined;
  if (!keys) return isKeptIn(node, stored);
  return itemsOf(stored).some(
    (item) =>
      keys.every((key) => isKeptIn(nodeAt(child, key), nodeAt(item, key))) &&
      isUnchangedAt(rest, child, item, schema?.items),
  );
}

/** A stored map may have more fields: defaults, and those that others wrote. */
function isKeptIn(node: YamlNode | undefined, stored: YamlNode | undefined): boolean {
  if (!node || isAbsent(node)) return true;
  if (node.type === 'map') return node.entries.every(({ key, value }) => isKeptIn(value, nodeAt(stored, key)));
  if (node.type !== 'list') return node.type === 'scalar' && stored?.type === 'scalar' && node.value === stored.value;
  const items = itemsOf(stored);
  return node.items.length === items.length && node.items.every((item, index) => isKeptIn(item, items[index]));
}
