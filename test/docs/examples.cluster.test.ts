import { readFileSync } from 'node:fs';
import { globbySync } from 'globby';
import { beforeAll, expect, test } from 'vitest';
import { stageDemo, stageWorkload } from '../../scripts/sandbox/demo';
import { EXAMPLES } from '../../scripts/sandbox/project';
import { describeWith, useControlPlane } from '../support/cluster';
import { kubeTriage } from '../support/command';
import { withRenderers } from '../support/renderers';

const SHOWN = globbySync(['README.md', 'docs/*.md']).flatMap((page) =>
  (readFileSync(page, 'utf8').match(/(?<=```console\n).*?(?=```)/gs) ?? [])
    .flatMap((block) => block.split(/^\$ kube-triage /m).slice(1))
    .map((text) => ({ page, command: text.slice(0, text.indexOf('\n')), output: text.slice(text.indexOf('\n') + 1) })),
);

/** A line of `…` stands for any lines. */
function patternOf(output: string) {
  const parts = output.split(/^…\n/m).map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${parts.join('(.*\\n)*')}$`);
}

describeWith('cluster', 'helm')("the manual's examples, on the cluster of npm start", () => {
  const plane = useControlPlane();
  beforeAll(async () => {
    const [demo] = await Promise.all([stageDemo(plane()), stageWorkload(plane())]);
    return () => demo.stop();
  });

  test.each(SHOWN)('$page shows what $command prints', async ({ command, output }) => {
    const env = { ...(await withRenderers()), KUBECONFIG: plane().kubeconfig };
    const { stdout } = await kubeTriage(command.split(' '), { cwd: EXAMPLES, env });
    expect(stdout).toMatch(patternOf(output));
  });
});
