// A custom resource's status can have any shape, so nothing here assumes one.
import type { ObjectReference } from '../../../model/finding';
import { asObject, asObjects, asString, type JsonObject } from '../../../model/target/json';

export function valueAt(value: unknown, ...path: readonly string[]): unknown {
  return path.reduce((parent, key) => asObject(parent)?.[key], value);
}

export function textAt(value: unknown, ...path: readonly string[]): string | undefined {
  return asString(valueAt(value, ...path));
}

/** Some controllers write a generation as a string. */
export function numberAt(value: unknown, ...path: readonly string[]): number | undefined {
  const found = valueAt(value, ...path);
  return typeof found === 'number' ? found : /^-?\d{1,7}$/.test(asString(found) ?? '') ? Number(found) : undefined;
}

export function timeAt(value: unknown, ...path: readonly string[]): number | undefined {
  return Date.parse(textAt(value, ...path) ?? '') || undefined;
}

export function objectsAt(value: unknown, ...path: readonly string[]): JsonObject[] {
  return asObjects(valueAt(value, ...path)) ?? [];
}

export function textsAt(value: unknown, ...path: readonly string[]): string[] {
  const found = valueAt(value, ...path);
  return Array.isArray(found) ? found.flatMap((item) => asString(item) ?? []) : [];
}

export function referenceOf(object: JsonObject): ObjectReference & { readonly name: string } {
  return {
    kind: textAt(object, 'kind') ?? '',
    namespace: textAt(object, 'metadata', 'namespace'),
    name: textAt(object, 'metadata', 'name') ?? '',
  };
}

/** Such as `Deployment web`. */
export function nameOf(object: JsonObject): string {
  const { kind, name } = referenceOf(object);
  return `${kind} ${name}`;
}
