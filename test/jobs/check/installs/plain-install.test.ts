import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { parseYaml } from '../../../../src/yaml/parse/parse';
import { deployment, fileOf, ingress, object, ofInstall, readsSecret, service } from '../../../support/installs';
import { ROOT } from '../../../support/memory-files';
import { repository, squiggles } from '../../../support/repository';

const secret = (name, key = 'word') => fileOf(object('v1 Secret', name, { stringData: { [key]: 'x' } }));
const reader = (name, key?) => fileOf(deployment('web', { container: readsSecret(name, key) }));
const found = async (repo, path) => ofInstall(await repo.squiggles(path));

describe('plain files are one install', () => {
  test('so a name is looked for in the others, as they change', async () => {
    const repo = repository({ 'web.yaml': reader('logn'), 'secrets/login.yaml': secret('login') });
    expect(await found(repo, 'web.yaml')).toEqual(['reference-missing: logn']);
    repo.write('more.yaml', secret('logn'));
    expect(await found(repo, 'web.yaml')).toEqual([]);
    repo.write('more.yaml', undefined);
    expect(await found(repo, 'web.yaml')).toEqual(['reference-missing: logn']);
  });

  test("in which a folder's own object counts before another environment's", async () => {
    const repo = repository({
      'dev/login.yaml': secret('login', 'token'),
      'dev/web.yaml': reader('login', 'token'),
      'prod/login.yaml': secret('login'),
      'prod/web.yaml': reader('login', 'token'),
    });
    expect(await found(repo, 'dev/web.yaml')).toEqual([]);
    expect(await found(repo, 'prod/web.yaml')).toEqual(['reference-missing: token']);
  });

  test('whose Namespace says what its pods are held to', async () => {
    const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
    const web = fileOf(deployment('web', { namespace: 'shop', pod: { hostPID: true } }));
    const repo = repository({ 'namespace.yaml': fileOf(object('v1 Namespace', 'shop', { labels })), 'web.yaml': web });
    expect(await found(repo, 'web.yaml')).toEqual(['pod-security: true']);
    expect((await repo.findings('web.yaml'))[0].message).toContain('namespace.yaml');
    repo.write('other.yaml', fileOf(object('v1 Namespace', 'shop')));
    expect(await found(repo, 'web.yaml')).toEqual([]);
  });

  test('of which a base and a patch are no part, since the build decides', async () => {
    const both = `${secret('login')}---\n${reader('logn')}`;
    const repo = repository({
      'k/kustomization.yaml': 'resources: [a.yaml]',
      'k/a.yaml': both,
      'patch.yaml': `# kube-triage: partial\n${reader('logn')}`,
    });
    expect([await found(repo, 'k/a.yaml'), await found(repo, 'patch.yaml')]).toEqual([[], []]);
  });

  test('in which a document with a syntax error still provides its name', async () => {
    const broken = `${secret('logins')}  bad: [\n`;
    const repo = repository({ 'a.yaml': `${secret('login')}---\n${broken}---\n${reader('logins', 'token')}` });
    expect(await found(repo, 'a.yaml')).toEqual([]);
  });
});

test('while the user types, a finding follows its line and the other documents of the file', async () => {
  const text = `${secret('login')}---\n${reader('logn')}`;
  const repo = repository({ 'a.yaml': text });
  let last;
  const typed = (now) =>
    squiggles(now, (last = repo.job.checkNow({ ...repo.source('a.yaml'), text: now }, last)).findings);
  await vi.waitFor(() => expect(typed(text)).toEqual(['warning reference-missing 28: logn']), 10_000);
  expect(typed(`# The shop.\n${text}`)).toEqual(['warning reference-missing 29: logn']);
  expect(typed(text.replace('name: login', 'name: logn'))).toEqual([]);
});

test('after any edits, what is kept of the unchanged documents is what a fresh check finds', async () => {
  const enforcing = { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } };
  const document = fc.constantFrom(
    ...['login', 'logn', 'other'].flatMap((name) => [secret(name), secret(name, 'token'), reader(name, 'word')]),
    ...[
      service('web'),
      service('wbe'),
      ingress({ name: 'web', port: { number: 80 } }),
      deployment('web', { namespace: 'shop' }),
    ].map((one) => fileOf(one)),
    ...[{}, enforcing].map((rest) => fileOf(object('v1 Namespace', 'shop', rest))),
  );
  const repo = repository({ 'a.yaml': reader('elsewhere') });
  const check = (documents, last?) =>
    repo.job.checkNow({ ...repo.source('a.yaml'), text: documents.join('---\n') }, last);
  await vi.waitFor(() => expect(check([secret('login'), reader('logn')]).findings).toHaveLength(1), 10_000);
  const codes = new Set();
  fc.assert(
    fc.property(
      fc.array(document, { minLength: 3, maxLength: 6 }),
      fc.array(fc.tuple(fc.nat(5), document)),
      (start, edits) => {
        let [documents, last] = [start, check(start)];
        for (const [at, replacement] of edits) {
          documents = documents.toSpliced(at, 1, replacement);
          last = check(documents, last);
          expect(last.findings).toEqual(check(documents).findings);
          for (const { code } of last.findings) codes.add(code);
        }
      },
    ),
  );
  expect([...codes]).toEqual(expect.arrayContaining(['reference-missing', 'duplicate-object', 'pod-security']));
});

describe('names', () => {
  const OTHERS = {
    'login.yaml': secret('login'),
    'web.yaml': fileOf(
      deployment('web', { container: { ports: [{ name: 'http', containerPort: 8080 }] } }),
      service('web', { ports: [{ name: 'front', port: 80 }] }),
    ),
    'k/kustomization.yaml': 'secretGenerator:\n  - name: generated',
  };
  /** `@@` marks the cursor. */
  function at(marked) {
    const text = marked.replace(/"?@@"?/, '');
    const repo = repository({ ...OTHERS, 'a.yaml': text });
    const asked = [{ uri: `${ROOT}/a.yaml`, text }, parseYaml(text), marked.search(/"?@@/)] as const;
    return {
      completions: async () =>
        (await repo.job.names.complete(...asked))?.items.map(({ text, detail }) => `${text} (${detail})`),
      definitions: async () =>
        (await repo.job.names.definitions(...asked)).map(
          ({ file, range }) => `${file}: ${OTHERS[file].split('\n')[range.start.line].trim()}`,
        ),
    };
  }

  test.each([
    [reader('@@'), ['login (login.yaml)', 'generated (k/kustomization.yaml)']],
    [reader('login', '@@'), ['word (login.yaml)']],
    [fileOf(service('s', { selector: { app: 'web' }, ports: [{ port: 80, targetPort: '@@' }] })), ['http (8080)']],
    [fileOf(ingress({ name: 'web', port: { name: '@@' } })), ['front (80)']],
    [fileOf(ingress({ name: 'web', port: { number: '@@' } })), ['80 (front)']],
    [fileOf(deployment('web', { container: { imagePullPolicy: '@@' } })), undefined],
  ])('are completed: %#', async (marked, wanted) => {
    expect(await at(marked).completions()).toEqual(wanted);
  });

  test.each([
    [reader('lo@@gin'), ['login.yaml: name: login']],
    [reader('login', 'wo@@rd'), ['login.yaml: word: x']],
    [reader('gen@@erated'), ['k/kustomization.yaml: - name: generated']],
    [fileOf(service('s', { selector: { app: 'w@@eb' } })), ['web.yaml: name: web']],
    [reader('unkn@@own'), []],
  ])('are followed: %#', async (marked, wanted) => {
    expect(await at(marked).definitions()).toEqual(wanted);
  });
});
