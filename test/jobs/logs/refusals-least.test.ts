// A grant is no wider than the refusal, and no narrower than the client needs.
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import {
  account,
  added,
  binding,
  blocked,
  BLOCKED,
  chart,
  CONTROLLER_RULES,
  deployment,
  project,
  refused,
  role,
  rule,
  yamlOf,
} from '../../support/refusals';
import { dedent } from '../../support/screen';

const operator = (rules = CONTROLLER_RULES) =>
  yamlOf(account(), deployment(), binding('backup'), role('backup', rules));
const inShop = (...rules) => yamlOf(role('shop/backup', rules), binding('shop/backup'));
const rulesIn = (text) => parseAllDocuments(text).flatMap((document) => document.toJS().rules ?? []);
const titlesOf = ({ fixes }) => fixes.map(({ title }) => title);
const named = (names, ...parts: Parameters<typeof rule>) => ({ ...rule(...parts), resourceNames: names.split(' ') });
const SHOP = { namespace: 'shop' };
const SAVED = {};

describe('a refusal in one namespace', () => {
  const log = refused('get secrets', SHOP);

  test('is granted in the Role there, and the ClusterRole is offered second', async () => {
    const { explain, fix } = project({ 'rbac.yaml': operator(), 'shop.yaml': inShop(rule('get', 'configmaps')) });
    expect(titlesOf((await explain(log))[0])).toEqual([
      expect.stringContaining('to Role backup, for ServiceAccount ops/backup, in shop.yaml'),
      expect.stringContaining('to ClusterRole backup, for ServiceAccount ops/backup cluster-wide'),
    ]);
    expect((await fix(log, { grants: ['get:secrets'] })).changed).toEqual(['shop.yaml']);
    expect(await explain(log)).toMatchObject([{ facts: { cause: 'not-applied' }, fixes: [] }]);
  });

  test('is offered a new Role too, where there is only a ClusterRole', async () => {
    const [finding] = await project({ 'rbac.yaml': operator() }).explain(log);
    expect(titlesOf(finding)).toEqual([
      expect.stringContaining('cluster-wide'),
      expect.stringContaining('new Role and RoleBinding in namespace shop'),
    ]);
  });

  test('needs no rule in the Role if the ClusterRole has it', async () => {
    const { explain } = project({
      'rbac.yaml': operator([rule('get', 'secrets')]),
      'shop.yaml': inShop(rule('get', 'pods')),
    });
    expect(await explain(log)).toMatchObject([{ facts: { cause: 'not-applied' }, fixes: [] }]);
  });
});

describe('a resource that is listed by name', () => {
  async function rulesAfter(rules, log, grant) {
    const { texts, fix } = project({ 'shop.yaml': inShop(...rules) });
    await fix(log, { grants: [grant] });
    expect((await fix(log, { grants: [grant] })).changed).toEqual([]);
    return rulesIn(texts['shop.yaml']);
  }
  const reading = (...names) => names.map((name) => refused('get secrets', { ...SHOP, name })).join('');

  test('gains each refused name', async () => {
    const rules = await rulesAfter([named('db', 'get', 'secrets')], reading('mail', '123', 'mail'), 'get:secrets');
    expect(rules).toEqual([named('db 123 mail', 'get', 'secrets')]);
  });

  test("gets a rule of its own where the list's rule has other verbs", async () => {
    const had = named('db', 'get delete', 'secrets');
    expect(await rulesAfter([had], reading('mail'), 'get:secrets')).toEqual([had, named('mail', 'get', 'secrets')]);
  });

  test('is granted whole for a request that names nothing', async () => {
    const rules = await rulesAfter([named('db', 'get', 'secrets')], refused('list secrets', SHOP), 'list:secrets');
    expect(rules.at(-1)).toEqual(rule('list', 'secrets'));
  });

  const LEASES = ['leases', 'coordination.k8s.io'] as const;
  const electing = (verb, name = undefined) =>
    refused(`${verb} leases.coordination.k8s.io`, { ...SHOP, name }).replace('sync.go', 'leaderelection.go');

  test.each([
    [[], electing('get', 'lock'), [rule('create get update', ...LEASES)]],
    [[rule('get', ...LEASES)], electing('create'), [rule('create update', ...LEASES)]],
    [[named('lock', 'get update', ...LEASES)], electing('create'), [rule('create', ...LEASES)]],
    [
      [rule('create', ...LEASES), named('old', 'get', ...LEASES)],
      electing('get', 'lock'),
      [named('lock', 'get update', ...LEASES)],
    ],
    [[], refused('get leases.coordination.k8s.io', SHOP), [rule('get', ...LEASES)]],
  ])('and leader election, which gets its verbs together: %#', async (had, log, gained) => {
    const verb = /cannot (\w+)/.exec(log)[1];
    expect(await rulesAfter(had, log, `${verb}:leases`)).toEqual([...had, ...gained]);
  });
});

