import { basename, dirname } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ConnectionError } from '../../../src/cluster/errors';
import { folderWith, kubeconfigOf, open, plugin } from '../../support/servers/connections';

const [NODE, BARE] = [process.execPath, basename(process.execPath)];

const kuberc = (fields: object) =>
  stringify({ apiVersion: 'kubectl.config.k8s.io/v1beta1', kind: 'Preference', ...fields });
const allowing = (...entries: object[]) =>
  kuberc({ credentialPluginPolicy: 'Allowlist', credentialPluginAllowlist: entries });
const DENY = kuberc({ credentialPluginPolicy: 'DenyAll' });

/** "ran", or why the plugin did not. */
async function outcome(text: string, { command = NODE, env = {} } = {}) {
  const { user, runs } = plugin(`reply({ token: 'x' })`, { command });
  const connection = open({
    kubeconfig: kubeconfigOf({ server: 'https://cluster.invalid' }, user),
    env: { HOME: folderWith({ '.kube/kuberc': text })(), PATH: dirname(NODE), ...env },
  });
  const answer = await connection.describeLogin().catch((error: unknown) => error);
  expect(runs()).toHaveLength(answer instanceof ConnectionError ? 0 : 1);
  return answer instanceof ConnectionError ? answer.message : 'ran';
}

test.each([
  [kuberc({ credentialPluginPolicy: 'AllowAll' }), NODE],
  [kuberc({ aliases: [] }), NODE],
  [allowing({ command: 'other' }, { command: NODE }), BARE],
  [allowing({ command: BARE }), NODE],
  [allowing({ name: BARE }), BARE],
  [DENY.replace('v1beta1', 'v1alpha1'), NODE],
  ['[', NODE],
])('a plugin runs under %j', async (text, command) => {
  expect(await outcome(text, { command })).toBe('ran');
});

test.each([
  [DENY, 'sets credentialPluginPolicy to DenyAll'],
  [`${kuberc({}).replace('v1beta1', 'v9')}---\n${DENY}`, 'DenyAll'],
  [allowing({ command: `/elsewhere/${BARE}` }), 'does not list it'],
  [allowing(), 'does not list it'],
  [allowing({ command: NODE }, { comand: 'other' }), 'that is empty'],
  [allowing({ command: `${dirname(NODE)}/./${BARE}` }), 'needless parts'],
  [kuberc({ credentialPluginPolicy: 'AllowList' }), 'is not AllowAll, DenyAll or Allowlist'],
  [kuberc({ credentialPluginAllowlist: [{ command: NODE }] }), 'without the policy Allowlist'],
])('none runs under %j', async (text, words) => {
  expect(await outcome(text)).toContain(words);
});

test('KUBERC names another file, whose policy must be readable, and either variable turns the kuberc off', async () => {
  const path = folderWith({ deny: DENY, broken: `${DENY}[`, other: '[' });
  expect(await outcome('', { env: { KUBERC: path('deny') } })).toContain(`the kuberc ${path('deny')} sets`);
  expect(await outcome('', { env: { KUBERC: path('absent') } })).toBe('ran');
  expect(await outcome('', { env: { KUBERC: path('other') } })).toBe('ran');
  expect(await outcome('', { env: { KUBERC: path('broken') } })).toContain('holds no valid Preference');
  expect(await outcome(DENY, { env: { KUBERC: 'off' } })).toBe('ran');
  expect(await outcome(DENY, { env: { KUBECTL_KUBERC: 'false' } })).toBe('ran');
});
