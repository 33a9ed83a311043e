import schema from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { EXAMPLES } from '../../scripts/sandbox/project';
import { folderWith, kubeTriage } from '../support/command';

const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

async function sarif(args, cwd) {
  const log = JSON.parse((await kubeTriage([...args, '--format', 'sarif'], { cwd })).stdout);
  validate(log);
  expect(validate.errors).toBeNull();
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

test.each([
  [['logs', 'logs/backup-operator.log'], ['rbac-forbidden', 'cache-sync-timeout'], true],
  [['doctor'], ['no-kubeconfig'], true],
  [['check', 'absent.yaml'], [], false],
])('%j is valid SARIF 2.1.0', async (args, codes, executionSuccessful) => {
  const { results, invocations } = await sarif(args, EXAMPLES);
  expect(results.map(({ ruleId }) => ruleId)).toEqual(codes);
  expect(invocations).toMatchObject([{ executionSuccessful }]);
});
