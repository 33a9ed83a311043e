import { expect, test } from 'vitest';
import { schemaOfCharts } from '../../src/assist/values/chart-schema';
import { schemaAt } from '../../src/assist/values/merged-schema';
import { parseYaml } from '../../src/yaml/parse/parse';
import { dedent } from '../support/screen';

const documentOf = (text) => parseYaml(dedent(text)).documents[0].document;
const ofDefaults = (text, ...path) => schemaAt(schemaOfCharts([{ mount: [], defaults: documentOf(text) }]), path);
const ofSchema = (json, ...path) => schemaAt(schemaOfCharts([{ mount: [], schema: JSON.stringify(json) }]), path);

test.each([
  ['# One.\n#\n# Two.\nkey: 1', 'One.\n\nTwo.'],
  ['# Of the file.\n\nkey: 1', undefined],
  ['before: {}\n  # example: 1\n## Mine.\nkey: 1', 'Mine.'],
  ['before: {}\n# example: 1\n# -- Mine,\n# and more.\n# @default -- none\nkey: 1', 'Mine,\nand more.'],
  ['## @section Common\n## @param key Mine.\n##\nkey: 1', 'Mine.'],
  ['# Mine.\r\nkey: 1\r\n', 'Mine.'],
])('takes the description of a key from %j', (text, description) => {
  expect(ofDefaults(text, 'key').description).toBe(description);
});

test("offers the keys of a default list's items, but not as defaults", () => {
  const item = ofDefaults('hosts:\n  - name: a\n  - paths: []', 'hosts', 5);
  expect(Object.keys(item.properties)).toEqual(['name', 'paths']);
  expect(item.properties.name.default).toBeUndefined();
});

test('shows no password, wherever a default has one', () => {
  const text =
    'env:\n  - { name: DB_PASSWORD, value: opensesame }\nurl: postgres://me:opensesame@db\nauth:\n  password: ""';
  expect(ofDefaults(text, 'env').default).toEqual([{ name: 'DB_PASSWORD', value: '[masked]' }]);
  expect(ofDefaults(text, 'url').default).toBe('postgres://[masked]@db');
  expect(ofDefaults(text, 'auth', 'password').default).toBe('');
  const schema = { properties: { admin: { properties: { password: { default: 'opensesame' } } } } };
  expect(ofSchema(schema, 'admin', 'password').default).toBe('[masked]');
});

test("a parent's default wins over its subchart's, whose comment stays", () => {
  const schema = schemaOfCharts([
    { mount: [], defaults: documentOf('cache:\n  port: 1') },
    { mount: ['cache'], defaults: documentOf('# Where it listens.\nport: 2') },
  ]);
  expect(schemaAt(schema, ['cache', 'port'])).toMatchObject({ default: 1, description: 'Where it listens.' });
});

test('follows local references, even in a circle, and merges alternatives', () => {
  const schema = {
    $ref: '#/definitions/a~1node',
    definitions: {
      'a/node': {
        allOf: [{ $ref: '#' }],
        properties: {
          children: { items: { $ref: '#/definitions/a~1node' } },
          mode: { oneOf: [{ const: 'on' }, { enum: ['off'] }] },
          remote: { $ref: 'https://example.com/schema.json', description: 'Kept.' },
          ports: { patternProperties: { '.*': { type: ['integer', 'null'] } } },
        },
      },
    },
  };
  expect(ofSchema(schema, 'children', 0, 'children', 1, 'mode').enum).toEqual(['on', 'off']);
  expect(ofSchema(schema, 'remote').description).toBe('Kept.');
  expect(ofSchema(schema, 'ports', 'web').types).toEqual(['integer', 'null']);
});

test('does without a schema that is no JSON', () => {
  const schema = schemaOfCharts([{ mount: [], defaults: documentOf('a: 1'), schema: '{ "properties": ' }]);
  expect(Object.keys(schema.properties)).toEqual(['a']);
});
