/** An OpenAPI schema as Kubernetes uses it, with references resolved. The graph may be cyclic. */
export interface Schema extends Limits {
  /** The name of the definition that it came from, such as `io.k8s.api.core.v1.PodSpec`. */
  readonly definition?: string;
  readonly type?: string;
  /** In place of `type`, where there are several, as for int-or-string. */
  readonly types?: readonly string[];
  readonly description?: string;
  readonly format?: string;
  readonly default?: unknown;
  readonly nullable?: boolean;
  readonly enum?: readonly unknown[];
  readonly pattern?: string;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | boolean;
  readonly required?: readonly string[];
  readonly items?: Schema;
  readonly allOf?: readonly Schema[];
  readonly anyOf?: readonly Schema[];
  readonly oneOf?: readonly Schema[];
  readonly not?: Schema;

  /** It describes a whole object, with an apiVersion, a kind and metadata. */
  readonly isResource?: boolean;
  readonly preservesUnknownFields?: boolean;
  /** Here and below, the server drops unknown fields without complaint. */
  readonly dropsUnknownFields?: boolean;
  readonly listType?: string;
  readonly listMapKeys?: readonly string[];
  /** How a strategic merge patch treats it: any of `merge`, `replace` and `retainKeys`. */
  readonly patchStrategies?: readonly string[];
  readonly patchMergeKey?: string;
  readonly rules?: readonly ValidationRule[];
  /** OpenAPI v2 leaves out a CRD's defaults, so a field that looks missing may have one. */
  readonly hidesDefaults?: boolean;
}

export interface Limits {
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: boolean;
  readonly exclusiveMaximum?: boolean;
  readonly multipleOf?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly minProperties?: number;
  readonly maxProperties?: number;
}

/** An entry of `x-kubernetes-validations`. */
export interface ValidationRule {
  readonly rule: string;
  readonly message?: string;
  readonly messageExpression?: string;
  readonly fieldPath?: string;
}

/** The schema of a declared field. */
export function propertyOf(schema: Schema | undefined, key: string): Schema | undefined {
  const properties = schema?.properties;
  return properties && Object.hasOwn(properties, key) ? properties[key] : undefined;
}

/** The schema of the value under a key, be it a declared field or an entry of a free map. */
export function fieldOf(schema: Schema | undefined, key: string): Schema | undefined {
  const others = schema?.additionalProperties;
  return propertyOf(schema, key) ?? (typeof others === 'object' ? others : undefined);
}
