import { mkdirSync, rmSync } from 'node:fs';
import { CLI } from '../sandbox/project';
import { inTurn, medianMs, memoryOf, PROBED, runTimed } from './measure';
import { writeOperatorLog } from './operator-log';
import { atMost, type Benchmark, megabytes, within } from './row';

const BARE_LOOP = `(async () => {
  let lines = 0;
  for await (const line of readline.createInterface({ input: fs.createReadStream(process.argv[1]) })) lines++;
  console.log(lines, 'lines');
})()`;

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
