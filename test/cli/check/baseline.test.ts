import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configMap, folder, MISSPELT, pod } from './manifests';

function oldRepository() {
  const shop = folder({ '.git/HEAD': '', 'apps/a.yaml': MISSPELT, 'apps/b.yaml': MISSPELT, 'jobs/c.yaml': MISSPELT });
  const write = (path, text) => writeFileSync(join(shop.cwd, path), text);
  return { ...shop, write, read: (path) => readFileSync(join(shop.cwd, path), 'utf8') };
}

test('only new findings fail, though lines move and the command is run elsewhere', async () => {
  const shop = oldRepository();
  const { findings } = await shop.check();
  expect(await shop.check('--write-baseline', 'old.json')).toMatchObject({ status: 0, baseline: { accepted: 3 } });
  expect(JSON.parse(shop.read('old.json')).findings.map(({ id }) => id)).toEqual(findings.map(({ id }) => id));

  shop.write('apps/a.yaml', `${configMap('first')}---\n# moved\n${MISSPELT}`);
  expect(await shop.checkIn('apps', '--baseline', '../old.json')).toMatchObject({
    status: 0,
    baseline: { accepted: 2, stale: 0 },
  });
  shop.write('apps/b.yaml', `${MISSPELT}imutable: true\n---\n${MISSPELT.replace('name: a', 'name: b')}`);
  shop.write('apps/copy.yaml', MISSPELT);
  const { status, findings: fresh } = await shop.check('--baseline', 'old.json');
  expect([status, ...fresh.map(({ file, line }) => `${file}:${line}`)]).toEqual([
    1,
    ...['apps/b.yaml:5', 'apps/b.yaml:10', 'apps/copy.yaml:4'],
  ]);
});

test('counts the entries that no longer match, and a part of the files rewrites only its own', async () => {
  const shop = oldRepository();
  await shop.run('--write-baseline', 'old.json');
  shop.write('apps/a.yaml', configMap());
  rmSync(join(shop.cwd, 'apps/b.yaml'));
  const { status, stdout } = await shop.run('--baseline', 'old.json');
  expect([status, stdout]).toEqual([0, expect.stringContaining('accepts 1 finding. 2 entries no longer match')]);
  await shop.run('apps', '--write-baseline', 'old.json');
  expect(JSON.parse(shop.read('old.json')).findings).toMatchObject([{ file: 'jobs/c.yaml', object: 'ConfigMap/a' }]);
});

test('a run that is incomplete leaves the baseline as it was', async () => {
  const shop = oldRepository();
  shop.write('old.json', 'before');
  expect((await shop.run('apps', 'absent', '--write-baseline', 'old.json')).status).toBe(2);
  expect(shop.read('old.json')).toBe('before');
});

test('a warning that was accepted is new once it is an error', async () => {
  const shop = folder({ 'a.yaml': pod('workloadRef: {name: a}') });
  await shop.run('--write-baseline', 'old.json');
  expect((await shop.check('--baseline', 'old.json')).shown).toEqual([]);
  expect(await shop.check('--baseline', 'old.json', '--kubernetes-version', '1.33')).toMatchObject({
    shown: ['a.yaml error unknown-field'],
    baseline: { accepted: 0, stale: 0 },
  });
});

test('a submodule has ids of its own', async () => {
  const files = {
    '.git/HEAD': '',
    'a.yaml': MISSPELT,
    'sub/.git': 'gitdir: ../.git/modules/sub',
    'sub/a.yaml': MISSPELT,
  };
  expect(new Set((await folder(files).check()).findings.map(({ id }) => id)).size).toBe(2);
});

test.each([
  ['a.yaml', MISSPELT, 'it holds something other than a baseline'],
  ['b.json', '{"kubeTriage": "baseline", "formatVersion": 2}', 'a newer Kube Triage wrote it'],
])('--write-baseline leaves %s alone', async (name, text, message) => {
  const shop = oldRepository();
  shop.write(name, text);
  expect(await shop.run('--write-baseline', name)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
  expect(shop.read(name)).toBe(text);
});

const baseline = (rest) => `{\n"kubeTriage": "baseline",\n${rest}\n}\n`;
const SNAPSHOT = readFileSync('test/cli/check/stored/clusters/prod.snapshot.json', 'utf8');

test.each([
  ['--baseline', undefined, 'x.json: no such file'],
  ['--baseline', baseline('"formatVersion": 2'), 'x.json:3: a newer Kube Triage wrote this baseline, in format 2'],
  ['--baseline', baseline('"formatVersion": 1,\n"findings": [\n{"id": 1}]'), 'x.json:5: this baseline is damaged'],
  ['--baseline', baseline('<<<<<<< HEAD'), 'x.json:3: this baseline is damaged: it has a merge conflict'],
  ['--baseline', SNAPSHOT, 'x.json:1: this is not a baseline'],
  ['--snapshot', '', 'x.json:1: this snapshot is damaged: it ends early'],
  ['--snapshot', '['.repeat(100_000), 'x.json:1: this snapshot is damaged'],
  ['--snapshot', SNAPSHOT.split('\n').slice(0, 20).join('\n'), 'x.json:20: this snapshot is damaged: it ends early'],
  [
    '--snapshot',
    SNAPSHOT.replace('self.size', 'self.sise'),
    'x.json:4: this snapshot is damaged: its content does not',
  ],
  ['--snapshot', SNAPSHOT.replace('"formatVersion": 1', '"formatVersion": 7'), 'x.json:3: a newer Kube Triage'],
])('%s refuses bad file %#, by its name and line', async (flag, text, message) => {
  const { status, stderr } = await folder({ 'a.yaml': MISSPELT, ...(text !== undefined && { 'x.json': text }) }).run(
    flag,
    'x.json',
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining(`kube-triage: ${message}`)]);
});

test('a snapshot outlasts a formatter, CRLF and UTF-16', async () => {
  const text = `\uFEFF${JSON.stringify(JSON.parse(SNAPSHOT), undefined, 4).replaceAll('\n', '\r\n')}`;
  const shop = folder({ 'a.yaml': MISSPELT, 'x.json': Buffer.from(text, 'utf16le') });
  expect((await shop.check('--snapshot', 'x.json')).shown).toEqual(['a.yaml error unknown-field']);
});
