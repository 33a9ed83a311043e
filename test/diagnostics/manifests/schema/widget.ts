// A CRD with one top-level field for each thing that a schema can ask. The unit tests check what is underlined in each
// example, and the cluster test that a real API server accepts and refuses the same ones.
import { dedent } from '../../../support/screen';
import { RULE_EXAMPLES } from './rule-examples';
import { SCHEMA_EXAMPLES } from './schema-examples';

/** By field: its `schema`, the values that are `accepted`, as YAML on one line, and the screens that are `refused`. */
export const EXAMPLES = {
  ...SCHEMA_EXAMPLES,
  ...Object.fromEntries(
    RULE_EXAMPLES.map(([schema, rule, accepted, ...refused], index) => {
      const field = `rule${String(index).padStart(2, '0')}`;
      const screen = (value) => {
        const [indent, length] = /^[[{]/.test(value) ? [0, field.length] : [field.length + 2, value.length];
        return `${field}: ${value}\n${'#'.padEnd(indent) + '^'.repeat(indent ? length : length - 1)} rule-failed`;
      };
      const validated = { ...schema, 'x-kubernetes-validations': [{ rule }] };
      return [field, { about: rule, schema: validated, accepted: [accepted], refused: refused.map(screen) }];
    }),
  ),
};

export const widgetSchema = (fields = Object.keys(EXAMPLES)) => ({
  type: 'object',
  properties: Object.fromEntries(fields.map((field) => [field, EXAMPLES[field].schema])),
});

export const widget = (body, metadata = '{name: w}') =>
  `apiVersion: shop.example/v1\nkind: Widget\nmetadata: ${metadata}\n${dedent(body)}`;

export const definitionOf = (kind, openAPIV3Schema, version = {}) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.shop.example` },
  spec: {
    group: 'shop.example',
    scope: 'Namespaced',
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema }, ...version }],
  },
});
