import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyTextEdits } from '../../../src/yaml/text';
import { folderWith, kubeTriageJson } from '../../support/command';

const OUTDATED = `# Jobs
apiVersion: v1
kind: ConfigMap
metadata: {name: limits}
data:
  ratio: 1.10
---
apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: shop
spec:
  backend:
    serviceName: shop # the front
    servicePort: 80
`;

function applied(text, edits) {
  const positionOf = (line, column) => ({ line: line - 1, character: column - 1 });
  return applyTextEdits(
    text,
    edits.map(({ line, column, endLine, endColumn, newText }) => ({
      range: { start: positionOf(line, column), end: positionOf(endLine, endColumn) },
      newText,
    })),
  );
}

test("a fix's edits make the file what --fix makes it", async () => {
  const cwd = folderWith({ 'app.yaml': OUTDATED });
  const { findings } = await kubeTriageJson(['check', '--offline'], { cwd });
  const id = expect.stringMatching(/^[\da-f]{16}$/);
  expect(findings).toMatchObject([
    { id, fixes: [{ id, files: ['app.yaml'] }] },
    { id, fixes: [{ id }] },
  ]);
  const edits = findings.flatMap(({ fixes }) => fixes[0].edits);
  expect(new Set(edits.map(({ file }) => file))).toEqual(new Set(['app.yaml']));

  expect(await kubeTriageJson(['check', '--offline', '--fix'], { cwd })).toMatchObject({ findings: [] });
  expect(applied(OUTDATED, edits)).toBe(readFileSync(join(cwd, 'app.yaml'), 'utf8'));
});

const pod = (spec) =>
  `apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n    - name: a\n      image: a\n${spec}`;

test.each([
  ['a number to quote', 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {pin: 48151623}', false],
  [
    "a Secret's misplaced data",
    'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  stringData: {pin: a48151623}',
    true,
  ],
  ['a misplaced variable', pod('  env:\n    - {name: PIN, value: a48151623}'), true],
  ['a misplaced field with no free text', pod('  imagePullPolicy: Always'), false],
])('the fix for %s shows no secret', async (_, input, withheld) => {
  const { findings, stdout } = await kubeTriageJson(['check', '--offline', '-'], { input });
  const [{ edits, editsWithheld = false }] = findings[0].fixes;
  expect([editsWithheld, edits === undefined]).toEqual([withheld, withheld]);
  expect(stdout).not.toContain('48151623');
});

test('a file outside the current folder keeps its ids, whichever files of the same name are checked with it', async () => {
  const text = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndta: {}\n';
  const cwd = `${folderWith({ 'a/x.yaml': text, 'b/x.yaml': text, 'here/.keep': '' })}/here`;
  const ids = async (...paths) =>
    (await kubeTriageJson(['check', ...paths, '--offline'], { cwd })).findings.map(({ id }) => id);
  const [first, second] = await ids('../a', '../b');
  expect(first).not.toBe(second);
  expect(await ids('../b')).toEqual([second]);
});

test('a path that no file can have does not stop the check', async () => {
  const cwd = folderWith({
    'kustomization.yaml': 'patches: [{path: "x\\0y"}]\nresources: ["\\ud800", a.yaml]\n',
    'a.yaml': '',
  });
  const { stderr, status } = await kubeTriageJson(['check', '--offline'], { cwd });
  expect(stderr).not.toContain('bug');
  expect(status).not.toBe(2);
});
