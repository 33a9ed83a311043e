import { expect, test } from 'vitest';
import { excerptsOf } from '../../../src/cli/report/excerpts';
import { FORMATS } from '../../../src/cli/report/report';
import { parseYaml } from '../../../src/yaml/parse/parse';
import { folderWith, kubeTriage } from '../../support/command';

const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n';
const item = (text) => `- ${text.trimEnd().replaceAll('\n', '\n  ')}\n`;
const env = (variable) =>
  `apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n    image: a\n    env:\n${variable}`;

/** Each has a finding on a line with 7391, which stands for the secret. */
const FILES = {
  'list.yaml': `apiVersion: v1\nkind: List\nitems:\n${item(`${SECRET}stringData:\n  username: a7391\n  username: b7391`)}`,
  'template.yaml': `apiVersion: template.openshift.io/v1\nkind: Template\nmetadata: {name: a}\nobjects:\n${item(`${SECRET}data:\n  type: a7391\n  type: b7391`)}`,
  'line.json': JSON.stringify({
    apiVersion: 'v1',
    kind: 'List',
    items: [
      { apiVersion: 'v1', kind: 'Secret', stringData: { name: 'a7391' }, metadata: { name: 'a' } },
      { slip: 1, apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'a' } },
    ],
  }),
  'number.yaml': env('    - name: DB_PASSWORD\n      value: 7391\n'),
  'twice.yaml': env('    - name: DB_PASSWORD\n      value: a7391\n      value: b7391\n'),
  'misplaced.yaml': env('    - name: DB_PASSWORD\n      valueFrom:\n        value: a7391\n'),
  'outdented.yaml': env('    - name: DB_PASSWORD\n    value: a7391\n'),
  'misspelt.yaml': env('    - name: DB_PASSWORD\n      val: a7391\n'),
  'kind.json': '{"apiVersion": "v1", "kind": "Secert", "metadata": {"name": "a"}, "data": {"a": "a7391"}}',
  'broken.yaml': env('    - name: DB_PASSWORD\n      value: @7391: x\n'),
  'unclosed.yaml': `${SECRET}stringData:\n  a: "7391\n`,
  'base64.yaml': `${SECRET}data:\n  a: not-base64-7391\n`,
  'alias.yaml': `${SECRET}stringData:\n  a: *7391\n`,
  'key.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  DB_PASSWORD: a7391\n  DB_PASSWORD: b\n',
};

test.each(FORMATS)('no secret is in the %s report', async (format) => {
  const { stdout, stderr } = await kubeTriage(['check', '.', '--offline', '--format', format], {
    cwd: folderWith(FILES),
  });
  expect(Object.keys(FILES).filter((name) => !stdout.includes(name))).toEqual([]);
  // An id may have those digits by chance.
  expect((stdout + stderr).replace(/\b[\da-f]{12,}\b/g, '').match(/.*7391.*/g)).toBeNull();
});

function excerptAt(text, word) {
  const lines = text.split('\n');
  const line = lines.findIndex((one) => one.includes(word));
  const character = lines[line].indexOf(word);
  const range = { start: { line, character }, end: { line, character: character + word.length } };
  return excerptsOf(text, parseYaml(text))({ range });
}

test("a Secret's neighbours, and references to one, keep their excerpts", () => {
  const text = `kind: List\nitems:\n${item(SECRET)}- kind: Gateway\n  certificateRefs: [{kind: Secret, slip: a}]\n`;
  expect(excerptAt(text, 'slip').text).toContain('certificateRefs');
});

test('a long line is cut around the finding, and masked as a whole', () => {
  const filler = `"a": "${'x '.repeat(5000)}"`;
  const { text, mark } = excerptAt(`{${filler}, "slip": "postgres://kim:hunter2@db"}`, 'slip');
  expect(text).toMatch(/^[x ]{20,40}", "slip": "postgres:\/\/\[masked\]@db"\}$/);
  expect(text.slice(mark.start, mark.end)).toBe('slip');
});
