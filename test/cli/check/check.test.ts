import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { version } from '../../../package.json';
import { CLI } from '../../../scripts/sandbox/project';
import { folderWith, kubeTriage, kubeTriageJson } from '../../support/command';

const GOOD = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n';
const MISSPELT = `${GOOD}dta: {}\n`;
const OUTDATED =
  '# naïve 日本語 🚀\napiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata:\n  name: web\nspec:\n  minAvailable: 1\n  selector:\n    matchLabels: {app: web}\n';

describe('check, with no kubeconfig', () => {
  test('shows the source line with carets, and says what it checked against', async () => {
    const { status, stdout, stderr } = await kubeTriage(['check'], {
      cwd: folderWith({ 'a.yaml': MISSPELT, 'b.yml': GOOD }),
    });
    expect(stdout).toMatch(/^a\.yaml:5:1: error: .*dta.* \[unknown-field\]\n {2}5 \| dta: \{\}\n {4}\| \^\^\^\n/);
    expect(stdout).toMatch(/1 error in 2 files/);
    expect(stderr).toMatch(/no kubeconfig.*bundled catalog/);
    expect(status).toBe(1);
  });

  test("loads the pattern engine for a workspace CRD's pattern", async () => {
    const openAPIV3Schema = { type: 'object', properties: { colour: { type: 'string', pattern: '^[[:lower:]]+$' } } };
    const metadata = { name: 'lamps.example.com' };
    const spec = {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Lamp', plural: 'lamps' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    };
    const definition = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata, spec };
    const lamp = (colour) => JSON.stringify({ apiVersion: 'example.com/v1', kind: 'Lamp', metadata, colour });
    const cwd = folderWith({ 'crd.json': JSON.stringify(definition), 'a.json': lamp('red'), 'b.json': lamp('RED') });
    const { findings } = await kubeTriageJson(['check'], { cwd });
    expect(findings).toMatchObject([{ file: 'b.json', code: 'invalid-value' }]);
  });

  test('puts the carets under the right letters after wide ones', async () => {
    const input = '{apiVersion: v1, kind: ConfigMap, data: {a: 日本語}, dta: 1, metadata: {name: a}}';
    const [, source, carets] = (await kubeTriage(['check', '-'], { input })).stdout.split('\n');
    expect(carets.indexOf('^')).toBe(source.indexOf('dta') + 3);
  });

  test('reads standard input, and reports JSON', async () => {
    const { findings } = await kubeTriageJson(['check', '-'], { input: MISSPELT });
    expect(findings).toMatchObject([
      {
        code: 'unknown-field',
        severity: 'error',
        file: '-',
        line: 5,
        column: 1,
        object: { kind: 'ConfigMap', name: 'settings' },
      },
    ]);
  });

  test('leaves out what git ignores, unless it is named', async () => {
    const cwd = folderWith({ '.gitignore': 'out/\n', 'out/a.yaml': MISSPELT, 'b.yaml': GOOD });
    expect((await kubeTriage(['check', '.'], { cwd })).status).toBe(0);
    expect((await kubeTriage(['check', 'out/a.yaml'], { cwd })).status).toBe(1);
  });

  test('says so when a folder holds nothing to check', async () => {
    expect(await kubeTriage(['check', folderWith({})])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('no .yaml'),
    });
  });

  test('goes on past a missing and an oversized file, and exits 2', async () => {
    const cwd = folderWith({ 'a.yaml': MISSPELT, 'huge.yaml': '' });
    truncateSync(join(cwd, 'huge.yaml'), 65 * 2 ** 20);
    const { status, stderr, findings } = await kubeTriageJson(['check', 'missing.yaml', '.'], { cwd });
    expect(stderr).toContain('missing.yaml: no such file or directory');
    expect(stderr).toContain('huge.yaml: it is over the limit of 64 MiB');
    expect(findings).toHaveLength(1);
    expect(status).toBe(2);
  });

  test("never quotes a Secret's line", async () => {
    const input = 'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  word: open sesame!\n';
    const { status, stdout } = await kubeTriage(['check', '-'], { input });
    expect(status).toBe(1);
    expect(stdout).not.toContain('sesame');
  });

  test('lets no escape from a file reach the terminal, and colours only when asked', async () => {
    const input = `${GOOD}"\\e[2J\\x9b": 1 # \x1b]0;title\x07\n`;
    for (const format of ['text', 'json', 'sarif']) {
      const { stdout, status } = await kubeTriage(['check', '-', '--format', format], { input });
      expect(status).toBe(1);
      expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    }
    const colours = async (env) =>
      (await kubeTriage(['check', '-'], { input: MISSPELT, env })).stdout.includes('\x1b[31m');
    expect(await colours({ CI: 'true' })).toBe(false);
    expect(await colours({ FORCE_COLOR: '1', NO_COLOR: '' })).toBe(true);
    expect(await colours({ FORCE_COLOR: '1', NO_COLOR: '1' })).toBe(false);
  });

  test('is quiet about a closed pipe', async () => {
    const child = spawn(process.execPath, [CLI, 'check', '-', '--offline']);
    child.stdout.destroy();
    child.stdin.end(Array(500).fill(MISSPELT).join('---\n'));
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    expect(stderr).not.toMatch(/EPIPE/);
    expect(status).toBe(1);
  });
});

