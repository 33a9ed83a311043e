import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, kubeTriage, kubeTriageJson } from '../../support/command';

test('--fix refuses a named pipe, and does not wait on it', async () => {
  const cwd = folderWith({});
  execFileSync('mkfifo', [join(cwd, 'pipe.yaml')]);
  const { status, stderr } = await kubeTriage(['check', 'pipe.yaml', '--offline', '--fix'], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining('cannot be used with the pipe pipe.yaml')]);
});

test('a number where base64 belongs is explained, and not quoted into other bytes', async () => {
  const text = 'apiVersion: v1\nkind: Secret\nmetadata: {name: door}\ndata:\n  pin: 1234\nstringData:\n  code: 5678\n';
  const cwd = folderWith({ 'door.yaml': text });
  const { findings } = await kubeTriageJson(['check', '.', '--offline', '--fix'], { cwd });
  expect(findings).toMatchObject([{ line: 5, message: expect.stringContaining('move it to stringData'), fixes: [] }]);
  expect(readFileSync(join(cwd, 'door.yaml'), 'utf8')).toBe(text.replace('5678', '"5678"'));
});

test('a wrong value has a fix for each allowed one, and the text report names only the likely one', async () => {
  const cwd = folderWith({
    'web.yaml': `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      restartPolicy: Sometimes
      containers:
        - {name: web, image: web, imagePullPolicy: Nevr}
`,
  });
  const { findings } = await kubeTriageJson(['check', '.', '--offline'], { cwd });
  expect(findings.map(({ fixes }) => fixes.map(({ title, safe }) => [title, safe]))).toEqual([
    [['Change to Always', false]],
    ['Never', 'Always', 'IfNotPresent'].map((value) => [`Change to ${value}`, false]),
  ]);
  expect((await kubeTriage(['check', '.', '--offline'], { cwd })).stdout.match(/Change to \w+/g)).toEqual([
    'Change to Never',
  ]);
});
