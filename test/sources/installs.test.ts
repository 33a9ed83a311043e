import { describe, expect, test } from 'vitest';
import { Expression } from '../../src/model/change';
import { findObjects } from '../../src/model/install';
import { applyTextEdits } from '../../src/yaml/text';
import { valueOf } from '../../src/yaml/value';
import { repository } from '../support/repository';

const KINDS = ['Role', 'RoleBinding', 'ServiceAccount'];
const RULE = { apiGroups: [''], resources: ['secrets'], verbs: ['get'] };
const ADD_RULE = { op: 'append', path: ['rules'], values: [RULE] };
const head = (kind, name) => `apiVersion: rbac.authorization.k8s.io/v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n`;
const placeOf = ({ file, range }) => `${file}:${range.start.line + 1}:${range.start.character + 1}`;

describe('an overlay', () => {
  const files = {
    'base/kustomization.yaml': 'resources: [rbac.yaml]',
    'base/rbac.yaml': `${head('Role', 'reader')}---\n${head('RoleBinding', 'reads')}roleRef: {kind: Role, name: reader}`,
    'prod/kustomization.yaml': 'namePrefix: prod-\nnamespace: shop\nresources: [../base]',
    'loose.yaml': head('Role', 'loose'),
  };

  test('is an install beside its base and the plain files', async () => {
    const installs = await repository(files).workspace.installs(KINDS);
    expect(installs.map(({ folder, objects }) => [folder, ...objects.map(({ name }) => name)])).toEqual([
      ['file:///repo/base', 'reader', 'reads'],
      ['file:///repo/prod', 'prod-reader', 'prod-reads'],
      [undefined, 'loose'],
    ]);
  });

  test('has the objects as they are applied, and leads back to the base', async () => {
    const [, prod] = await repository(files).workspace.installs(KINDS);
    const [{ root, origin }] = findObjects(prod, { kinds: ['RoleBinding'], namespace: 'shop', name: 'prod-reads' });
    expect(valueOf(root).roleRef).toEqual({ kind: 'Role', name: 'prod-reader' });
    expect(origin.spellingAt(['roleRef', 'name'])).toBe('reader');
    expect(placeOf(origin.locate(['roleRef', 'name']))).toBe('base/rbac.yaml:10:29');
    expect(findObjects(prod, { namespace: 'default' })).toEqual([]);
  });

  test('follows a change to its kustomization', async () => {
    const repo = repository(files);
    await repo.workspace.installs(KINDS);
    repo.write('prod/kustomization.yaml', 'namePrefix: live-\nresources: [../base]');
    expect((await repo.workspace.installs(KINDS))[1].objects[0].name).toBe('live-reader');
  });
});

describe("a chart's role", () => {
  async function roleWith(rules) {
    const repo = repository({
      'shop/Chart.yaml': 'name: shop',
      'shop/values.yaml': 'suffix: reader\nrbac:\n  rules:\n    - verbs: [list]',
      'shop/templates/_rules.tpl': '# shared\n{{- define "rules" }}\n- verbs: [watch]\n{{- end }}',
      'shop/templates/role.yaml': `${head('Role', '{{ .Chart.Name }}-{{ .Values.suffix }}')}rules:\n${rules}`,
    });
    return (await repo.workspace.installs(KINDS))[0].objects[0];
  }
  const [FROM_VALUES, FROM_DEFINE] = [
    '{{- toYaml .Values.rbac.rules | nindent 2 }}',
    '{{- include "rules" . | nindent 2 }}',
  ];

  test('has its name worked out, and every rule leads to the file that holds it', async () => {
    const { name, root, origin } = await roleWith(`  - verbs: [get]\n${FROM_VALUES}\n${FROM_DEFINE}`);
    expect(name).toBe('shop-reader');
    expect(origin.spellingAt(['metadata', 'name'])).toEqual(new Expression('{{ .Chart.Name }}-{{ .Values.suffix }}'));
    expect(
      valueOf(root).rules.map(({ verbs }, at) => `${verbs} ${placeOf(origin.locate(['rules', at, 'verbs', 0]))}`),
    ).toEqual([
      'get shop/templates/role.yaml:6:13',
      'list shop/values.yaml:4:15',
      'watch shop/templates/_rules.tpl:3:11',
    ]);
  });

  test.each([
    [`  - verbs: [get]\n${FROM_VALUES}`, ['shop/templates/role.yaml']],
    [FROM_VALUES, ['shop/values.yaml']],
    [FROM_DEFINE, ['shop/templates/_rules.tpl']],
    ['{{- .Files.Get "rules.yaml" | nindent 2 }}', undefined],
  ])('with the rules %j takes a new one in %j', async (rules, files) => {
    const { origin } = await roleWith(rules);
    expect(origin.edit([ADD_RULE])?.map(({ file }) => file)).toEqual(files);
  });
});

test('kubebuilder markers are a role that takes the same change, and no other', async () => {
  const go = 'package main\n\n// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list\n';
  const [{ folder, objects }] = await repository({
    'op/go.mod': 'module op',
    'op/main.go': go,
  }).workspace.markers.installs();
  const [{ kind, root, origin }] = objects;
  expect([folder, kind, valueOf(root).rules[0].verbs]).toEqual(['file:///repo/op', 'ClusterRole', ['get', 'list']]);
  expect(applyTextEdits(go, origin.edit([ADD_RULE]))).toBe(
    `${go}// +kubebuilder:rbac:groups="",resources=secrets,verbs=get\n`,
  );
  expect(origin.edit([{ op: 'remove', path: ['rules', 0] }])).toBeUndefined();
});