test('an informer that may list still lacks watch', async () => {
  const log = refused('list services', { informer: true });
  const { explain, fix } = project({ 'rbac.yaml': operator([rule('list', 'services')]) });
  expect((await explain(log))[0].message).toContain('may not watch services at cluster scope');
  expect((await fix(log, { grants: ['list:services'] })).titles).toEqual([
    expect.stringMatching(/^Add watch on services/),
  ]);
});

describe('what two objects share through YAML', () => {
  const head = (kind, name) =>
    `- apiVersion: rbac.authorization.k8s.io/v1\n  kind: ${kind}\n  metadata: {name: ${name}}\n`;
  const list = (...items) => `apiVersion: v1\nkind: List\nitems:\n${items.join('')}`;
  const RULES = '[{apiGroups: [""], resources: [pods], verbs: [get]}]\n';
  const anchored = (name) => `${head('ClusterRole', name)}  rules: &rules ${RULES}`;
  const aliased = (name) => `${head('ClusterRole', name)}  rules: *rules\n`;
  const base = (name) => `${head('ClusterRole', name).replace('- ', '- &base\n  ')}  rules: ${RULES}`;
  const merging = (name) => `- <<: *base\n  metadata: {name: ${name}}\n`;
  const fixed = (roles) =>
    project({ 'roles.yaml': roles, 'binding.yaml': yamlOf(binding('backup')) }).fix(refused('list services'), {
      grants: ['list:services'],
    });

  test.each([
    list(anchored('backup'), aliased('guest')),
    list(anchored('guest'), aliased('backup')),
    list(base('backup'), merging('guest')),
    list(base('guest'), merging('backup')),
  ])('takes no rule, so a new role is offered: %#', async (roles) => {
    expect(await fixed(roles)).toMatchObject({ changed: [], heldBack: [expect.stringContaining('new ClusterRole')] });
  });

  test.each([list(anchored('backup')), list(base('backup'), `${merging('guest')}  rules: []\n`)])(
    'is not a list that only one of them ends up with: %#',
    async (roles) => {
      expect((await fixed(roles)).changed).toEqual(['roles.yaml']);
    },
  );

  test('takes no new subject', async () => {
    const bound = (name, subjects) =>
      `${head('ClusterRoleBinding', name)}  roleRef: {kind: ClusterRole, name: ${name}}\n  subjects: ${subjects}\n`;
    const { fix } = project({
      'rest.yaml': yamlOf(account(), deployment(), role('backup')),
      'bindings.yaml': list(
        bound('backup', '&all [{kind: ServiceAccount, name: backup, namespace: old}]'),
        bound('admin', '*all'),
      ),
    });
    expect((await fix(refused('list backups.acme.io'), { grants: ['list:backups'] })).changed).toEqual([]);
  });
});

test('a role that is aggregated to view takes no rule, which every viewer would get', async () => {
  const metadata = { name: 'backup', labels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } };
  const { fix } = project({ 'all.yaml': yamlOf({ ...role('backup'), metadata }, binding('backup')) });
  expect((await fix(refused('get secrets'), { grants: ['get:secrets'] })).changed).toEqual([]);
});

