import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../scripts/sandbox/processes';
import { EXAMPLES } from '../../scripts/sandbox/project';
import { ManifestJob } from '../../src/jobs/check/check-job';
import { DryRun } from '../../src/jobs/check/dry-run/dry-run';
import { LogJob } from '../../src/jobs/logs/log-job';
import { OperatorJob } from '../../src/jobs/operators/operator-job';
import { ExpectedError } from '../../src/model/errors';
import { uriOf } from '../../src/sources/files/disk-files';
import { Documents } from '../../src/state/window/documents';
import { Session } from '../../src/state/session';
import { Settings } from '../../src/state/window/settings';
import { Lines } from '../../src/yaml/text';
import { folderWith } from '../support/command';
import { account, binding, deployment, refused, role, yamlOf } from '../support/refusals';

const CONFIG_MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';
const MISSPELT = `${CONFIG_MAP}dta: {}\n`;
const LOG = readFileSync(join(EXAMPLES, 'logs/backup-operator.log'), 'utf8');
const POD_LOG = { context: 'one', namespace: 'ops', pod: 'backup', container: 'manager', previous: false };
const BUG = new TypeError('a bug');

const eventually = (read) => expect.poll(read, { timeout: 20_000 });
const progress = (signal = new AbortController().signal) => ({ signal, report: () => undefined });

afterEach(() => vi.restoreAllMocks());

/** A session on a folder that holds these files, and all that it has told its listener. */
function startSession(files = {}, settings = {}) {
  const root = folderWith(files);
  const uri = (path) => uriOf(join(root, path));
  const documents = new Documents();
  documents.changeRoots([{ uri: uriOf(root) }], []);
  const told = { findings: [], statuses: [], operators: [], logTexts: [], bugs: [] };
  const onBug = (error) => told.bugs.push(error);
  process.on('unhandledRejection', onBug);
  const session = new Session(documents, new Settings(settings, {}), {
    findingsChanged: (uri, findings, version) => told.findings.push({ uri, findings, version }),
    statusChanged: (status) => told.statuses.push(status),
    operatorsChanged: (snapshot) => told.operators.push(snapshot),
    outputChanged: () => undefined,
    logGrew: async ({ text }) => void told.logTexts.push(text),
  });
  onTestFinished(() => {
    session.dispose();
    process.off('unhandledRejection', onBug);
  });

  const findings = (path) => told.findings.findLast((each) => each.uri === uri(path))?.findings;
  return {
    root,
    uri,
    session,
    told,
    findings,
    codes: (path) => eventually(() => findings(path)?.map(({ code }) => code)),
    open(path, languageId, text) {
      const buffer = {
        uri: uri(path),
        languageId,
        version: 1,
        text,
        getText: () => buffer.text,
        offsetAt: (position) => new Lines(buffer.text).offsetAt(position),
        positionAt: (offset) => new Lines(buffer.text).positionAt(offset),
      };
      documents.open(buffer);
    },
    type: (path, text) =>
      documents.edit(uri(path), (buffer) => Object.assign(buffer, { text, version: buffer.version + 1 })),
  };
}

/** Two contexts on a local port where nothing listens. */
async function kubeconfig() {
  const path = join(folderWith({}), 'config');
  const config = {
    'current-context': 'one',
    contexts: ['one', 'two'].map((name) => ({ name, context: { cluster: 'gone' } })),
    clusters: [{ name: 'gone', cluster: { server: `http://127.0.0.1:${await freePort()}` } }],
  };
  writeFileSync(path, JSON.stringify(config));
  return path;
}

/** Makes every finding of a log come back from the cluster with the fixes that `fixes` then gives. */
const confirmWith = (fixes) =>
  vi
    .spyOn(LogJob.prototype, 'confirm')
    .mockImplementation(async (findings) => findings.map((finding) => ({ ...finding, fixes: fixes() })));

test("an open manifest's findings follow its text and the settings, and go when it closes", async () => {
  const { session, open, type, codes, uri } = startSession();
  open('a.yaml', 'yaml', MISSPELT);
  await codes('a.yaml').toEqual(['unknown-field']);
  type('a.yaml', CONFIG_MAP);
  await codes('a.yaml').toEqual([]);
  session.configure(new Settings({ severity: { 'unknown-field': 'off' } }, {}));
  type('a.yaml', `${MISSPELT}immutable: 3\n`);
  await codes('a.yaml').toEqual(['wrong-type']);
  session.documents.close(uri('a.yaml'));
  await codes('a.yaml').toEqual([]);
});

