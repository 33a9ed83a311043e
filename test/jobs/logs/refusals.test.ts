import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { scanLog } from '../../../src/diagnostics/logs/scan';
import {
  account,
  added,
  binding,
  BLOCKED,
  blocked,
  CONTROLLER_RULES,
  deployment,
  POD,
  project,
  refused,
  role,
  rule,
  yamlOf,
} from '../../support/refusals';
import { dedent } from '../../support/screen';

const operator = (rules = CONTROLLER_RULES, name = 'backup') =>
  yamlOf(account(`ops/${name}`), deployment(`ops/${name}`), binding(name, `ops/${name}`), role(name, rules));
const objectsIn = (text) => parseAllDocuments(text).map((document) => document.toJS());
const rulesIn = (text) => objectsIn(text).flatMap(({ rules = [] }) => rules);
const titlesOf = ({ fixes }) => fixes.map(({ title }) => title);
const SAVED = {};

describe('the finalizers rule', () => {
  test('goes on the owner, once', async () => {
    const { texts, explain, fix } = project({ 'rbac.yaml': operator() });
    const [finding] = await explain(blocked('Backup'));
    expect(finding).toMatchObject({ state: 'unverified', facts: { cause: 'missing-rule' }, fixes: [{ safe: true }] });
    expect(titlesOf(finding)).toEqual([
      'Add finalizers rule, update on backups/finalizers (acme.io), to ClusterRole backup, for ServiceAccount ops/backup cluster-wide, in rbac.yaml',
    ]);

    await fix(blocked('Backup'));
    expect(rulesIn(texts['rbac.yaml'])).toEqual([...CONTROLLER_RULES, rule('update', 'backups/finalizers', 'acme.io')]);
    expect(await fix(blocked('Backup'))).toMatchObject({ changed: [], heldBack: [] });
    expect(await explain(blocked('Backup'))).toMatchObject([{ facts: { cause: 'not-applied' }, fixes: [] }]);
  });

  test('is not safe for an owner that the role does not control', async () => {
    const { fix } = project({ 'rbac.yaml': operator() });
    const { changed, heldBack } = await fix(blocked('Deployment', 'apps'));
    expect(changed).toEqual([]);
    expect(heldBack).toEqual([expect.stringContaining('--grant update:deployments/finalizers')]);
  });

  test('is a delete rule for "can\'t delete"', async () => {
    const log =
      'E0102 03:04:05.000006       1 a.go:1] deployments.apps "a" is forbidden: cannot set an ownerRef on a resource you can\'t delete: , <nil>\n';
    const { texts, fix } = project({ 'rbac.yaml': operator() });
    expect((await fix(log)).changed).toEqual([]);
    await fix(log, { grants: ['delete:deployments.apps'] });
    expect(rulesIn(texts['rbac.yaml']).at(-1)).toEqual(rule('delete', 'deployments', 'apps'));
  });
});

