import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { helmPrograms } from '../sandbox/programs';
import { CLI } from '../sandbox/project';
import { writeChart } from './chart';
import { manifest } from './manifests';
import { inTurn, medianMs, memoryOf, PROBED, repeated, runTimed, timed } from './measure';
import { atMost, type Benchmark, megabytes, sooner, within } from './row';

const LARGE_RUNS = 3;
const KUBECTL = '`kubectl apply --dry-run=server`';
const [CHARTS, BASES, ENVIRONMENTS] = [15, 5, ['dev', 'staging', 'prod']];

export const checking: Benchmark = async (plane, env) => {
  const folderOf = (count: number): string => {
    const folder = plane.path(`manifests-${count}`);
    mkdirSync(folder);
    for (let index = 0; index < count; index++) writeFileSync(join(folder, `${index}.yaml`), manifest(index));
    return folder;
  };
  const check = (folder: string, count: number, ...flags: string[]): Promise<{ ms: number }> =>
    runTimed(process.execPath, [CLI, 'check', folder, ...flags], env, new RegExp(`^No findings in ${count} files`));

  const [small, large, snapshot] = [folderOf(3000), folderOf(30_000), plane.path('snapshot.json')];
  await runTimed(process.execPath, [CLI, 'snapshot', snapshot], env, /^/);
  const apply = ['apply', '--dry-run=server', '--cache-dir', plane.path('kubectl-cache'), '-f', small];
  const [kubectl, runs] = await inTurn(
    () => runTimed(plane.programs.kubectl, apply, env, /service\/app-999 created/),
    async () => ({ live: await check(small, 3000), saved: await check(small, 3000, '--snapshot', snapshot) }),
  );
  const [live, saved] = [medianMs(runs.map((run) => run.live)), medianMs(runs.map((run) => run.saved))];
  return [
    sooner('`check --snapshot` on 3,000 manifests', saved, medianMs(kubectl), KUBECTL, 14),
    sooner('`check` on them, against the cluster', live, medianMs(kubectl), KUBECTL, 5.6),
    atMost('`check` on 30,000', medianMs(await repeated(LARGE_RUNS, () => check(large, 30_000))), live, '3,000', 11),
  ];
};

export const fixing: Benchmark = async (plane, env) => {
  const documents: string[] = [];
  for (let size = 0; size < 1e7; size += documents.at(-1)?.length ?? 0) {
    documents.push(`---\n${manifest(documents.length).replace('retries: "3"', 'retries: 3')}`);
  }
  const file = plane.path('large.yaml');
  const run = async (proof: RegExp, ...flags: string[]): Promise<{ ms: number; peak: number }> => {
    writeFileSync(file, documents.join(''));
    const args = [...PROBED, CLI, 'check', file, '--kubernetes-version', '1.34', ...flags];
    const { ms, child } = await runTimed(process.execPath, args, env, proof);
    return { ms, peak: (await memoryOf(child, env)).peak };
  };
  const pairs = await repeated(LARGE_RUNS, async () => ({
    check: await run(/\d errors in 1 file/),
    fix: await run(/^No findings in 1 file/, '--fix'),
  }));
  const fixes = pairs.map(({ fix }) => fix);
  return [
    atMost('`check --fix` on a 10 MB file', medianMs(fixes), medianMs(pairs.map(({ check }) => check)), '`check`', 3),
    within('its peak memory', Math.max(...fixes.map(({ peak }) => peak)), 700e6, megabytes),
  ];
};

export const repository: Benchmark = async (plane, baseEnv) => {
  const { helm, kustomize } = await helmPrograms();
  const env = { ...baseEnv, PATH: [dirname(helm), dirname(kustomize), baseEnv.PATH].join(delimiter) };
  const root = plane.path('repository');
  const charts = Array.from({ length: CHARTS }, (_, index) => join(root, 'charts', `shop-${index}`));
  charts.forEach(writeChart);
  const overlays = Array.from({ length: BASES }, (_, index) => writeOverlays(join(root, 'apps', `${index}`))).flat();

  const [renderers, ours] = await inTurn(
    async () => ({
      ms: await timed(async () => {
        for (const chart of charts) await runTimed(helm, ['template', chart], env, /kind: Service/);
        for (const overlay of overlays) await runTimed(kustomize, ['build', overlay], env, /kind: Service/);
      }),
    }),
    () => runTimed(process.execPath, [CLI, 'check', root], env, /^No findings[^]*none unchecked/),
  );
  const work = `\`check\` on ${charts.length + overlays.length} charts and overlays`;
  return [atMost(work, medianMs(ours), medianMs(renderers), 'helm and kustomize, one after another', 1.5)];
};

/** A base of 12 objects, and an overlay of it with a patch for each environment. Returns the overlays' folders. */
function writeOverlays(folder: string): string[] {
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  };
  const files = Array.from({ length: 12 }, (_, index) => `${index}.yaml`);
  files.forEach((name, index) => write(`base/${name}`, manifest(index)));
  write('base/kustomization.yaml', `resources: [${files.join(', ')}]\n`);
  return ENVIRONMENTS.map((name, index) => {
    write(`${name}/kustomization.yaml`, `namePrefix: ${name}-\nresources: [../base]\npatches: [{path: size.yaml}]\n`);
    const head = 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app-0, namespace: default}';
    write(`${name}/size.yaml`, `${head}\nspec: {replicas: ${index + 3}}\n`);
    return join(folder, name);
  });
}
