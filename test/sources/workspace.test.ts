import { describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { foldersAbove, relativeName, resolveIn } from '../../src/sources/files/uris';
import { Workspace } from '../../src/sources/workspace';
import { memoryFiles, ROOT } from '../support/memory-files';
import { definitionOf, repository } from '../support/repository';

const role = (name) => `apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: ${name}}\n`;

describe('objects', () => {
  const filesWithRoles = async (workspace) =>
    (await workspace.objects(['Role'])).map(({ origin }) => origin.locate([]).file);

  test('are found in documents, Lists, JSON and templates', async () => {
    const { workspace } = repository({
      'a.yaml': `kind: Pod\n---\n${role('a')}`,
      'b.json': JSON.stringify({ kind: 'List', items: [{ apiVersion: 'v1', kind: 'Role' }] }),
      'binding.yaml': 'kind: RoleBinding\nroleRef: {kind: Role}',
      'shop/Chart.yaml': 'name: shop',
      'shop/templates/c.yaml': 'apiVersion: "{{ .Values.rbac }}"\nkind: Role',
    });
    const objects = await workspace.objects(['Role']);
    expect(objects.map(({ origin, apiVersion }) => ({ ...origin.locate([]), apiVersion }))).toMatchObject([
      { uri: `${ROOT}/a.yaml`, range: { start: { line: 2 } }, apiVersion: 'rbac.authorization.k8s.io/v1' },
      { uri: `${ROOT}/b.json` },
      { uri: `${ROOT}/shop/templates/c.yaml`, apiVersion: '' },
    ]);
  });

  test('follow edits, creations, deletions and moved folders', async () => {
    const texts = { 'a.yaml': role('a'), 'b.yaml': 'kind: Pod', 'old/c.yaml': role('c') };
    const workspace = new Workspace(memoryFiles(texts));
    expect(await filesWithRoles(workspace)).toEqual(['a.yaml', 'old/c.yaml']);

    Object.assign(texts, { 'b.yaml': role('b'), 'd.yaml': role('d'), 'new/c.yaml': role('c') });
    delete texts['a.yaml'];
    delete texts['old/c.yaml'];
    for (const path of ['a.yaml', 'b.yaml', 'd.yaml', 'old', 'new']) workspace.changed(`${ROOT}/${path}`);
    expect(await filesWithRoles(workspace)).toEqual(['b.yaml', 'd.yaml', 'new/c.yaml']);
  });

  test('an edit reads only the edited file, and a file that git ignores stays out', async () => {
    const files = memoryFiles({ 'a.yaml': role('a'), 'b.yaml': role('b'), 'ignored.yaml': role('c') });
    const list = vi.fn(async () => [`${ROOT}/a.yaml`, `${ROOT}/b.yaml`]);
    const read = vi.fn(files.read);
    const workspace = new Workspace({ ...files, list, read });
    await filesWithRoles(workspace);
    workspace.changed(`${ROOT}/ignored.yaml`);
    expect(await filesWithRoles(workspace)).toEqual(['a.yaml', 'b.yaml']);

    vi.clearAllMocks();
    for (const path of ['a.yaml', 'ignored.yaml']) workspace.changed(`${ROOT}/${path}`);
    await filesWithRoles(workspace);
    expect(list).not.toHaveBeenCalled();
    expect(read).not.toHaveBeenCalledWith(`${ROOT}/b.yaml`);
  });
});

describe('a CRD in the workspace', () => {
  const WIDGET = 'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {size: big, colour: red}';
  const BOTH = ['error wrong-type 4: big', 'error unknown-field 4: colour'];

  test('validates its resources, says so, and follows its edits', async () => {
    const repo = repository({ 'crds/widget.yaml': stringify(definitionOf('Widget', { v1: {} })), 'a.yaml': WIDGET });
    expect(await repo.squiggles('a.yaml')).toEqual(BOTH);
    expect((await repo.findings('a.yaml'))[0].message).toContain('the CRD in crds/widget.yaml');

    repo.write('crds/widget.yaml', stringify(definitionOf('Widget', { v1: { spec: { size: { type: 'string' } } } })));
    expect(await repo.squiggles('a.yaml')).toEqual([BOTH[1]]);
    repo.write('crds/widget.yaml', undefined);
    expect(await repo.squiggles('a.yaml')).toEqual([]);
  });

  test('of two copies, the fuller one decides', async () => {
    const spec = { size: { type: 'integer' }, colour: { type: 'string' } };
    const repo = repository({
      '1.yaml': stringify(definitionOf('Widget', { v1: {} })),
      '2.yaml': stringify(definitionOf('Widget', { v1: { spec } })),
      'a.yaml': WIDGET,
    });
    expect(await repo.squiggles('a.yaml')).toEqual([BOTH[0]]);
  });

  test.each([
    ['', [BOTH[0]]],
    ['preserveUnknownFields: false', BOTH],
  ])('v1beta1 keeps unknown fields unless told not to: %j', async (line, expected) => {
    const definition = `
      apiVersion: apiextensions.k8s.io/v1beta1
      kind: CustomResourceDefinition
      spec:
        ${line}
        group: example.com
        version: v1
        names: {kind: Widget, plural: widgets}
        validation:
          openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}`;
    expect(await repository({ 'crd.yaml': definition, 'a.yaml': WIDGET }).squiggles('a.yaml')).toEqual(expected);
  });

  test('in a chart, it allows the fields that an expression may add', async () => {
    const repo = repository({
      'a.yaml': WIDGET,
      'shop/Chart.yaml': 'name: shop',
      'shop/templates/crd.yaml': `
        {{- if .Values.crds }}
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        spec:
          group: example.com
          names: {kind: Widget, plural: widgets}
          versions:
            - name: v1
              schema:
                openAPIV3Schema:
                  type: object
                  properties:
                    spec:
                      type: object
                      properties:
                        size: {type: integer}
                        {{- include "more" . | nindent 16 }}
        {{- end }}`,
    });
    expect(await repo.squiggles('a.yaml')).toEqual([BOTH[0]]);
  });
});

test.each([
  ['file:///repo', 'file:///repo/my%20app/a.yaml'],
  ['file:///c%3A/repo', 'file:///c%3A/repo/my%20app/a.yaml'],
  ['file://host/share', 'file://host/share/my%20app/a.yaml'],
])('paths below %s keep the spelling of their URIs', (root, uri) => {
  expect(foldersAbove(uri).slice(0, 2)).toEqual([`${root}/my%20app`, root]);
  expect(resolveIn(`${root}/other`, '../my app/a.yaml')).toBe(uri);
  expect(resolveIn(`${root}/other`, '../my app/')).toBe(`${root}/my%20app`);
  expect(relativeName(uri, [root])).toBe('my app/a.yaml');
});

test("a test's assertion gets nothing, and its input is checked", async () => {
  const text = 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nstatus: {readyReplicas: 1}';
  const repo = repository({ 'e2e/01-assert.yaml': text, 'e2e/01-install.yaml': text });
  expect(await repo.squiggles('e2e/01-assert.yaml')).toEqual([]);
  expect(await repo.squiggles('e2e/01-install.yaml')).not.toEqual([]);
});
