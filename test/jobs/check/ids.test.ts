import { expect, test } from 'vitest';
import { repository } from '../../support/repository';

const pod = (name, ...containers) =>
  `apiVersion: v1\nkind: Pod\nmetadata: {name: ${name}}\nspec:\n  containers:\n${containers.map((one) => `    - {${one}}\n`).join('')}`;
const [SOUND, MISSPELT] = ['name: proxy, image: envoy', 'name: web, image: nginx, comand: [run]'];

async function idsIn(text, path = 'pod.yaml') {
  const findings = await repository({ [path]: text }).findings(path);
  expect(findings).not.toEqual([]);
  return findings.map(({ id, fixes = [] }) => [id, ...fixes.map((fix) => fix.id)]);
}

test.each([
  ['comments are added above', `# one\n# two\n${pod('a', MISSPELT)}`],
  ['a document is added above', `${pod('b', SOUND)}---\n${pod('a', MISSPELT)}`],
  ['a container is added above', pod('a', SOUND, MISSPELT)],
  ['the line ends change', pod('a', MISSPELT).replaceAll('\n', '\r\n')],
])('a finding and its fix keep their ids when %s', async (_, text) => {
  expect(await idsIn(text)).toEqual(await idsIn(pod('a', MISSPELT)));
});

test('the same fault has another id in another object or container, and in a copy', async () => {
  const texts = [pod('a', MISSPELT, MISSPELT.replace('web', 'api')), pod('b', MISSPELT), pod('b', MISSPELT)];
  const all = await idsIn(texts.join('---\n'));
  // The copy is a finding of its own as well.
  expect(new Set(all.map(([id]) => id)).size).toBe(5);
});

test('each of several missing fields has an id that holds when another is written', async () => {
  const binding = (roleRef) =>
    `apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: a}\nroleRef: {${roleRef}}`;
  const both = await idsIn(binding('apiGroup: rbac.authorization.k8s.io'));
  expect([...(await idsIn(binding('name: a'))), ...(await idsIn(binding('kind: Role')))]).toEqual(both);
});

test('a document that only moved gives what a fresh check gives', async () => {
  const repo = repository({ 'pod.yaml': `${pod('b', SOUND)}---\n${pod('a', MISSPELT)}` });
  await repo.findings('pod.yaml');
  repo.workspace.useOf(repo.source('pod.yaml').uri);
  await repo.workspace.stores.settled();
  const before = repo.job.checkNow(repo.source('pod.yaml'));
  repo.write('pod.yaml', `${pod('b', SOUND, 'name: cache, image: redis')}---\n${pod('a', MISSPELT)}`);
  const after = repo.job.checkNow(repo.source('pod.yaml'), before);
  expect(after.file.documents[1].document).toBe(before.file.documents[1].document);
  expect(after.findings).toEqual(await repo.findings('pod.yaml'));
  expect(after.findings[0].range.start.line).toBe(before.findings[0].range.start.line + 1);
});
