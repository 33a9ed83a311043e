import { asObject, asObjects, asString, type JsonObject } from './json';
import type { Limits, Schema, ValidationRule } from './schema';

/** What the schemas of one OpenAPI document, or of one CRD, share. */
export interface Links {
  resolve(definition: string): JsonObject | undefined;
  readonly objectMeta?: Schema;
  readonly hidesDefaults?: boolean;
  /** Every reference to a definition shares its fields. */
  readonly linkedProperties: WeakMap<JsonObject, Readonly<Record<string, Schema>>>;
}

const BOUNDS = [
  ...(['minimum', 'maximum', 'multipleOf', 'minLength', 'maxLength'] as const),
  ...(['minItems', 'maxItems', 'minProperties', 'maxProperties'] as const),
] satisfies (keyof Limits)[];

/**
 * A schema read from JSON, whose children are linked when first asked for. A keyword of the wrong shape is left out,
 * since the JSON may be a CRD that the user is still typing.
 */
export class LinkedSchema implements Schema {
  readonly definition;
  readonly type;
  readonly types;
  readonly description;
  readonly format;
  readonly default;
  readonly nullable;
  readonly enum;
  readonly pattern;
  readonly required;
  readonly exclusiveMinimum;
  readonly exclusiveMaximum;
  readonly allOf;
  readonly anyOf;
  readonly oneOf;
  readonly not;
  readonly preservesUnknownFields;
  readonly dropsUnknownFields;
  readonly listType;
  readonly listMapKeys;
  readonly patchStrategies;
  readonly patchMergeKey;
  readonly rules;
  readonly hidesDefaults;
  readonly isResource;
  private readonly json: JsonObject;
  private children: Pick<Schema, 'properties' | 'additionalProperties' | 'items'> | undefined;

  constructor(
    written: JsonObject,
    private readonly links: Links,
  ) {
    // To give a reference a description or a default, v3 wraps it in an allOf of one.
    const wrapped = asObjects(written.allOf);
    const reference = asString(written.$ref ?? (wrapped?.length === 1 ? wrapped[0]?.$ref : undefined));
    this.definition = reference?.slice(reference.lastIndexOf('/') + 1);
    const target = this.definition === undefined ? undefined : links.resolve(this.definition);
    const json: JsonObject = reference ? { ...target, ...written, allOf: target?.allOf } : written;
    this.json = json;
    this.isResource = json['x-kubernetes-embedded-resource'] === true;

    this.type = asString(json.type);
    this.types = json['x-kubernetes-int-or-string'] === true ? ['integer', 'string'] : asStrings(json.types);
    this.description = asString(json.description);
    this.format = asString(json.format);
    this.default = json.default;
    this.nullable = json.nullable === true;
    this.enum = asChoices(json.enum);
    this.pattern = asString(json.pattern);
    const required = asStrings(json.required);
    this.required = this.isResource ? [...new Set(['apiVersion', 'kind', ...(required ?? [])])] : required;
    for (const bound of BOUNDS) if (typeof json[bound] === 'number') Object.assign(this, { [bound]: json[bound] });
    this.exclusiveMinimum = json.exclusiveMinimum === true;
    this.exclusiveMaximum = json.exclusiveMaximum === true;
    this.allOf = this.linkEach(json.allOf);
    this.anyOf = this.linkEach(json.anyOf);
    this.oneOf = this.linkEach(json.oneOf);
    this.not = this.linkEach(json.not && [json.not])?.[0];
    this.preservesUnknownFields = json['x-kubernetes-preserve-unknown-fields'] === true;
    this.dropsUnknownFields = json.dropsUnknownFields === true;
    this.listType = asString(json['x-kubernetes-list-type']);
    this.listMapKeys = asStrings(json['x-kubernetes-list-map-keys']);
    this.patchStrategies = asString(json['x-kubernetes-patch-strategy'])?.split(/[,|]/);
    this.patchMergeKey = asString(json['x-kubernetes-patch-merge-key']);
    this.rules = asObjects(json['x-kubernetes-validations'])?.flatMap(asRule);
    this.hidesDefaults = links.hidesDefaults;
  }

  get properties(): Schema['properties'] {
    return this.linkChildren().properties;
  }

  get additionalProperties(): Schema['additionalProperties'] {
    return this.linkChildren().additionalProperties;
  }

  get items(): Schema['items'] {
    return this.linkChildren().items;
  }

  private linkChildren(): NonNullable<typeof this.children> {
    const { additionalProperties, items } = this.json;
    return (this.children ??= {
      properties: this.isResource ? this.linkResourceProperties() : this.linkProperties(),
      additionalProperties: additionalProperties === true || this.link(additionalProperties),
      items: this.link(items),
    });
  }

  private linkProperties(): Schema['properties'] {
    const written = asObject(this.json.properties);
    if (!written) return undefined;
    const linked =
      this.links.linkedProperties.get(written) ??
      Object.fromEntries(Object.entries(written).map(([key, schema]) => [key, this.link(schema) ?? {}]));
    this.links.linkedProperties.set(written, linked);
    return linked;
  }

  /** An object has an apiVersion, a kind and ObjectMeta, whatever its CRD declares. */
  private linkResourceProperties(): Schema['properties'] {
    const declared = this.linkProperties();
    if (!declared && !this.preservesUnknownFields) return undefined;
    const published = declared?.metadata?.definition ? declared.metadata : undefined;
    const metadata = published ?? this.links.objectMeta ?? { type: 'object', preservesUnknownFields: true };
    return { apiVersion: { type: 'string' }, kind: { type: 'string' }, ...declared, metadata };
  }

  private link(written: unknown): Schema | undefined {
    const json = asObject(written);
    return json && new LinkedSchema(json, this.links);
  }

  /** References among the alternatives are not followed: no CRD has one, and a cyclic one would never end. */
  private linkEach(written: unknown): Schema[] | undefined {
    return asObjects(written)?.map((json) => new LinkedSchema(json, { ...this.links, resolve: () => undefined }));
  }
}

function asRule({ rule, message, messageExpression, fieldPath }: JsonObject): ValidationRule[] {
  if (typeof rule !== 'string') return [];
  return [
    {
      rule,
      message: asString(message),
      messageExpression: asString(messageExpression),
      fieldPath: asString(fieldPath),
    },
  ];
}

/** If a template expression writes one of an enum's values, any value may be allowed. */
function asChoices(value: unknown): readonly unknown[] | undefined {
  return Array.isArray(value) && value.length > 0 && !value.includes(undefined) ? value : undefined;
}

function asStrings(value: unknown): string[] | undefined {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : undefined;
}
