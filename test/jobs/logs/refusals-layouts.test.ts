import { describe, expect, test } from 'vitest';
import {
  added,
  blocked,
  chart,
  CONTROLLER_RULES,
  kustomizeTree,
  POD,
  project,
  refused,
  role,
  rule,
  yamlOf,
} from '../../support/refusals';
import { dedent } from '../../support/screen';

const RULES = dedent(`
  - apiGroups: [acme.io]
    resources: [backups, backups/status]
    verbs: [get, list, watch, update]
  - apiGroups: [""]
    resources: [pods]
    verbs: [create]`);
const FINALIZERS = '- apiGroups: [acme.io]\n  resources: [backups/finalizers]\n  verbs: [update]\n';
const indented = (text) => text.replace(/^(?=.)/gm, '  ');
const as = (serviceAccount) => ({ pod: { ...POD, serviceAccount } });

/** What --fix puts into each file. A second run must add nothing. */
async function additions(files, source, log = blocked('Backup'), grants = []) {
  const { texts, fix } = project(files);
  const { changed } = await fix(log, { source, grants });
  expect((await fix(log, { source, grants })).changed).toEqual([]);
  return Object.fromEntries(changed.map((path) => [path, added(files[path], texts[path])]));
}

describe('a Helm chart', () => {
  const ROLE = 'chart/templates/role.yaml';

  test.each(['prod-backup', 'backup', 'backup-eu', 'overridden'])('is found for the account %s', async (name) => {
    expect(await additions(chart(`rules:\n${RULES}`), as(name))).toEqual({ [ROLE]: FINALIZERS });
  });

  test('is found for a saved log', async () => {
    expect(await additions(chart(`rules:\n${RULES}`), {})).toEqual({ [ROLE]: FINALIZERS });
  });

  test('is told from another by its names', async () => {
    const files = { ...chart(`rules:\n${RULES}`, { folder: 'a', name: 'archive' }), ...chart(`rules:\n${RULES}`) };
    expect(Object.keys(await additions(files, as('prod-archive')))).toEqual(['a/templates/role.yaml']);
  });

  test("is not taken for a stranger's", async () => {
    const [{ fixes }] = await project(chart(`rules:\n${RULES}`)).explain(
      refused('get services', { account: 'ops:mail' }),
      as('mail'),
    );
    expect(fixes).toMatchObject([{ newDocument: expect.any(String) }]);
  });

  test('gets the rule outside its conditionals, though one of them has it', async () => {
    const files = chart(`rules:\n${RULES}{{- if .Values.openshift }}\n${FINALIZERS}{{- end }}\n`);
    const { texts, fix } = project(files);
    await fix(blocked('Backup'));
    expect(texts[ROLE].replace(/\{\{- if .Values.openshift[^}]*\}\}[^{]*/, '')).toContain(FINALIZERS);
    expect((await fix(blocked('Backup'))).changed).toEqual([]);
  });

  test.each([
    ['{{- end -}}', '{{- end }}'],
    ['{{- end }} {{- /* extras */ -}}', '{{- end }} {{- /* extras */}}'],
  ])('gets the rule on a line of its own after %s, which eats the line break', async (end, kept) => {
    const rules = `rules:\n${RULES}{{- if .Values.more }}\n- {apiGroups: [a], resources: [b], verbs: [get]}\n`;
    const { texts, fix } = project(chart(`${rules}${end}\n`));
    await fix(blocked('Backup'));
    expect(texts[ROLE]).toContain(`${rules}${kept}\n- `);
  });

  test.each([
    'rules:\n  {{- toYaml .Values.rules | nindent 2 }}\n',
    '{{- with .Values.rules }}\nrules:\n  {{- toYaml . | nindent 2 }}\n{{- end }}\n',
  ])('keeps its rules in values.yaml: %j', async (use) => {
    const files = chart(use, {
      values: `rules:\n${indented(RULES)}other: 1\n`,
    });
    expect(await additions(files, as('backup'))).toEqual({ 'chart/values.yaml': indented(FINALIZERS) });
  });

  test.each([
    ['rules:\n{{- include "rules" . }}\n', RULES],
    ['{{ include "rules" . }}\n', `rules:\n${RULES}`],
  ])('keeps its rules in a named template: %j', async (use, body) => {
    const files = chart(use, { helpers: `{{- define "rules" }}\n${body}{{- end }}\n` });
    expect(await additions(files, as('backup'))).toEqual({ 'chart/templates/_helpers.tpl': FINALIZERS });
  });

  test.each([
    '{{- if .Values.namespaced }}\nkind: Role$1\n{{- else }}\nkind: ClusterRole$1\n{{- end }}',
    '{{- if not .Values.namespaced }}\nkind: ClusterRole$1\n{{- else }}\nkind: Role$1\n{{- end }}',
    'kind: {{ if not .Values.namespaced }}Cluster{{ end }}Role$1',
  ])('computes the kind: %j', async (kind) => {
    const files = chart(`rules:\n${RULES}`);
    for (const path of [ROLE, 'chart/templates/binding.yaml'])
      files[path] = files[path].replace(/^kind: ClusterRole(\w*)/m, kind);
    expect(await additions(files, as('backup'))).toEqual({ [ROLE]: FINALIZERS });
  });

  test('chooses the kind in one way for the role and in another for its binding', async () => {
    const files = chart(`rules:\n${RULES}`);
    const lines = '{{- if .Values.wide }}\nkind: ClusterRole\n{{- else }}\nkind: Role\n{{- end }}';
    files[ROLE] = files[ROLE].replace('kind: ClusterRole', lines);
    const binding = 'chart/templates/binding.yaml';
    files[binding] = files[binding].replaceAll('kind: Cluster', 'kind: {{ if .Values.wide }}Cluster{{ end }}');
    expect(await additions(files, as('backup'))).toEqual({ [ROLE]: FINALIZERS });
  });

  test('has a wrong subject mended with its own expressions', async () => {
    const files = chart(`rules:\n${RULES}`);
    const right = files['chart/templates/binding.yaml'];
    files['chart/templates/binding.yaml'] = right.replace(
      /name: .*\n.*namespace: .*/,
      'name: operator\n    namespace: default',
    );
    const { texts, fix } = project(files);
    await fix(refused('list backups.acme.io'), { grants: ['list:backups'] });
    expect(texts['chart/templates/binding.yaml']).toBe(right);
  });
});

