// The objects that a custom resource names, found by the API conventions for references.
import { splitApiVersion } from '../../../model/target/discovery';
import { asObject, asObjects, type JsonObject } from '../../../model/target/json';
import { complaintsOf } from './conditions';
import { textAt } from './fields';

export interface Mention {
  /** In any case, since it may be taken from a field's name. */
  readonly kind: string;
  /** Absent where the reference does not say. */
  readonly group?: string;
  readonly namespace?: string;
  readonly name: string;
}

const MAX_DEPTH = 6;
const FULL_NAME = /\b(?<kind>[A-Z]\w{1,62})\/(?<namespace>[a-z\d-]{1,63})\/(?<name>[a-z\d.-]{0,252}[a-z\d])/g;

/** Those in its spec: `sourceRef: {kind, name}`, `issuerRef: {name}`, or `dependsOn` for others of its own kind. */
export function mentionsInSpec(object: JsonObject): Mention[] {
  const own = { kind: textAt(object, 'kind'), apiVersion: textAt(object, 'apiVersion') };
  const search = (map: JsonObject, depth: number): Mention[] =>
    Object.entries(map).flatMap(([key, value]) =>
      mapsIn(value).flatMap((inner) => {
        if (key === 'dependsOn') return mentionOf({ ...own, ...inner });
        const word = /^(\w+?)(?:Key)?Refs?$/.exec(key)?.[1];
        if (word) return inner.optional === true ? [] : mentionOf({ kind: word, ...inner });
        return depth < MAX_DEPTH ? search(inner, depth + 1) : [];
      }),
    );
  return search(asObject(object.spec) ?? {}, 0);
}

/** Those that its status lists in a bad state, or that its complaints name as `Kind/namespace/name`. */
export function mentionsInStatus(object: JsonObject): Mention[] {
  const items = Object.values(asObject(object.status) ?? {}).flatMap(mapsIn);
  const inMessages = complaintsOf(object).flatMap(({ message }) =>
    [...message.matchAll(FULL_NAME)].map(({ groups }) => ({ ...groups })),
  );
  return [...items.filter((item) => complaintsOf({ status: item }).length > 0), ...inMessages].flatMap(mentionOf);
}

function mapsIn(value: unknown): JsonObject[] {
  const map = asObject(value);
  return map ? [map] : (asObjects(value) ?? []);
}

function mentionOf(map: JsonObject): Mention[] {
  const [kind, name, namespace, apiVersion] = ['kind', 'name', 'namespace', 'apiVersion'].map((key) =>
    textAt(map, key),
  );
  const group = apiVersion ? splitApiVersion(apiVersion).group : (textAt(map, 'group') ?? textAt(map, 'apiGroup'));
  return kind && name ? [{ kind, group, name, namespace: namespace === '' ? undefined : namespace }] : [];
}