describe('check --fix', () => {
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  test.each([
    ['UTF-8', (text) => Buffer.from(text)],
    ['a byte-order mark and CRLF', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['UTF-16 LE', utf16],
    ['UTF-16 BE', (text) => utf16(text).swap16()],
  ])('keeps %s, and the mode', async (_name, encode) => {
    const cwd = folderWith({ 'a.yaml': encode(OUTDATED) });
    const file = join(cwd, 'a.yaml');
    chmodSync(file, 0o640);
    expect(await kubeTriageJson(['check', '--fix'], { cwd })).toMatchObject({
      status: 0,
      findings: [],
      fixed: ['a.yaml'],
    });
    expect(readFileSync(file)).toEqual(encode(OUTDATED.replace('v1beta1', 'v1')));
    expect(statSync(file).mode & 0o777).toBe(0o640);
  });

  test('writes through a link', async () => {
    const cwd = folderWith({ 'real.txt': OUTDATED });
    symlinkSync('real.txt', join(cwd, 'link.yaml'));
    await kubeTriage(['check', 'link.yaml', '--fix'], { cwd });
    expect(lstatSync(join(cwd, 'link.yaml')).isSymbolicLink()).toBe(true);
    expect(readFileSync(join(cwd, 'real.txt'), 'utf8')).toContain('policy/v1\n');
  });

  test('leaves a file alone whose bytes it could not write back', async () => {
    const latin1 = Buffer.from(OUTDATED.replace(/^#.*/, '# café'), 'latin1');
    const cwd = folderWith({ 'a.yaml': latin1 });
    const { status, stderr } = await kubeTriage(['check', '--fix'], { cwd });
    expect(stderr).toContain('a.yaml: not fixed: it is neither UTF-8 nor UTF-16');
    expect(readFileSync(join(cwd, 'a.yaml'))).toEqual(latin1);
    expect(status).toBe(2);
  });

  test('never guesses a spelling', async () => {
    const cwd = folderWith({ 'a.yaml': MISSPELT });
    expect(await kubeTriageJson(['check', '--fix'], { cwd })).toMatchObject({ status: 1, fixed: [] });
  });
});

describe('arguments', () => {
  test.each([
    [[], 'Usage:'],
    [['lint'], "unknown command 'lint'"],
    [['check', '--format', 'xml'], 'text, json, sarif'],
    [['check', '-', '--fix'], 'standard input'],
    [['check', '--offline', '--server-dry-run'], 'cannot be used with'],
    [['check', '--server-dry-run'], 'no-kubeconfig'],
    [['check', '--kubeconfig', 'absent'], 'absent'],
    [['logs', '-', '--grant', 'pods', '--fix'], 'VERB:RESOURCE'],
    [['logs', '-', '--grant', 'list:pods'], 'needs --fix'],
    [['logs', '-', '--workspace', 'absent'], 'not a folder'],
    [['operators'], 'no-kubeconfig'],
  ])('%j exits 2 with the cause', async (args, cause) => {
    expect(await kubeTriage(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  });

  test('--help has examples, and --version the version', async () => {
    expect(await kubeTriage(['check', '--help'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/--context[^]*Examples:/),
    });
    expect(await kubeTriage(['--version'])).toMatchObject({ status: 0, stdout: `${version}\n` });
  });
});
