import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { pipelinePrograms } from '../../scripts/sandbox/programs';
import { CLI } from '../../scripts/sandbox/project';
import { configMap, FLOW_SCHEMA } from '../cli/check/manifests';
import { describeWith } from '../support/cluster';
import { folderWith } from '../support/command';

describeWith('pipelines')('the recipes for pipelines', () => {
  test('actionlint accepts the workflow in docs/ci.md', async () => {
    const [, workflow] = /```yaml\n(name: .*?)```/s.exec(readFileSync('docs/ci.md', 'utf8'));
    const { actionlint } = await pipelinePrograms();
    const lint = (input) => spawnSync(actionlint, ['-'], { input, encoding: 'utf8' });
    expect(lint(workflow)).toMatchObject({ status: 0, stdout: '' });
    expect(lint(workflow.replace('runs-on', 'run-on')).status).toBe(1);
  });

  test('pre-commit accepts the hook, which fails on a staged fault and passes once it is mended', async () => {
    const programs = await pipelinePrograms();
    const [hook] = parse(readFileSync('.pre-commit-hooks.yaml', 'utf8'));
    const cwd = folderWith({
      // As `system`, the hook runs this build. As `node`, pre-commit would install it from the registry.
      '.pre-commit-config.yaml': stringify({ repos: [{ repo: 'local', hooks: [{ ...hook, language: 'system' }] }] }),
      '.kube-triage.yaml': 'kubernetesVersion: "1.32"\n',
      'deploy/a.yaml': FLOW_SCHEMA,
    });
    const bin = folderWith({});
    symlinkSync(CLI, join(bin, 'kube-triage'));
    const env = { ...process.env, PATH: [bin, process.env.PATH, dirname(programs.git)].join(delimiter) };
    const run = (program, ...args) => spawnSync(programs[program], args, { cwd, env, encoding: 'utf8' });
    expect(run('pre-commit', 'validate-manifest', join(process.cwd(), '.pre-commit-hooks.yaml')).status).toBe(0);

    run('git', 'init');
    run('git', 'add', '.');
    expect(run('pre-commit', 'run')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('deploy/a.yaml:1:13'),
    });
    writeFileSync(join(cwd, 'deploy/a.yaml'), configMap());
    run('git', 'add', '.');
    expect(run('pre-commit', 'run')).toMatchObject({ status: 0, stdout: expect.stringContaining('Passed') });
  });
});
