import type { Field } from './field';

/** Keys with dots between them. `[]` is every item of a list, `*` every value of a map, and `^` the parent. */
export type FieldPath = string;

const parsed = new Map<FieldPath, readonly string[]>();

function stepsOf(path: FieldPath): readonly string[] {
  let steps = parsed.get(path);
  if (!steps) parsed.set(path, (steps = path.replaceAll('[]', '.[]').split('.').filter(Boolean)));
  return steps;
}

/** For a path without `[]` or `*`. */
export function fieldAt(field: Field, path: FieldPath): Field {
  for (const step of stepsOf(path)) field = step === '^' ? (field.parent ?? field) : field.get(step);
  return field;
}

export function fieldsAt(field: Field, path: FieldPath): Field[] {
  return stepsOf(path).reduce(followAll, [field]);
}

/** Every string that the paths may hold, or undefined where a template or a patch may bring others. */
export function textsAt(field: Field, ...paths: FieldPath[]): Set<string> | undefined {
  const texts = new Set<string>();
  for (const path of paths) {
    let fields = [field];
    for (const step of stepsOf(path)) {
      if (step !== '^' && !fields.every((from) => from.isClosed)) return undefined;
      fields = followAll(fields, step);
    }
    for (const { text } of fields) {
      if (text === undefined) return undefined;
      texts.add(text);
    }
  }
  return texts;
}

/** A loop, since `flatMap` is several times slower and every manifest comes through here. */
function followAll(fields: Field[], step: string): Field[] {
  const reached: Field[] = [];
  for (const from of fields) for (const to of follow(from, step)) reached.push(to);
  return reached;
}

function follow(field: Field, step: string): Field[] {
  if (step === '[]') return field.items;
  if (step === '*') return field.entries;
  return step === '^' ? [field.parent ?? field] : field.branches(step);
}