describe('kustomize', () => {
  const source = as('acme-manager-v2');
  const account = 'ops:acme-manager-v2';

  test.each([[source], [{}]])('is seen through, to the base', async (from) => {
    const [{ fixes }] = await project(kustomizeTree()).explain(blocked('Backup'), from);
    expect(fixes).toMatchObject([
      {
        safe: true,
        title: expect.stringContaining(
          'ClusterRole acme-manager-role-v2, for ServiceAccount ops/acme-manager-v2 cluster-wide, in config/rbac/role.yaml',
        ),
      },
    ]);
  });

  test.each([
    ['get services', 'shop', 'config/rbac/role.yaml'],
    ['get services', 'ops', 'config/rbac/election.yaml'],
    ['delete leases.coordination.k8s.io', 'ops', 'config/rbac/election.yaml'],
  ])('puts %s in %s into %s', async (request, namespace, path) => {
    const log = refused(request, { namespace, account });
    expect(Object.keys(await additions(kustomizeTree(), source, log, [request.replace(' ', ':')]))).toEqual([path]);
  });

  test("has a wrong subject mended with the base's name for the account", async () => {
    const { texts, fix } = project(kustomizeTree(CONTROLLER_RULES, 'system/manger'));
    await fix(refused('list backups.acme.io', { account }), { source, grants: ['list:backups'] });
    expect(texts).toEqual(kustomizeTree());
  });

  test('may include itself', async () => {
    const files = { ...kustomizeTree(), 'loop/kustomization.yaml': 'resources: [., ../loop]\n' };
    expect(Object.keys(await additions(files, source))).toEqual(['config/rbac/role.yaml']);
  });
});

describe('kubebuilder markers', () => {
  const GO = 'internal/backup_controller.go';
  const MARKER = '// +kubebuilder:rbac:groups=acme.io,resources=backups/finalizers,verbs=update\n';
  const controller = dedent(`
    package controller

    // +kubebuilder:rbac:groups=acme.io,resources=backups,verbs=get;list;watch
    // +kubebuilder:rbac:groups=acme.io,resources={"backups/status"},verbs={get,update}
    // +kubebuilder:rbac:groups=core,resources=pods,verbs=create

    func Reconcile() {}`);
  const files = {
    ...kustomizeTree(),
    ...chart(`rules:\n${RULES}`),
    'go.mod': 'module acme.io/backup\n',
    [GO]: controller,
    'vendor/acme.io/copy.go': controller,
    'chart/templates/editor.yaml': yamlOf(
      role('editor', [rule('*', 'backups', 'acme.io'), rule('get', 'backups/status', 'acme.io')]),
    ),
  };

  test.each([[as('acme-manager-v2')], [as('prod-backup')], [{}]])(
    "are edited with the generated role and the chart's copy",
    async (source) => {
      const result = await additions(files, source);
      expect(Object.keys(result)).toEqual(['chart/templates/role.yaml', 'config/rbac/role.yaml', GO]);
      expect(result[GO]).toBe(MARKER);
    },
  );

  test("reach a chart's copy that lacks a whole controller's rules", async () => {
    const grown = {
      ...files,
      ...kustomizeTree([...CONTROLLER_RULES, rule('get', 'nodes')]),
      'internal/nodes.go': '// +kubebuilder:rbac:groups="",resources=nodes,verbs=get\n',
    };
    expect(Object.keys(await additions(grown, {}))).toEqual(['chart/templates/role.yaml', 'config/rbac/role.yaml', GO]);
  });

  test('catch up with a role that was edited alone', async () => {
    const edited = kustomizeTree([...CONTROLLER_RULES, rule('update', 'backups/finalizers', 'acme.io')]);
    expect(await additions({ ...edited, [GO]: controller }, as('acme-manager-v2'))).toEqual({ [GO]: MARKER });
  });

  test("keep the file's spelling of the core group, and its line ends", async () => {
    const crlf = { ...files, [GO]: controller.replaceAll('\n', '\r\n').replaceAll('// +', '//+') };
    const log = refused('list services', { informer: true, account: 'ops:prod-backup' });
    const result = await additions(crlf, as('prod-backup'), log, ['list:services']);
    expect(result[GO]).toBe('//+kubebuilder:rbac:groups=core,resources=services,verbs=get;list;watch\r\n');
  });

  test('of another module are left alone', async () => {
    const elsewhere = { ...kustomizeTree(), 'other/go.mod': '', 'other/controller.go': controller };
    expect(Object.keys(await additions(elsewhere, {}))).toEqual(['config/rbac/role.yaml']);
  });
});
