import type { KubeObject } from '../../../model/object';
import type { Problem } from '../../../model/rule';
import { customResourceSchema } from '../../../model/target/openapi';
import { SoundMaps } from '../../../yaml/sound-maps';
import type { YamlNode } from '../../../yaml/tree';
import { isKnown, valueOf } from '../../../yaml/value';
import { checkSchema } from '../schema/validate';
import type { Field } from './engine/field';
import { throughout } from './engine/nested';
import { fieldsAt } from './engine/paths';
import { partsOf } from './fields/definition-structure';

const WITH_SOUND_DEFAULTS = new SoundMaps();

/** Each default in a CRD must pass the schema that it stands in. */
export function checkDefaults(object: KubeObject, root: Field): Problem[] {
  if (object.partial) return [];
  const check = throughout<Problem>(
    partsOf,
    (schema, found) => {
      for (const problem of problemsOfDefault(schema, object)) found.push(problem);
    },
    WITH_SOUND_DEFAULTS,
  );
  const problems: Problem[] = [];
  for (const schema of fieldsAt(root, 'spec.versions[].schema.openAPIV3Schema')) check(schema, problems);
  return problems;
}

function problemsOfDefault(field: Field, object: KubeObject): Problem[] {
  const schema = field.node;
  if (schema?.type !== 'map') return [];
  const entries = schema.entries.filter(({ key }) => key === 'default');
  if (entries.length === 0 || !isKnown(schema)) return [];
  // The default is checked as the one field of a resource.
  const holder = customResourceSchema({ type: 'object', properties: { default: withoutListTypes(schema) } });
  const typeEntries = object.root.entries.filter(({ key }) => key === 'apiVersion' || key === 'kind');
  const root = { ...schema, entries: [...typeEntries, ...entries] };
  const problems = checkSchema({ ...object, root }, holder, { custom: true, base: field.path });
  // Servers before 1.25 have no CEL.
  return problems.filter(({ code, severity }) => severity === 'error' && code !== 'rule-failed');
}

/** The server does not look for repeated items in a default. */
function withoutListTypes(schema: YamlNode): unknown {
  const isListType = (key: string, value: unknown): boolean =>
    key === 'x-kubernetes-list-type' && typeof value === 'string';
  return JSON.parse(
    JSON.stringify(valueOf(schema), (key, value: unknown) => (isListType(key, value) ? undefined : value)),
  );
}
