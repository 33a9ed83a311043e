import { cpSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { expect, test, vi } from 'vitest';
import { folderWith, kubeTriageJson } from '../../support/command';
import { configOf } from '../../support/servers/connections';

// Version 0.1.0 wrote released-cache/ for a stand-in server with this address, which served example.com/v1 Widget. The
// files' names depend on the address and the context. Do not regenerate them: users have such files on their disks.
const SERVER = 'http://127.0.0.1:33937';

test.each(['openapi-v3', 'openapi-v2'])('the cache that 0.1.0 wrote for %s opens offline', async (context) => {
  const cwd = folderWith({
    kubeconfig: JSON.stringify(configOf({ server: SERVER }, {}, context)),
    'widget.yaml': 'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {sise: 1}',
  });
  vi.stubEnv('XDG_CACHE_HOME', join(cwd, 'cache'));
  const clusters = join(envPaths('kube-triage', { suffix: '' }).cache, 'clusters');
  cpSync(join(import.meta.dirname, 'released-cache'), clusters, { recursive: true });

  expect(
    await kubeTriageJson(['check', 'widget.yaml', '--offline', '--kubeconfig', 'kubeconfig'], { cwd }),
  ).toMatchObject({
    status: 1,
    basis: { source: 'cache', context },
    findings: expect.arrayContaining([
      expect.objectContaining({ code: 'unknown-field', facts: { path: 'spec.sise' } }),
    ]),
  });
});