test('a burst of keystrokes is checked once, with no timer', async () => {
  const { open, type, codes, told } = startSession();
  open('a.yaml', 'yaml', MISSPELT);
  await codes('a.yaml').toEqual(['unknown-field']);
  vi.useFakeTimers({ toFake: ['setTimeout', 'setInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  for (let count = 0; count < 20; count++) type('a.yaml', `${CONFIG_MAP}# ${count}\n`);
  while (told.findings.at(-1).version === 1) await new Promise(setImmediate);
  expect(told.findings.find(({ version }) => version > 1)).toMatchObject({ version: 21, findings: [] });
});

test('a check of the workspace keeps its findings current, and can be cancelled', async () => {
  const { session, root, uri, codes } = startSession({ 'a.yaml': MISSPELT, 'b.yaml': CONFIG_MAP });
  const cancel = new AbortController();
  const cancelled = session.workspaceCheck.checkAll(progress(cancel.signal));
  cancel.abort();
  expect(await cancelled).toMatchObject({ results: [], skipped: 0, stopped: 'cancelled' });

  expect((await session.workspaceCheck.checkAll(progress())).results.toSorted()).toEqual([0, 1]);
  await codes('a.yaml').toEqual(['unknown-field']);
  rmSync(join(root, 'a.yaml'));
  session.documents.changedOnDisk(uri('a.yaml'));
  await codes('a.yaml').toEqual([]);
});

test('after a check of the workspace, files that are new, renamed or changed get their findings too', async () => {
  const files = { 'old/a.yaml': MISSPELT, 'b.yaml': CONFIG_MAP, '.gitignore': 'ignored.yaml' };
  const { session, root, uri, codes, findings } = startSession(files);
  await session.workspaceCheck.checkAll(progress());
  renameSync(join(root, 'old'), join(root, 'new'));
  const written = ['b.yaml', 'c.yaml', 'ignored.yaml'];
  for (const name of written) writeFileSync(join(root, name), MISSPELT);
  for (const name of ['old', 'new', ...written]) session.documents.changedOnDisk(uri(name));
  for (const name of ['new/a.yaml', 'b.yaml', 'c.yaml']) await codes(name).toEqual(['unknown-field']);
  await codes('old/a.yaml').toEqual([]);
  expect(findings('ignored.yaml')).toBeUndefined();
});

test('after a check of the workspace, going offline checks it again', async () => {
  const { session, codes } = startSession({ 'a.yaml': MISSPELT });
  await session.workspaceCheck.checkAll(progress());
  session.configure(new Settings({ offline: true }, {}));
  await codes('a.yaml').toEqual(['unknown-field']);
});

test("with the old context's log in front, the status and the diagnosis are of the new one", async () => {
  const settings = { kubeconfig: await kubeconfig(), offline: true };
  const { session, told } = startSession({}, settings);
  session.show({ activeDocument: 'log:/a', operatorsVisible: false, podLogs: new Map([['log:/a', POD_LOG]]) });
  session.configure(new Settings({ ...settings, context: 'two' }, {}));
  expect([told.statuses.at(-1).context, (await session.diagnose()).context]).toEqual(['two', 'two']);
});

test('the status names the context of the active document', async () => {
  const { session, open, uri, told } = startSession({}, { kubeconfig: await kubeconfig(), contexts: { prod: 'two' } });
  open('prod/a.yaml', 'yaml', CONFIG_MAP);
  expect(told.statuses.at(-1).context).toBe('one');
  session.show({ activeDocument: uri('prod/a.yaml'), operatorsVisible: false, podLogs: new Map() });
  expect(told.statuses.at(-1).context).toBe('two');
});

test("a finding and its fix are found by id after the finding's line has moved", async () => {
  const { session, open, type, codes, findings, uri } = startSession();
  open('a.yaml', 'yaml', MISSPELT);
  await codes('a.yaml').toEqual(['unknown-field']);
  const [{ id, fixes }] = findings('a.yaml');
  const address = { id, document: uri('a.yaml') };
  type('a.yaml', `# moved\n${MISSPELT}`);
  expect(session.finding(address).range.start.line).toBe(4);
  expect((await session.resolveFix(address, fixes[0].id)).fix.changes).toMatchObject([
    { uri: uri('a.yaml'), version: 2, edits: [{ newText: 'data', range: { start: { line: 4 } } }] },
  ]);
  type('a.yaml', CONFIG_MAP);
  expect(await session.resolveFix(address, fixes[0].id)).toEqual({});
});

test('two fixes with one title are told apart, and a fix still applies after its title has changed', async () => {
  let title = 'Add the rule';
  confirmWith(() => ['first', 'second'].map((id) => ({ id, title, edits: {}, newDocument: id, safe: false })));
  const { session, open, findings, uri } = startSession();
  open('a.log', 'log', LOG);
  await eventually(() => findings('a.log')?.[0].fixes?.map((fix) => fix.title)).toEqual([title, title]);
  const address = { id: findings('a.log')[0].id, document: uri('a.log') };

  title = 'Add the rule to the renamed role';
  for (const id of ['first', 'second']) {
    expect((await session.resolveFix(address, id)).fix).toMatchObject({
      title,
      changes: [{ edits: [{ newText: id }] }],
    });
  }
  expect((await session.resolveFix(address, title)).fix).toBeUndefined();
});

test('a bug in the check of one manifest surfaces, and does not pass for a clean file', async () => {
  const { checkNow, check } = ManifestJob.prototype;
  const failing = (method) =>
    function (source, ...rest) {
      if (source.uri.endsWith('bad.yaml')) throw BUG;
      return method.call(this, source, ...rest);
    };
  vi.spyOn(ManifestJob.prototype, 'checkNow').mockImplementation(failing(checkNow));
  vi.spyOn(ManifestJob.prototype, 'check').mockImplementation(failing(check));
  const { session, open, codes, findings, told } = startSession({ 'bad.yaml': MISSPELT, 'good.yaml': MISSPELT });
  expect(await session.workspaceCheck.checkAll(progress())).toMatchObject({ results: [1], skipped: 1 });
  await eventually(() => told.bugs.splice(0)).toEqual([BUG]);

  open('bad.yaml', 'yaml', MISSPELT);
  open('other.yaml', 'yaml', MISSPELT);
  await codes('other.yaml').toEqual(['unknown-field']);
  expect(told.bugs).toContain(BUG);
  expect(findings('bad.yaml')).toBeUndefined();
});

test('a dry run that gets no answer is passed over, but a bug in it surfaces', async () => {
  vi.spyOn(DryRun.prototype, 'of').mockRejectedValueOnce(new ExpectedError('down')).mockRejectedValue(BUG);
  const { session, open, uri, told } = startSession({}, { serverDryRun: true });
  open('a.yaml', 'yaml', CONFIG_MAP);
  session.documents.save(uri('a.yaml'));
  session.documents.save(uri('a.yaml'));
  await eventually(() => told.bugs).toEqual([BUG]);
});

test('the refusals of one wrong binding are one finding in an open log, with the lines of all', async () => {
  const files = { 'all.yaml': yamlOf(account(), deployment(), role('backup'), binding('backup', 'system/backup')) };
  const { open, findings, codes } = startSession(files);
  open('a.log', 'log', refused('list backups.acme.io') + refused('create pods'));
  await codes('a.log').toEqual(['rbac-forbidden']);
  expect(findings('a.log')[0].history.ranges.map(({ start }) => start.line)).toEqual([0, 1]);
});

test('a large log is scanned while a manifest is checked, and its findings are found once it is', async () => {
  const { session, told, uri, open, codes, findings } = startSession({}, { offline: true });
  open('a.yaml', 'yaml', MISSPELT);
  await codes('a.yaml').toEqual(['unknown-field']);
  open('a.log', 'log', `${'level=info msg="Nothing to do"\n'.repeat(200_000)}${LOG}`);
  open('b.yaml', 'yaml', MISSPELT);
  const range = await session.logs.locate(session.documents.get(uri('a.log'))!, undefined);
  expect(range?.start.line).toBeGreaterThanOrEqual(200_000);
  expect(findings('a.log')[0].range).toEqual(range);
  const order = told.findings.map((each) => each.uri);
  expect(order.slice(0, order.indexOf(uri('a.log')))).toContain(uri('b.yaml'));
});

test("a bug in confirming a log's findings surfaces, and leaves them shown", async () => {
  vi.spyOn(LogJob.prototype, 'confirm').mockRejectedValue(BUG);
  const { open, codes, told } = startSession();
  open('a.log', 'log', LOG);
  await eventually(() => told.bugs).toContain(BUG);
  await codes('a.log').toContain('rbac-forbidden');
});

test.each([
  { error: BUG, failure: 'bug', remark: /A bug in Kube Triage/, bugs: [BUG, BUG] },
  { error: new ExpectedError('refused'), failure: new ExpectedError('refused'), remark: /refused/, bugs: [] },
])('the operators and a followed log say what ended them: $error', async ({ error, failure, remark, bugs }) => {
  vi.spyOn(OperatorJob.prototype, 'watch').mockRejectedValue(error);
  vi.spyOn(OperatorJob.prototype, 'follow').mockImplementation(async function* () {
    yield 'a line\n';
    throw error;
  });
  const { session, told } = startSession({}, { kubeconfig: await kubeconfig() });
  session.show({ operatorsVisible: true, podLogs: new Map([['log:/a', POD_LOG]]) });
  await eventually(() => told.logTexts).toEqual(['a line\n', expect.stringMatching(remark)]);
  await eventually(() => told.operators.at(-1).failure).toEqual(failure);
  await eventually(() => told.bugs).toEqual(bugs);
});
