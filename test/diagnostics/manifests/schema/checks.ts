import { loadBundledCatalog } from '../../../../src/cluster/targets/saved/releases';
import { checkSchema } from '../../../../src/diagnostics/manifests/schema/validate';
import { customResourceSchema, kindSchemas } from '../../../../src/model/target/openapi';

export const builtInSchemaOf = kindSchemas((await loadBundledCatalog()).openApi);

export const checkBuiltIn = (manifest) =>
  checkSchema(manifest, builtInSchemaOf(manifest.apiVersion, manifest.kind), { custom: false });

/** The rule for a CRD in the workspace that has this `openAPIV3Schema`. */
export function checkCustom(openApiV3Schema, options = {}) {
  const schema = customResourceSchema(openApiV3Schema, builtInSchemaOf('v1', 'Pod').properties.metadata);
  return (manifest) => checkSchema(manifest, schema, { custom: true, ...options });
}
