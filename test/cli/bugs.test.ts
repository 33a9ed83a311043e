import { join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { folderWith, kubeTriage, kubeTriageJson } from '../support/command';

const HEADING = `kube-triage: This is a bug in Kube Triage ${version}. Please report it`;
const OUTDATED = 'apiVersion: extensions/v1beta1\nkind: Deployment\nmetadata: {name: a}';
const GOOD = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}';

/** Options for a command in which `code` has run first. It may use `bug`, and `breakCall` to make a function throw it. */
function planted(code, files = {}) {
  const cwd = folderWith({
    ...files,
    'plant.cjs': `
      const bug = new TypeError('planted \\x1b[2J password=hunter2\\nkube-triage: forged');
      function breakCall(module, name, argument) {
        const real = require(module)[name];
        require(module)[name] = (...args) => {
          if (argument.test(String(args[0]))) throw bug;
          return real(...args);
        };
      }
      ${code}`,
  });
  return { cwd, env: { NODE_OPTIONS: `--require ${JSON.stringify(join(cwd, 'plant.cjs'))}` }, input: '' };
}

function expectOneBug({ status, stdout, stderr }) {
  expect(status).toBe(2);
  expect(stderr.split(HEADING)).toHaveLength(2);
  expect(stderr).toMatch(/^ {2}TypeError: planted .*\n.*\n +at /m);
  expect(stderr).not.toMatch(/^kube-triage: forged/m);
  expect(stdout + stderr).not.toContain('hunter2');
  expect(stdout + stderr).not.toContain('\x1b');
}

test.each(['check', 'logs', 'operators', 'doctor'])('%s reports an exception as a bug', async (command) => {
  const options = planted(`breakCall('node:fs', 'readFileSync', /kubeconfig$/)`, { kubeconfig: '' });
  expectOneBug(await kubeTriage([command, '--kubeconfig', 'kubeconfig'], options));
});

test('a bug in some files does not stop the others, and is listed for each', async () => {
  const files = { 'bad-1.yaml': GOOD, 'bad-2.yaml': GOOD, 'old.yaml': OUTDATED };
  const options = planted(`breakCall('node:fs', 'readFileSync', /bad-/)`, files);
  const result = await kubeTriageJson(['check'], options);
  expectOneBug(result);
  expect(result.failures).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^bad-1.yaml: This is a bug/),
      expect.stringMatching(/^bad-2.yaml: This is a bug/),
    ]),
  );
  expect(result.findings).toMatchObject([{ file: 'old.yaml' }]);
  expect((await kubeTriage(['check', '--format', 'sarif'], options)).stdout).toContain('bad-1.yaml: This is a bug');
});

test('a bug in one log does not stop the others', async () => {
  const files = { 'bad.log': '', 'good.log': 'panic: runtime error: index out of range\n' };
  const result = await kubeTriageJson(
    ['logs', 'bad.log', 'good.log'],
    planted(`breakCall('node:fs/promises', 'open', /bad/)`, files),
  );
  expectOneBug(result);
  expect(result).toMatchObject({ findings: [{ file: 'good.log' }], failures: [expect.stringMatching(/^bad.log: /)] });
});

test('after an unhandled rejection the report is finished, and the status is still 2', async () => {
  const result = await kubeTriageJson(['check'], planted('Promise.reject(bug)', { 'a.yaml': GOOD }));
  expectOneBug(result);
  expect(result.findings).toEqual([]);
});

test('an uncaught exception is a bug', async () => {
  expectOneBug(await kubeTriage(['check'], planted('process.nextTick(() => { throw bug; })', { 'a.yaml': GOOD })));
});

test.each([
  ['check', '-', '--fix'],
  ['check', 'absent.yaml'],
  ['check', '--workspace', 'absent'],
  ['check', '--context', 'absent'],
  ['logs', '.'],
  ['logs', '--grant', 'list:pods'],
  ['operators'],
])("the user's own mistake is not called a bug: %s %s %s", async (...args) => {
  const { status, stderr } = await kubeTriage(args, { cwd: folderWith({}), input: '' });
  expect(status).toBe(2);
  expect(stderr).not.toContain('bug');
});