describe('a new marker', () => {
  const marker = (rest) => `// +kubebuilder:rbac:groups="",${rest}\n`;
  async function markedWith(code, objects, log = refused('get secrets', SHOP)) {
    const files = { 'go.mod': '', 'main.go': `package main\n\n${code}`, 'role.yaml': yamlOf(...objects) };
    const { texts, fix } = project(files);
    await fix(log, { grants: ['get:secrets'] });
    expect((await fix(log, { grants: ['get:secrets'] })).changed).toEqual([]);
    return {
      go: texts['main.go'],
      marker: added(files['main.go'], texts['main.go']),
      yaml: added(files['role.yaml'], texts['role.yaml']),
    };
  }
  const bound = (name, rules = [rule('get', 'pods')]) => [role(name, rules), binding(name)];
  const SECRETS = '  - apiGroups:\n      - ""\n    resources:\n      - secrets\n    verbs:\n      - get\n';

  test('is for the refused namespace alone', async () => {
    const code = ['shop', 'mail'].map((one) => marker(`namespace=${one},resources=pods,verbs=get`)).join('');
    expect(await markedWith(code, [...bound('shop/manager'), ...bound('mail/manager')])).toMatchObject({
      marker: marker('resources=secrets,verbs=get,namespace=shop'),
      yaml: SECRETS,
    });
  });

  test("keeps the roleName of the account's role", async () => {
    const code = ['roleName=reader,', 'roleName=other,', ''].map((one) =>
      marker(`namespace=shop,${one}resources=pods,verbs=get`),
    );
    const others = ['shop/other', 'shop/manager'].map((name) => role(name, [rule('get', 'pods')]));
    expect(await markedWith(code.join(''), [...bound('shop/reader'), ...others])).toMatchObject({
      marker: marker('resources=secrets,verbs=get,namespace=shop,roleName=reader'),
      yaml: SECRETS,
    });
  });

  test('lists the name where the others do', async () => {
    const code = marker('resources=secrets,resourceNames=db,verbs=get');
    const log = refused('get secrets', { ...SHOP, name: 'a:b' });
    const result = await markedWith(code, bound('manager', [named('db', 'get', 'secrets')]), log);
    expect(result.marker).toBe(marker('resources=secrets,resourceNames="a:b",verbs=get'));
  });

  const PODS = marker('resources=pods,verbs=get');
  const NEW = marker('resources=secrets,verbs=get');
  test.each([
    [`${PODS}\n// Run runs.\n${NEW}func Run() {}\n`, `${PODS}${NEW}\n// Run runs.\n${NEW}func Run() {}\n`],
    [`// Run runs.\n${PODS}func Run() {}\n`, `${NEW}\n// Run runs.\n${PODS}func Run() {}\n`],
    [`func Run() {\n\n\t${PODS}}\n`, `${NEW}\nfunc Run() {\n\n\t${PODS}}\n`],
  ])('stands apart from any declaration: %#', async (before, after) => {
    expect((await markedWith(before, bound('manager'))).go).toBe(`package main\n\n${after}`);
  });
});

describe('an owner whose status the role may not update', () => {
  const about = (object) => blocked().replace('pods \\"a-1\\"', object.replaceAll('"', '\\"'));
  const fixesFor = async (rules, log) => (await project({ 'rbac.yaml': operator(rules) }).explain(log, SAVED))[0];
  const COMPLETE = [
    ...CONTROLLER_RULES,
    rule('update', 'backups/finalizers', 'acme.io'),
    rule('get', 'deployments', 'apps'),
  ];

  test('is the custom resource that it watches', async () => {
    const rules = [
      rule('list watch', 'backups', 'acme.io'),
      rule('get', 'settings', 'acme.io'),
      rule('create', 'pods'),
    ];
    expect((await fixesFor(rules, BLOCKED)).fixes).toMatchObject([
      { safe: false, title: expect.stringContaining('backups/finalizers') },
    ]);
  });

  test.each([
    ['services', '', 'deployments/finalizers'],
    ['servicemonitors', 'monitoring.coreos.com', 'services/finalizers'],
  ])("is not the custom resource, for the operator's own metrics %s", async (resource, group, finalizers) => {
    const log = about(`${[resource, group].filter(Boolean).join('.')} "backup-metrics"`);
    const rules = [...COMPLETE, rule('get', 'services'), rule('create', resource, group)];
    expect(titlesOf(await fixesFor(rules, log))).toEqual([expect.stringContaining(finalizers)]);
  });

  test('is only suspected where the likeliest owner has its rule', async () => {
    expect(await fixesFor(COMPLETE, BLOCKED)).toMatchObject({
      fixes: [],
      evidence: expect.arrayContaining([expect.stringContaining('try update on deployments/finalizers')]),
    });
  });
});

