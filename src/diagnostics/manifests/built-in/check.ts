import { servedKind, splitApiVersion } from '../../../model/target/discovery';
import type { KubeObject } from '../../../model/object';
import type { ObjectRule } from '../../../model/rule';
import { fieldOf, type Schema } from '../../../model/target/schema';
import type { Target } from '../../../model/target/target';
import { stringAt, type YamlMap, type YamlNode } from '../../../yaml/tree';
import { checkDefaults } from './definition-defaults';
import { Field } from './engine/field';
import { type Rules, Scope } from './engine/rules';
import { violationsOf } from './engine/violations';
import { embeddedObject, namespaced, storedObject, subdomainName } from './fields/metadata';
import { KINDS } from './kinds';
import { DEFINITION } from './kinds/definitions';
import { commonChoices, problemsOf } from './problems';

/** The value rules that OpenAPI leaves out: all of a built-in kind's, and those of any other kind's metadata. */
export const checkBuiltInValues: ObjectRule = (object, target) => {
  const root = Field.root(object.root, object.partial);
  const problems = problemsOf(violationsOf(rulesFor(object, root, target), root), object, target);
  return `${object.apiVersion} ${object.kind}` === DEFINITION
    ? [...problems, ...checkDefaults(object, root)]
    : problems;
};

/** The strings that a built-in kind's rules take in place of this node's, where they can list them. */
export function choicesAt(object: YamlMap, node: YamlNode): string[] | undefined {
  const rules = KINDS[`${stringAt(object, 'apiVersion') ?? ''} ${stringAt(object, 'kind') ?? ''}`] ?? [];
  return commonChoices(violationsOf(rules, Field.root(object, false)), node);
}

function rulesFor({ apiVersion, kind }: KubeObject, root: Field, target: Target): Rules {
  const served = servedKind(target.discovery, apiVersion, kind);
  const scope = served?.namespaced ? namespaced : [];
  const own = KINDS[`${apiVersion} ${kind}`];
  if (own) return [own, storedObject, scope];

  const { group, version } = splitApiVersion(apiVersion);
  if (!served) {
    const definition = target.workspaceDefinitionOf(group, kind);
    return definition ? [subdomainName, storedObject, embeddedIn(definition.schemaOf(version))] : [];
  }
  // Kinds that cannot be listed, such as access reviews, are not stored and need no name.
  if (!served.verbs.includes('list')) return [];
  // An aggregated API has its own rules for names, so this applies only with a CRD. That is fetched only for a bad
  // name.
  const breaksCustomName = violationsOf(subdomainName, root).length > 0 && target.definitionOf(group, kind);
  return [breaksCustomName ? subdomainName : [], storedObject, scope, embeddedIn(target.schemaOf(apiVersion, kind))];
}

function embeddedIn(rootSchema: Schema | undefined): Scope {
  const find = (field: Field, schema: Schema | undefined): Field[] => {
    if (!schema || field.node?.type === 'scalar') return [];
    if (schema.isResource) return [field];
    return [
      ...field.items.flatMap((item) => find(item, schema.items)),
      ...field.children.flatMap((child) => find(child, fieldOf(schema, String(child.key)))),
    ];
  };
  return new Scope((root) => find(root.get('spec'), fieldOf(rootSchema, 'spec')), embeddedObject);
}
