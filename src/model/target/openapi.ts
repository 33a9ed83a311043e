import { asObject, asObjects, asString, type JsonObject } from './json';
import { LinkedSchema, type Links } from './linked-schema';
import type { Schema } from './schema';

const JSON_SCHEMA = /^(io\.k8s\.apiextensions-apiserver\..*\.JSONSchemaProps)Or\w+$/;

/** Go types that decode themselves, and so take other JSON than OpenAPI says. */
const SELF_DECODING = new Map<string, JsonObject>([
  ['io.k8s.apimachinery.pkg.api.resource.Quantity', { format: 'quantity', types: ['number', 'string'] }],
  ['io.k8s.apimachinery.pkg.util.intstr.IntOrString', { format: 'int32', types: ['integer', 'string'] }],
  ['io.k8s.apimachinery.pkg.runtime.RawExtension', {}],
  ['io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1', {}],
]);

/** Finds each kind's schema in an OpenAPI v3 or v2 document. Only what is looked at gets linked, once. */
export function kindSchemas(openApi: unknown): (apiVersion: string, kind: string) => Schema | undefined {
  const definitions = definitionsIn(openApi);
  const links: Links = {
    resolve: (name) => definitionIn(definitions, name),
    hidesDefaults: isVersion2(openApi),
    linkedProperties: new WeakMap(),
  };
  let kinds: Map<string, Schema> | undefined;
  return (apiVersion, kind) => (kinds ??= indexKinds(definitions, links)).get(`${apiVersion} ${kind}`);
}

export function isVersion2(openApi: unknown): boolean {
  return asObject(asObject(openApi)?.definitions) !== undefined;
}

export function definitionsIn(openApi: unknown): JsonObject {
  const { definitions, components } = asObject(openApi) ?? {};
  return asObject(definitions) ?? asObject(asObject(components)?.schemas) ?? {};
}

/** Each as its apiVersion and kind, as in `apps/v1 Deployment`. */
export function typesDefinedBy(definition: unknown): string[] {
  return (asObjects(asObject(definition)?.['x-kubernetes-group-version-kind']) ?? []).map(
    ({ group, version, kind }) =>
      `${[asString(group), asString(version)].filter(Boolean).join('/')} ${asString(kind) ?? ''}`,
  );
}

/** A CRD's own `openAPIV3Schema`, with the fields that the server adds to every object. */
export function customResourceSchema(openApiV3Schema: unknown, objectMeta?: Schema): Schema {
  const links: Links = { resolve: () => undefined, objectMeta, linkedProperties: new WeakMap() };
  const root = asObject(openApiV3Schema);
  // ObjectMeta replaces the CRD's `metadata`, but the limits that the CRD sets on the name still hold.
  const ownMetadata = { properties: { metadata: asObject(root?.properties)?.metadata } };
  const allOf = [...(asObjects(root?.allOf) ?? []), ownMetadata];
  return new LinkedSchema({ ...root, allOf, 'x-kubernetes-embedded-resource': true }, links);
}

function indexKinds(definitions: JsonObject, links: Links): Map<string, Schema> {
  const kinds = new Map<string, Schema>();
  for (const [name, definition] of Object.entries(definitions)) {
    for (const type of typesDefinedBy(definition)) kinds.set(type, new LinkedSchema({ $ref: name }, links));
  }
  return kinds;
}

function definitionIn(definitions: JsonObject, name: string): JsonObject | undefined {
  const definition = asObject(definitions[name]);
  const { description } = definition ?? {};
  const replacement = SELF_DECODING.get(name);
  if (replacement) return { description, ...replacement };
  // A CRD's `items` and `additionalProperties` are published without a shape, and decoded as a schema, but not
  // strictly.
  const [, jsonSchema] = JSON_SCHEMA.exec(name) ?? [];
  if (!jsonSchema) return definition;
  const types = name.endsWith('OrBool') ? ['object', 'boolean'] : undefined;
  return { description, types, properties: asObject(definitions[jsonSchema])?.properties, dropsUnknownFields: true };
}