describe('a chart that is not rendered', () => {
  const files = chart(yamlOf({ rules: CONTROLLER_RULES }));
  const local = (namespace) => ({
    'chart/templates/local.yaml': yamlOf(role('NS/NAME', [rule('get', 'secrets')]), binding('NS/NAME', 'HOME/ACCOUNT'))
      .replaceAll('NS', namespace)
      .replaceAll('NAME', '{{ tpl .Values.roleName . }}-local')
      .replaceAll('HOME', '{{ .Release.Namespace }}')
      .replaceAll('ACCOUNT', '{{ include "backup.account" . }}'),
  });
  const computed = { ...files, ...local('{{ tpl .Values.watched . }}') };

  test.each([refused('get services'), refused('get secrets'), refused('get secrets', SHOP), blocked('Backup')])(
    'shows no expression: %#',
    async (log) => {
      const [{ message, explanation, related, evidence, fixes }] = await project(computed).explain(log);
      expect(JSON.stringify([message, explanation, related, evidence, titlesOf({ fixes })])).not.toMatch(
        /\{\{|\.Release|\.Values/,
      );
    },
  );

  test('names no namespace for a Role whose namespace is computed', async () => {
    const { explain, fix } = project(computed);
    expect((await explain(refused('get secrets')))[0].message).toContain('holds only in its own namespace');
    expect((await explain(refused('get secrets', SHOP)))[0].message).toContain('a template computes the namespace');
    expect((await fix(refused('get services', SHOP), { grants: ['get:services'] })).changed).toEqual([
      'chart/templates/role.yaml',
    ]);
  });
});

describe('one wrong subject', () => {
  const log = ['list backups.acme.io', 'create pods', 'create pods', 'get nodes']
    .map((request) => refused(request))
    .join('');
  const files = { 'all.yaml': yamlOf(account(), deployment(), role('backup'), binding('backup', 'system/backup')) };

  test('is one finding, beside what the role would not allow anyway', async () => {
    expect(await project(files).explain(log)).toMatchObject([
      {
        facts: { cause: 'wrong-subject' },
        message: expect.stringContaining('2 different requests'),
        history: { count: 3 },
        fixes: [{}],
      },
      { facts: { cause: 'missing-rule', resource: 'nodes' } },
    ]);
  });

  test('is corrected by a --grant for any of its refusals', async () => {
    expect(await project(files).fix(log, { grants: ['create:pods'] })).toMatchObject({
      changed: ['all.yaml'],
      titles: [expect.stringMatching(/^Bind/)],
    });
  });
});

describe('a 403 with only a URL', () => {
  const terse = (path) =>
    dedent(`
    2026-01-02 03:04:05,006 ERROR root sync failed
    Traceback (most recent call last):
      File "main.py", line 3, in <module>
    requests.exceptions.HTTPError: 403 Client Error: Forbidden for url: https://10.43.0.1${path}`);

  test("is granted to the pod's account, or to the workspace's only one", async () => {
    for (const source of [undefined, SAVED]) {
      const { titles } = await project({ 'rbac.yaml': operator() }).fix(terse('/api/v1/services'), {
        source,
        grants: ['list:services'],
      });
      expect(titles).toEqual([expect.stringContaining('Add list on services to ClusterRole backup')]);
    }
  });

  test('leaves the choice among several accounts to the user', async () => {
    const other = yamlOf(deployment('ops/mail'), role('mail'), binding('mail', 'ops/mail'));
    const { fix } = project({ 'rbac.yaml': operator(), 'mail.yaml': other });
    expect((await fix(terse('/api/v1/services'), { source: SAVED, grants: ['list:services'] })).changed).toEqual([]);
  });

  test('is not called mended because a GET would be allowed', async () => {
    const [{ message }] = await project({ 'rbac.yaml': operator() }).explain(
      terse('/apis/acme.io/v1/namespaces/shop/backups/a'),
    );
    expect(message).toContain('the request was a write');
  });
});
