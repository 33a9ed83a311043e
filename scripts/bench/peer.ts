import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { ControlPlane } from '../sandbox/control-plane';

export const PEER = 'yaml-language-server';
export const PEER_ARGS = [require.resolve('yaml-language-server/bin/yaml-language-server'), '--stdio'];

/** Only the kinds that the benchmark's files hold, which spares the peer the rest. */
const KINDS = [
  ['api/v1', 'Service', 'io.k8s.api.core.v1'],
  ['api/v1', 'ConfigMap', 'io.k8s.api.core.v1'],
  ['apis/apps/v1', 'Deployment', 'io.k8s.api.apps.v1'],
  [
    'apis/apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    'io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1',
  ],
] as const;

/** Settings that give yaml-language-server the cluster's own schemas, closed to unknown fields, and no schema store. */
export async function peerSettings(plane: ControlPlane): Promise<Record<string, unknown>> {
  const definitions: Record<string, { properties?: object }> = {};
  for (const [path] of KINDS) {
    const { text } = await plane.request('GET', `/openapi/v3/${path}`);
    const openApi = JSON.parse(text.replaceAll('#/components/schemas/', '#/definitions/')) as {
      components: { schemas: object };
    };
    Object.assign(definitions, openApi.components.schemas);
  }
  for (const definition of Object.values(definitions)) {
    if (definition.properties) Object.assign(definition, { additionalProperties: false });
  }
  const allOf = KINDS.map(([, kind, prefix]) => ({
    if: { properties: { kind: { const: kind } } },
    then: { $ref: `#/definitions/${prefix}.${kind}` },
  }));
  const file = plane.path('peer-schema.json');
  writeFileSync(file, JSON.stringify({ definitions, allOf }));
  const off = { enable: false };
  return {
    yaml: {
      validate: true,
      schemas: { [pathToFileURL(file).href]: '*.yaml' },
      schemaStore: off,
      kubernetesCRDStore: off,
    },
  };
}
