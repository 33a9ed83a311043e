import type { Basis, ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';
import { kindSchemas } from '../../../model/target/openapi';
import type { Catalog, Definition } from '../../../model/target/target';

/** All that the rules ask of one API server, as plain JSON. A snapshot holds it, and so does each bundled release. */
export interface CatalogData {
  readonly serverVersion?: string;
  readonly kinds: readonly ServedKind[];
  /** The apiVersions whose discovery failed. */
  readonly unknown: readonly string[];
  readonly definitions: readonly Definition[];
  /** The server's warnings, by apiVersion and kind, as in `v1 Endpoints`. */
  readonly deprecations: Readonly<Partial<Record<string, string>>>;
  readonly openApiVersion: number;
  /** By the names that OpenAPI gives them, and without descriptions. */
  readonly schemas: JsonObject;
  /** By apiVersion: those of an aggregated API that differ from the ones of the same name in `schemas`. */
  readonly ownSchemas: Readonly<Partial<Record<string, JsonObject>>>;
}

export function catalogOf(data: CatalogData, basis: Basis): Catalog {
  const linked = (schemas: JsonObject): Catalog['schemaOf'] =>
    kindSchemas(data.openApiVersion === 2 ? { definitions: schemas } : { components: { schemas } });
  const common = linked(data.schemas);
  const own = new Map(
    Object.entries(data.ownSchemas).map(([apiVersion, some]) => [apiVersion, linked({ ...data.schemas, ...some })]),
  );
  const definitions = new Map(data.definitions.map((one) => [`${one.group} ${one.kind}`, one]));
  return {
    discovery: { basis, kinds: data.kinds, unknown: data.unknown },
    schemaOf: (apiVersion, kind) => (own.get(apiVersion) ?? common)(apiVersion, kind),
    schemaBasisOf: () => basis,
    definitionOf: (group, kind) => definitions.get(`${group} ${kind}`),
    deprecationOf: (apiVersion, kind) => data.deprecations[`${apiVersion} ${kind}`],
  };
}
