import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../sandbox/project';
import { manifest } from './manifests';
import { memoryOf, percentile, PROBED, repeated, runTimed } from './measure';
import { writeOperatorLog } from './operator-log';
import { atMost, type Benchmark, megabytes, sooner, within } from './row';

const RUNS = 5;
const LARGE_RUNS = 3;

const BARE_LOOP = `(async () => {
  let lines = 0;
  for await (const line of readline.createInterface({ input: fs.createReadStream(process.argv[1]) })) lines++;
  console.log(lines, 'lines');
})()`;

function medianMs(runs: readonly { ms: number }[]): number {
  return percentile(
    runs.map(({ ms }) => ms),
    50,
  );
}

/** A shared machine's speed drifts from minute to minute, so the two sides of a ratio take turns. */
async function inTurn<A, B>(first: () => Promise<A>, second: () => Promise<B>): Promise<[A[], B[]]> {
  const pairs = await repeated(RUNS, async () => [await first(), await second()] as const);
  return [pairs.map(([one]) => one), pairs.map(([, other]) => other)];
}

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

export const readingLogs: Benchmark = async (plane, env) => {
  const file = plane.path('operator.log');
  const read = async (): Promise<{ ms: number; peak: number }> => {
    const { ms, child } = await runTimed(
      process.execPath,
      [...PROBED, CLI, 'logs', file, '--offline', '--workspace', plane.path('empty')],
      env,
      /\[rbac-forbidden\]/,
    );
    return { ms, peak: (await memoryOf(child, env)).peak };
  };
  mkdirSync(plane.path('empty'));

  await writeOperatorLog(file, 1e8);
  const [bare, runs] = await inTurn(
    () => runTimed(process.execPath, ['-e', BARE_LOOP, file], env, /\d{6} lines/),
    read,
  );
  const peak = Math.max(...runs.map((run) => run.peak));
  await writeOperatorLog(file, 1e9);
  const large = await read();
  rmSync(file);
  return [
    atMost('`logs` on 100 MB', medianMs(runs), medianMs(bare), 'a bare loop over its lines', 5),
    within('its peak memory, at either size', Math.max(peak, large.peak), 150e6, megabytes),
    atMost('its peak memory on 1 GB', large.peak, peak, 'on 100 MB', 1.1, megabytes),
  ];
};
