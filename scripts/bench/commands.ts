import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../sandbox/project';
import { manifest } from './manifests';
import { inTurn, medianMs, repeated, runTimed } from './measure';
import { atMost, type Benchmark, sooner } from './row';

const LARGE_RUNS = 3;

export const checking: Benchmark = async (plane, env) => {
  const folderOf = (count: number): string => {
    const folder = plane.path(`manifests-${count}`);
    mkdirSync(folder);
    for (let index = 0; index < count; index++) writeFileSync(join(folder, `${index}.yaml`), manifest(index));
    return folder;
  };
  const check = (folder: string, count: number): Promise<{ ms: number }> =>
    runTimed(
      process.execPath,
      [CLI, 'check', folder],
      env,
      new RegExp(`^No findings in ${count} files, checked against sandbox`),
    );

  const [small, large] = [folderOf(3000), folderOf(30_000)];
  const apply = ['apply', '--dry-run=server', '--cache-dir', plane.path('kubectl-cache'), '-f', small];
  const [kubectl, runs] = await inTurn(
    () => runTimed(plane.programs.kubectl, apply, env, /app-2999 created/),
    () => check(small, 3000),
  );
  const ours = medianMs(runs);
  return [
    sooner('`check` on 3,000 manifests', ours, medianMs(kubectl), '`kubectl apply --dry-run=server`', 4),
    atMost('`check` on 30,000', medianMs(await repeated(LARGE_RUNS, () => check(large, 30_000))), ours, '3,000', 11),
  ];
};
