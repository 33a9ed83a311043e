import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { kubernetesPrograms } from '../../scripts/sandbox/programs';
import { toYaml } from '../../src/yaml/edit/render';
import { describeWith } from '../support/cluster';
import { ACCEPTED, REFUSED } from './dialect-cases';

/** With --local, kubectl prints what it would send, and asks no server. */
async function kubectlReads(text) {
  const { kubectl } = await kubernetesPrograms();
  const input = `apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: sample}\n${text}`;
  const args = ['patch', '--local', '--filename=-', '--type=merge', '--patch={}', '--output=json'];
  return spawnSync(kubectl, args, { input, encoding: 'utf8' });
}

describeWith('cluster')('kubectl', () => {
  test.each(ACCEPTED)('reads %j as we do', async (text, value) => {
    expect(JSON.parse((await kubectlReads(text)).stdout).v).toEqual(value);
  });

  test.each(REFUSED)('refuses %j as we do', async (text) => {
    expect((await kubectlReads(text)).stderr).toMatch(/yaml|json/i);
  });

  test('reads back the strings that we write', async () => {
    const v = [
      '',
      '*',
      'yes',
      '0o17',
      '1e3',
      'a: b',
      '- a',
      '#',
      "it's",
      'two\nlines',
      '\x85\u2028\x7f',
      '😀',
      'a/b:c',
    ];
    expect(JSON.parse((await kubectlReads(toYaml({ v }))).stdout).v).toEqual(v);
  });
});
