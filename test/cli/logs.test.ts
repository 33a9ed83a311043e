import { spawn } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { CLI, EXAMPLES } from '../../scripts/sandbox/project';
import { folderWith, kubeTriage, kubeTriageJson } from '../support/command';

const LOG = readFileSync(join(EXAMPLES, 'logs/backup-operator.log'), 'utf8');

test('reports a cause, then its symptom', async () => {
  const { status, findings } = await kubeTriageJson(['logs', 'a.log'], { cwd: folderWith({ 'a.log': LOG }) });
  expect(findings).toMatchObject([
    {
      code: 'rbac-forbidden',
      file: 'a.log',
      line: 4,
      count: 4,
      state: 'unverified',
      facts: { user: 'system:serviceaccount:ops:backup-operator', verb: 'list', resource: 'configmaps', group: '' },
    },
    { code: 'cache-sync-timeout', file: 'a.log', line: 8, causedBy: 'rbac-forbidden' },
  ]);
  expect(status).toBe(1);
});

test("reads PowerShell's UTF-16 from standard input like plain text", async () => {
  const plain = await kubeTriage(['logs'], { input: LOG });
  expect(plain.stdout).toContain('[rbac-forbidden]');
  const input = Buffer.from(`\uFEFF${LOG.replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(await kubeTriage(['logs'], { input })).toEqual(plain);
});

test('exits 0 on a healthy log, and 2 on a folder', async () => {
  expect((await kubeTriage(['logs', '-'], { input: 'level=info msg="0 errors"\n' })).status).toBe(0);
  expect(await kubeTriage(['logs', '.'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('it is a folder'),
  });
});

test('reports a followed log on Ctrl-C', async () => {
  const child = spawn(process.execPath, [CLI, 'logs', '-'], { cwd: folderWith({}) });
  // More than a pipe holds, so the command is reading by the time that this is written.
  await new Promise((written) => child.stdin.write(LOG + 'level=info msg=ok\n'.repeat(100_000), written));
  child.kill('SIGINT');
  expect(await text(child.stdout)).toContain('[rbac-forbidden]');
});

test('--fix grants what a log asks for only with --grant', async () => {
  const cwd = folderWith({});
  cpSync(EXAMPLES, cwd, { recursive: true });
  const role = () => readFileSync(join(cwd, 'operators/backup-operator.yaml'), 'utf8');
  const fix = (...args) => kubeTriageJson(['logs', 'logs/backup-operator.log', '--offline', '--fix', ...args], { cwd });

  expect(await fix()).toMatchObject({ fixed: [], stderr: expect.stringContaining('--grant list:configmaps') });
  expect(await fix('--grant', 'list:secrets')).toMatchObject({ fixed: [] });
  expect(role()).not.toContain('configmaps');
  expect(await fix('--grant', 'list:configmaps')).toMatchObject({ fixed: ['operators/backup-operator.yaml'] });
  expect(role()).toContain('configmaps');
  expect(await fix('--grant', 'list:configmaps')).toMatchObject({ fixed: [] });
});
