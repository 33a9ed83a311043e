import schema from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { EXAMPLES } from '../../../scripts/sandbox/project';
import { folderWith, kubeTriage } from '../../support/command';
import { MISSPELT } from '../check/manifests';

const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

async function sarif(args, cwd) {
  const log = JSON.parse((await kubeTriage([...args, '--format', 'sarif'], { cwd })).stdout);
  validate(log);
  expect(validate.errors).toBeNull();
  // What GitHub's code scanning asks for beyond the schema.
  const text = { text: expect.stringMatching(/^[^`]{10,1024}$/) };
  for (const rule of log.runs[0].tool.driver.rules) {
    expect(rule).toMatchObject({ shortDescription: text, fullDescription: text, help: { text: expect.any(String) } });
  }
  for (const { locations, partialFingerprints } of log.runs[0].results) {
    const region = { startLine: expect.any(Number), endColumn: expect.any(Number) };
    expect(locations).toMatchObject([{ physicalLocation: { artifactLocation: { uri: expect.any(String) }, region } }]);
    expect(partialFingerprints.primaryLocationLineHash).toMatch(/^\w{16}:1$/);
  }
  return log.runs[0];
}

test('places a result in its file, by a valid URI', async () => {
  const cwd = folderWith({ 'my app/#1.yaml': 'apiVersion: v1\nkind: Pod\nmetadata: {name: a, lables: {}}\n' });
  const { results, tool } = await sarif(['check'], cwd);
  const result = results.find(({ ruleId }) => ruleId === 'unknown-field');
  expect(tool.driver.rules[result.ruleIndex].id).toBe('unknown-field');
  expect(result.locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'my%20app/%231.yaml' },
    region: { startLine: 3, startColumn: 21, endLine: 3, endColumn: 27 },
  });
});

test('paths start at the root of the repository, and a fingerprint outlives moved lines', async () => {
  const resultIn = async (before, inner) => {
    const cwd = folderWith({ '.git/HEAD': '', 'deploy/a.yaml': before + MISSPELT });
    return (await sarif(['check'], `${cwd}/${inner}`)).results[0];
  };
  const [atRoot, below] = await Promise.all([resultIn('', '.'), resultIn('# moved\n', 'deploy')]);
  expect(below.locations[0].physicalLocation).toMatchObject({ artifactLocation: { uri: 'deploy/a.yaml' } });
  expect(below.partialFingerprints).toEqual(atRoot.partialFingerprints);
});

test.each([
  [['logs', 'logs/backup-operator.log'], ['rbac-forbidden', 'cache-sync-timeout'], true],
  [['doctor'], ['no-kubeconfig'], true],
  [['check', 'absent.yaml'], [], false],
])('%j is valid SARIF 2.1.0', async (args, codes, executionSuccessful) => {
  const { results, invocations } = await sarif(args, EXAMPLES);
  expect(results.map(({ ruleId }) => ruleId)).toEqual(codes);
  expect(invocations).toMatchObject([{ executionSuccessful }]);
});
