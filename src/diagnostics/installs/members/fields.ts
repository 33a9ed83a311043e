import { itemsOf, nodeAt, type Path, type YamlNode } from '../../../yaml/tree';

export interface Field {
  readonly path: Path;
  readonly node: YamlNode;
}

const STEPS = new Map<string, readonly string[]>();

/** The fields below this one that fit a pattern such as `volumes.*.secret`, where `*` is each item of a list. */
export function fieldsAt(from: Field, pattern: string): Field[] {
  const steps = STEPS.get(pattern) ?? pattern.split('.').filter(Boolean);
  STEPS.set(pattern, steps);
  let fields = [from];
  for (const step of steps) {
    const below: Field[] = [];
    for (const { path, node } of fields) {
      const child = step === '*' ? undefined : nodeAt(node, step);
      if (child) below.push({ path: [...path, step], node: child });
      if (step === '*') itemsOf(node).forEach((item, index) => below.push({ path: [...path, index], node: item }));
    }
    fields = below;
  }
  return fields;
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
