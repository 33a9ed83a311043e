// OpenAPI takes any word in these fields, though few make sense. For completion they get a schema that lists those.
import { fieldOf, type Schema } from '../../model/target/schema';
import type { Target } from '../../model/target/target';
import { itemsOf, nodeAt, stringAt, type YamlMap } from '../../yaml/tree';
import { definitionNameOf } from '../type-name';
import { knownTypes } from './types';

const VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection'];
/** Verbs that only the authorizer knows, by the resources that they apply to. */
const SPECIAL_VERBS: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^(cluster)?roles$/, ['bind', 'escalate']],
  [/^(users|groups|serviceaccounts)$/, ['impersonate']],
  [/^signers$/, ['approve', 'sign']],
  [/^securitycontextconstraints$/, ['use']],
];

const quantity = (description: string): Schema => ({ format: 'quantity', description });
const COMPUTE = {
  cpu: quantity('In cores. `250m` is a quarter of one.'),
  memory: quantity('In bytes, as in `128Mi` or `2Gi`.'),
  'ephemeral-storage': quantity("In bytes, for the container's logs, writable layer and `emptyDir` volumes."),
};
const STORAGE = { storage: quantity('In bytes, as in `10Gi`.') };

/** As `fieldOf`. */
export function fieldToComplete(
  schema: Schema | undefined,
  key: string,
  map: YamlMap,
  target: Target,
): Schema | undefined {
  const field = fieldOf(schema, key);
  if (!field || !schema) return field;
  const definition = definitionNameOf(schema);
  if ((key === 'limits' || key === 'requests') && field.additionalProperties) {
    const isClaim = definition === 'VolumeResourceRequirements';
    // A container's resources have had `claims` since 1.26. Without them, these may be a volume claim's.
    const mayBeClaim = !schema.properties?.claims;
    return { ...field, properties: isClaim ? STORAGE : { ...COMPUTE, ...(mayBeClaim && STORAGE) } };
  }
  const words = definition === 'PolicyRule' ? wordsOfRule(map, key, target) : undefined;
  const written = stringsAt(map, key);
  return words ? { ...field, items: { enum: [...new Set(words)].filter((word) => !written.includes(word)) } } : field;
}

function wordsOfRule(rule: YamlMap, key: string, target: Target): string[] | undefined {
  const [groups, resources] = [stringsAt(rule, 'apiGroups'), stringsAt(rule, 'resources')];
  switch (key) {
    case 'apiGroups': {
      const known = knownTypes(target);
      const fitting = known.filter(({ resource }) => resources.some((named) => named.split('/')[0] === resource));
      return (fitting.length > 0 ? fitting : known).map(({ group }) => group);
    }
    case 'resources': {
      const isAny = groups.length === 0 || groups.includes('*');
      const known = knownTypes(target).filter(({ group }) => isAny || groups.includes(group));
      // Discovery does not list `finalizers`, which an owner needs to set blockOwnerDeletion.
      const below = known.flatMap(({ resource, subresources }) =>
        [...subresources, ...(subresources.includes('status') ? ['finalizers'] : [])].map(
          (sub) => `${resource}/${sub}`,
        ),
      );
      return [...known.map(({ resource }) => resource), ...below];
    }
    case 'verbs':
      return [
        ...VERBS,
        ...SPECIAL_VERBS.flatMap(([applies, verbs]) => (resources.some((named) => applies.test(named)) ? verbs : [])),
      ];
    default:
      return undefined;
  }
}

function stringsAt(map: YamlMap, key: string): string[] {
  return itemsOf(nodeAt(map, key)).flatMap((item) => stringAt(item) ?? []);
}
