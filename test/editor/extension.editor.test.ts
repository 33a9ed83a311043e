import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stageWorkload } from '../../scripts/sandbox/demo';
import { freePort } from '../../scripts/sandbox/processes';
import { packageExtension } from '../../scripts/sandbox/vsix';
import { describeWith } from '../support/cluster';
import { copyOfExamples, useDemo } from '../support/servers/demo';
import { withRenderers } from '../support/renderers';
import { runSuite } from './run-suite';

describeWith(
  'cluster',
  'helm',
  'editor',
)('the extension, installed from its file', () => {
  const { plane } = useDemo();

  test('does the main job in VS Code with no setting touched', { timeout: 400_000 }, async () => {
    const vsix = plane().path('kube-triage.vsix');
    await Promise.all([packageExtension(vsix), stageWorkload(plane())]);
    expect(statSync(vsix).size).toBeLessThan(3_000_000);

    const results = plane().path('results.txt');
    writeFileSync(results, '');
    const dead = { context: 'gone', cluster: { server: `https://127.0.0.1:${await freePort()}` } };
    const env = {
      ...process.env,
      ...(await withRenderers()),
      KUBECONFIG: plane().writeKubeconfig(),
      SUITE_DEAD_KUBECONFIG: plane().writeKubeconfig(dead),
      SUITE_KUBECTL: plane().programs.kubectl,
      SUITE_RESULTS: results,
    };
    const status = await runSuite(copyOfExamples(plane()), { profile: plane().path('editor'), vsix, env });

    const log = readFileSync(results, 'utf8');
    console.log(log);
    expect(log).toMatch(/^(ok .*\n){18}$/);
    expect(status).toBe(0);
  });
});
