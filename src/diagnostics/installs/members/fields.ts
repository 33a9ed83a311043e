import { entryOf, itemsOf, nodeAt, type Path, type YamlNode } from '../../../yaml/tree';

export interface Field {
  readonly path: Path;
  readonly node: YamlNode;
}

const STEPS = new Map<string, readonly string[]>();

/** The fields below this one that fit a pattern such as `volumes.*.secret`, where `*` is each item of a list. */
export function fieldsAt(from: Field, pattern: string): Field[] {
  let steps = STEPS.get(pattern);
  if (!steps) STEPS.set(pattern, (steps = pattern.split('.').filter(Boolean)));
  const found: Field[] = [];
  follow(from.node, from.path, steps, found);
  return found;
}

function follow(node: YamlNode, path: Path, steps: readonly string[], found: Field[], depth = 0): void {
  const step = steps[depth];
  if (step === undefined) found.push({ path, node });
  else if (step === '*') itemsOf(node).forEach((item, at) => follow(item, [...path, at], steps, found, depth + 1));
  else {
    const child = entryOf(node, step)?.value;
    if (child) follow(child, [...path, step], steps, found, depth + 1);
  }
}

/** Every string or number in the node, as text. */
export function textsIn(node: YamlNode | undefined): string[] {
  if (node?.type === 'map') return node.entries.flatMap(({ value }) => textsIn(value));
  if (node?.type === 'list') return node.items.flatMap(textsIn);
  return node?.type === 'scalar' && node.value ? [String(node.value)] : [];
}

export function keysOf(node: YamlNode | undefined): string[] {
  return node?.type === 'map' ? node.entries.map(({ key }) => key) : [];
}

/** A port's name or number. */
export function portAt(node: YamlNode | undefined, ...path: Path): string | number | undefined {
  const found = nodeAt(node, ...path);
  const value = found?.type === 'scalar' ? found.value : undefined;
  return value && typeof value !== 'boolean' ? value : undefined;
}