describe('the owner', () => {
  const twoKinds = operator([...CONTROLLER_RULES, rule('patch', 'restores/status', 'acme.io')]);
  const warning = (kind, message = `Error creating: ${BLOCKED}`) => ({
    message,
    involved: { apiVersion: 'acme.io/v1', kind, namespace: 'shop' },
  });

  test('comes from a Warning event with the same message, on a kind of this operator', async () => {
    const warnings = [warning('Backup', 'Back-off'), warning('Stranger'), warning('Restore')];
    const [finding] = await project({ 'rbac.yaml': twoKinds }).explain(blocked(), { pod: POD, warnings });
    expect(finding).toMatchObject({ facts: { ownerKind: 'Restore' }, message: expect.stringContaining('Restore') });
    expect(finding.fixes).toMatchObject([{ safe: true, title: expect.stringContaining('restores/finalizers') }]);
  });

  test('stays in the facts, so that the finding gives the same fix when it is explained again', async () => {
    const { explain, refusals } = project({});
    const first = await explain(blocked(), { pod: POD, warnings: [warning('Restore')] });
    expect(titlesOf(first[0])).toEqual([expect.stringMatching(/restores.*in namespace shop/)]);
    expect((await refusals.explain(first, { pod: POD })).map(titlesOf)).toEqual(first.map(titlesOf));
  });

  test('is else the kind whose status the account may update', async () => {
    const [finding] = await project({ 'rbac.yaml': operator() }).explain(blocked());
    expect(finding.fixes).toMatchObject([{ safe: true, title: expect.stringContaining('backups/finalizers') }]);
  });

  test('is for the user to pick among several, by a fix or by --grant', async () => {
    const { explain, fix } = project({ 'rbac.yaml': twoKinds });
    expect((await explain(blocked()))[0].fixes).toMatchObject([{ safe: false }, { safe: false }]);
    expect((await fix(blocked())).changed).toEqual([]);
    expect((await fix(blocked())).heldBack[0]).toContain('name the owner, as in --grant update:backups/finalizers');
    const grants = ['update:restores/finalizers'];
    const { titles } = await fix(blocked(), { grants });
    expect(titles).toEqual([expect.stringContaining('rule, update on restores/finalizers (acme.io), to')]);
    expect((await fix(blocked(), { grants })).changed).toEqual([]);
  });

  test('is no built-in kind whose status the scaffolding left in the role, before or after the fix', async () => {
    const { fix } = project({ 'rbac.yaml': operator([...CONTROLLER_RULES, rule('update', 'services/status')]) });
    expect((await fix(blocked())).titles).toEqual([expect.stringContaining('backups/finalizers')]);
    expect((await fix(blocked())).changed).toEqual([]);
  });

  test("has the plural that the workspace's CRD gives it", async () => {
    const spec = { group: 'acme.io', names: { kind: 'Mouse', plural: 'mice' } };
    const crd = yamlOf({ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', spec });
    const { fix } = project({ 'crd.yaml': crd, 'rbac.yaml': operator([rule('*', 'mice', 'acme.io')]) });
    expect((await fix(blocked('Mouse'))).titles).toEqual([expect.stringContaining('mice/finalizers')]);
  });

  test("has else the plural of the role's own rules", async () => {
    const { fix } = project({ 'rbac.yaml': operator([rule('update', 'redis/status', 'acme.io')]) });
    expect((await fix(blocked('Redis'))).titles).toEqual([expect.stringContaining(' redis/finalizers')]);
  });
});

describe('a saved log that names no account', () => {
  test("finds the workload's role that may update the status and create the dependent", async () => {
    const { fix } = project({
      'operator.yaml': operator(),
      'editor.yaml': yamlOf(role('editor')),
      'reporter.yaml': operator(CONTROLLER_RULES.slice(0, 2), 'reporter'),
      'server.yaml': operator([rule('*', 'backups', 'acme.io'), rule('*', 'pods')], 'server'),
    });
    expect((await fix(blocked('Backup'), { source: SAVED })).changed).toEqual(['operator.yaml']);
  });

  test('offers each of several candidates, and --fix lists them, before and after one is picked', async () => {
    const { explain, fix, apply } = project({
      'a.yaml': operator(CONTROLLER_RULES, 'a'),
      'b.yaml': operator(CONTROLLER_RULES, 'b'),
    });
    const [{ fixes }] = await explain(blocked('Backup'), SAVED);
    expect(fixes).toMatchObject([{ safe: false }, { safe: false }]);
    const options = { source: SAVED, grants: ['update:backups/finalizers'] };
    expect(await fix(blocked('Backup'), options)).toMatchObject({
      changed: [],
      heldBack: ['narrow --workspace', 'a.yaml', 'b.yaml'].map((text) => expect.stringContaining(text)),
    });
    expect(apply(fixes[1])).toEqual(['b.yaml']);
    expect((await fix(blocked('Backup'), options)).changed).toEqual([]);
  });
});

describe('any other grant', () => {
  test("needs --grant, and an informer's list brings get and watch", async () => {
    const log = refused('list services', { informer: true });
    const { texts, fix } = project({ 'rbac.yaml': operator() });
    expect(await fix(log)).toMatchObject({ changed: [], heldBack: [expect.stringContaining('--grant list:services')] });
    expect((await fix(log, { grants: ['list:secrets'] })).heldBack).toContain(
      '--grant list:secrets names no refusal that has a fix.',
    );
    await fix(log, { grants: ['list:services'] });
    expect(rulesIn(texts['rbac.yaml']).at(-1)).toEqual(rule('get list watch', 'services'));
  });

  test('makes one edit of several refusals, without a pair that nobody asked for', async () => {
    const log = ['get services', 'get configmaps', 'delete pods'].map((request) => refused(request)).join('');
    const { texts, explain, apply } = project({ 'rbac.yaml': operator() });
    const [{ fixes }] = await explain(log);
    expect(Object.values(fixes[1].edits)).toMatchObject([{ length: 1 }]);
    apply(fixes[1]);
    expect(rulesIn(texts['rbac.yaml']).slice(3)).toEqual([rule('get', 'services configmaps'), rule('delete', 'pods')]);
  });

  test("is written in the file's own style", async () => {
    const before = dedent(`
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: backup }
      rules:
          - apiGroups: ['apps'] # workloads
            resources: ['deployments']
            verbs: ['get']
      # end`).replaceAll('\n', '\r\n');
    const { texts, fix } = project({ 'role.yaml': before, 'binding.yaml': yamlOf(binding('backup')) });
    await fix(refused('get pods/log'), { grants: ['get:pods/log'] });
    expect(added(before, texts['role.yaml'])).toBe(
      "    - apiGroups: ['']\r\n      resources: ['pods/log']\r\n      verbs: ['get']\r\n",
    );
  });

  test('goes into a Role for that namespace before a ClusterRole', async () => {
    const inShop = yamlOf(role('shop/backup', [rule('get', 'secrets')]), binding('shop/backup'));
    const { fix } = project({ 'rbac.yaml': operator(), 'shop.yaml': inShop });
    expect((await fix(refused('get services', { namespace: 'shop' }), { grants: ['get:services'] })).changed).toEqual([
      'shop.yaml',
    ]);
  });

  test('goes into the role of files that were installed into another namespace than they name', async () => {
    const bound = { ...binding('x/backup', 'sample/backup', { kind: 'ClusterRole' }), metadata: { name: 'backup' } };
    const { fix } = project({ 'rbac.yaml': yamlOf(deployment('backup'), role('backup'), bound) });
    const log = refused('get services', { namespace: 'ops' });
    expect((await fix(log, { grants: ['get:services'] })).changed).toEqual(['rbac.yaml']);
  });

  test('may be for a URL', async () => {
    const log =
      'E0102 03:04:05.000006       1 a.go:1] forbidden: User "system:serviceaccount:ops:backup" cannot get path "/metrics"\n';
    const { texts, fix } = project({ 'rbac.yaml': operator() });
    await fix(log, { grants: ['get:/metrics'] });
    expect(rulesIn(texts['rbac.yaml']).at(-1)).toEqual({ nonResourceURLs: ['/metrics'], verbs: ['get'] });
  });

  test('names everyone who holds the role', async () => {
    const shared = { ...binding('team', 'ops/x', { name: 'backup' }), subjects: [{ kind: 'Group', name: 'devs' }] };
    const [finding] = await project({ 'rbac.yaml': operator(), 'team.yaml': yamlOf(shared) }).explain(
      refused('get services'),
    );
    expect(titlesOf(finding)).toEqual([
      'Add get on services to ClusterRole backup, for ServiceAccount ops/backup and Group devs cluster-wide, in rbac.yaml',
    ]);
  });

  test.each([
    ['get secrets', 'secrets'],
    ['patch deployments.apps', 'workloads'],
    ['create pods/exec', 'running containers'],
    ['create serviceaccounts/token', 'tokens'],
    ['update mutatingwebhookconfigurations.admissionregistration.k8s.io', 'webhooks'],
    ['get nodes/proxy', 'nodes'],
    ['create rolebindings.rbac.authorization.k8s.io', 'RBAC'],
    ['escalate clusterroles.rbac.authorization.k8s.io', 'RBAC'],
    ['impersonate users', 'other identities'],
  ])('says that %s leads to more power', async (request, power) => {
    const [finding] = await project({ 'rbac.yaml': operator() }).explain(refused(request));
    expect(titlesOf(finding)).toEqual([expect.stringContaining(`leads to more power, over ${power}`)]);
  });
});

describe('a log that lies', () => {
  test("gets nothing for an account that is not the pod's", async () => {
    const files = { 'rbac.yaml': operator(), 'other.yaml': operator(CONTROLLER_RULES, 'other') };
    const [finding] = await project(files).explain(refused('get secrets', { account: 'ops:other' }));
    expect(finding).toMatchObject({ fixes: [], evidence: [expect.stringContaining("not this pod's ServiceAccount")] });
  });

  test.each([
    { verb: 'own' },
    { incomplete: 'true' },
    { verb: 'get;create' },
    { resource: 'pods,secrets' },
    { resource: 'pods\n- secrets' },
    { group: '{{ .Values }}' },
    { namespace: '../kube-system' },
    { user: 'system:serviceaccount:ops:a\nb' },
    { user: 'alice' },
  ])('gets nothing for %j', async (facts) => {
    const [finding] = scanLog(refused('get services'));
    const { refusals } = project({ 'rbac.yaml': operator() });
    expect(await refusals.explain([{ ...finding, facts: { ...finding.facts, ...facts } }], SAVED)).toMatchObject([
      { fixes: [] },
    ]);
  });

  test('gets no wildcard from a --grant that names none, nor as an owner', async () => {
    const { refusals } = project({ 'rbac.yaml': operator([rule('update', 'backups', '*')]) });
    const planFor = async (log, facts) => {
      const [finding] = scanLog(log);
      const findings = await refusals.explain([{ ...finding, facts: { ...finding.facts, ...facts } }], { pod: POD });
      return refusals.plan(findings, ['list:services']);
    };
    const { titles, heldBack } = await planFor(refused('list services'), { group: '*' });
    expect([titles, heldBack[0]]).toEqual([[], expect.stringMatching(/--grant 'list:services\.\*'.*wildcard/)]);
    expect((await planFor(blocked('Backup'), { ownerGroup: '*' })).titles).toEqual([]);
  });

  test('is followed up to a limit', async () => {
    const log = Array.from({ length: 101 }, (_, index) => refused(`get things${index}`)).join('');
    const findings = await project({ 'rbac.yaml': operator() }).explain(log);
    expect(findings.filter(({ fixes }) => fixes.length === 0)).toMatchObject([
      { evidence: [expect.stringContaining('limit of 100')] },
    ]);
  });
});

describe('a role of its own', () => {
  test('is offered where there is no source, and only once', async () => {
    const log = refused('get services', { namespace: 'shop' });
    const { explain, fix, apply } = project({});
    expect(await fix(log, { grants: ['get:services'] })).toMatchObject({
      changed: [],
      heldBack: [expect.stringContaining('new role')],
    });
    const [{ fixes }] = await explain(log);
    const [newRole, newBinding] = objectsIn(fixes[0].newDocument);
    const name = `shop/${newRole.metadata.name}`;
    expect([newRole, newBinding]).toEqual([role(name, [rule('get', 'services')]), binding(name)]);
    apply(fixes[0]);
    expect(await explain(log)).toMatchObject([{ fixes: [] }]);
  });

  test('never has the name of one that grants something else', async () => {
    const findings = await project({}).explain(refused('get services') + refused('delete services'));
    const names = findings.flatMap(({ fixes }) =>
      fixes.map(({ newDocument }) => objectsIn(newDocument)[0].metadata.name),
    );
    expect(new Set(names).size).toBe(3);
  });

  test.each([[{ pod: POD }], [SAVED]])(
    'is offered for an aggregated role, whose rules would be erased',
    async (source) => {
      const labels = { 'acme.io/part': 'true' };
      const whole = { ...role('backup', []), aggregationRule: { clusterRoleSelectors: [{ matchLabels: labels }] } };
      const part = { ...role('part'), metadata: { name: 'part', labels } };
      const { explain } = project({ 'rbac.yaml': yamlOf(deployment(), binding('backup'), whole, part) });
      const [{ fixes }] = await explain(blocked('Backup'), source);
      expect(fixes).toMatchObject([
        { title: expect.stringMatching(/^Add finalizers rule.* new ClusterRole/), safe: false },
      ]);
      expect(rulesIn(fixes[0].newDocument)).toEqual([rule('update', 'backups/finalizers', 'acme.io')]);
    },
  );
});

describe('the real cause', () => {
  const log = refused('list backups.acme.io');
  const base = [account(), deployment()];

  async function expectMended(objects, cause, mended, { line = log, pod = POD } = {}) {
    const { texts, explain, apply } = project({ 'all.yaml': yamlOf(...objects) });
    const [finding] = await explain(line, { pod });
    expect(finding).toMatchObject({
      facts: { cause },
      fixes: [{ safe: false }],
      related: [{ uri: 'file:///repo/all.yaml' }],
    });
    apply(finding.fixes[0]);
    expect(texts['all.yaml']).toBe(yamlOf(...mended));
    expect(await explain(line, { pod })).toMatchObject([{ facts: { cause: 'not-applied' }, fixes: [] }]);
    return finding;
  }

  test.each(['default/backup', 'ops/bakcup', 'ops/operator', 'ops/default'])('is a binding to %s', async (subject) => {
    const { message, fixes } = await expectMended(
      [...base, role('backup'), binding('backup', subject)],
      'wrong-subject',
      [...base, role('backup'), binding('backup')],
    );
    expect(message).toContain(`ClusterRoleBinding backup names ServiceAccount ${subject}, not ops/backup`);
    expect(fixes[0].title).toMatch(/grants it all of ClusterRole backup.*more power, over workloads/);
  });

  test('leaves a subject in place that another workload runs as', async () => {
    const rest = [...base, deployment('staging/backup'), role('backup')];
    const staging = binding('backup', 'staging/backup');
    await expectMended([...rest, staging], 'wrong-subject', [
      ...rest,
      { ...staging, subjects: [...staging.subjects, ...binding('backup').subjects] },
    ]);
  });

  test('says so when the role to be bound has a wildcard', async () => {
    const files = {
      'all.yaml': yamlOf(...base, role('backup', [rule('*', 'backups', 'acme.io')]), binding('backup', 'a/backup')),
    };
    expect(titlesOf((await project(files).explain(log))[0])).toEqual([
      expect.stringContaining('more power, over all that a wildcard matches'),
    ]);
  });

  test.each([{ name: 'backup-role' }, { kind: 'Role' }])(
    'is a roleRef with %j, which does not exist',
    async (roleRef) => {
      const wrong = binding('ops/backup', 'ops/backup', { kind: 'ClusterRole', ...roleRef });
      const right = binding('ops/backup', 'ops/backup', { kind: 'ClusterRole' });
      const line = refused('list backups.acme.io', { namespace: 'ops' });
      const finding = await expectMended(
        [...base, role('backup'), wrong],
        'role-not-found',
        [...base, role('backup'), right],
        { line },
      );
      expect(finding.explanation.nextStep).toContain('delete the binding');
    },
  );

  test('is a pod that runs as default', async () => {
    const rest = [account(), role('backup'), binding('backup')];
    const mended = deployment('ops/backup', {});
    mended.spec.template.spec.serviceAccountName = 'backup';
    const options = {
      line: refused('list backups.acme.io', { account: 'ops:default' }),
      pod: { ...POD, serviceAccount: 'default' },
    };
    await expectMended([...rest, deployment('ops/backup', {})], 'default-account', [...rest, mended], options);
  });

  test('is a Role where a ClusterRole is needed, and only what was refused goes cluster-wide', async () => {
    const [finding] = await project({ 'all.yaml': yamlOf(...base, role('ops/backup'), binding('ops/backup')) }).explain(
      log,
    );
    expect(finding.facts.cause).toBe('wrong-scope');
    expect(objectsIn(finding.fixes[0].newDocument)).toMatchObject([
      { kind: 'ClusterRole', rules: [rule('list', 'backups', 'acme.io')] },
      { kind: 'ClusterRoleBinding' },
    ]);
  });

  test.each(['REPLACE_NAMESPACE', '${NAMESPACE}', '<namespace>'])('is not the placeholder %s', async (namespace) => {
    const { explain } = project({ 'all.yaml': yamlOf(role('backup'), binding('backup', `${namespace}/backup`)) });
    expect(await explain(log)).toMatchObject([{ facts: { cause: 'not-applied' } }]);
  });

  test("is not a sibling's binding, when the account has a role of its own", async () => {
    const sibling = yamlOf(
      account('ops/backup-reader'),
      role('backup-reader'),
      binding('backup-reader', 'ops/backup-reader'),
    );
    const { explain } = project({ 'rbac.yaml': operator([rule('create', 'pods')]), 'sibling.yaml': sibling });
    expect(await explain(log)).toMatchObject([
      { facts: { cause: 'missing-rule' }, related: [{ message: 'ClusterRole backup' }] },
    ]);
  });
});

test('other findings pass through, in their order', async () => {
  const findings = scanLog(`panic: oh no\n\ngoroutine 1 [running]:\n${refused('get services')}`);
  const result = await project({}).refusals.explain(findings, SAVED);
  expect(result.map(({ code }) => code)).toEqual(findings.map(({ code }) => code));
  expect(result).toContain(findings.find(({ code }) => code === 'panic'));
});
