/** An OpenAPI schema as Kubernetes uses it, with references resolved. The graph may be cyclic. */
export interface Schema {
  /** The name of the definition that it came from, such as `io.k8s.api.core.v1.PodSpec`. */
  readonly definition?: string;
  readonly type?: string;
  readonly description?: string;
  readonly format?: string;
  readonly default?: unknown;
  readonly nullable?: boolean;
  readonly enum?: readonly unknown[];
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema | boolean;
  readonly required?: readonly string[];
  readonly items?: Schema;
}
