import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { LanguageClient } from '../sandbox/language-client';
import { CLI } from '../sandbox/project';
import { serverOptions, Typist } from './editing';
import { manifest, manifestsOf } from './manifests';
import { inTurn, medianMs, memoryOf, percentile, PROBED, repeated, runTimed, timed } from './measure';
import { operatorLog, writeOperatorLog } from './operator-log';
import { atMost, type Benchmark, megabytes, type Row, within } from './row';

const BARE_LOOP = `(async () => {
  let lines = 0;
  for await (const line of readline.createInterface({ input: fs.createReadStream(process.argv[1]) })) lines++;
  console.log(lines, 'lines');
})()`;

/** The refusal is looked up in every role and workload, and each of the other two errors links to a manifest. */
const SHORT_LOG = String.raw`2025-03-01T10:00:00.000Z INFO Starting workers {"controller": "backup"}
E0301 10:00:01.120000 1 reflector.go:150] failed to list *v1.Secret: secrets is forbidden: User "system:serviceaccount:ops:operator" cannot list resource "secrets" in API group "" in the namespace "default"
2025-03-01T10:00:02.000Z ERROR Reconciler error {"error": "Deployment.apps \"app-42\" is invalid: spec.replicas: Invalid value: -1: must be greater than or equal to 0"}
2025-03-01T10:00:03.000Z ERROR Reconciler error {"error": "configmaps \"app-17\" not found"}
`;

const OPENINGS = 3;
const USUAL_EDITS = 40;
const BETWEEN_KEYS_MS = 50;

const shortLog: Benchmark = async (plane, env) => {
  const file = plane.path('short.log');
  writeFileSync(file, SHORT_LOG);
  const readIn = (folder: string, proof: RegExp) => () =>
    runTimed(process.execPath, [CLI, 'logs', file, '--offline', '--workspace', folder], env, proof);
  const rowFor = async (count: number, times: number): Promise<Row> => {
    const folder = plane.path(`manifests-${count}`);
    mkdirSync(folder);
    for (let index = 0; index < count; index++) writeFileSync(join(folder, `${index}.yaml`), manifest(index));
    const [alone, among] = await inTurn(
      readIn(plane.path('empty'), /\[rbac-forbidden\]/),
      readIn(folder, /\[rbac-forbidden\].*app-42 is defined here.*needs ConfigMap app-17/s),
    );
    const work = `\`logs\` on a short log, among ${count.toLocaleString('en')} manifests`;
    return atMost(work, medianMs(among), medianMs(alone), 'in an empty folder', times);
  };
  return [await rowFor(3000, 3), await rowFor(30_000, 10)];
};

const longLog: Benchmark = async (plane, env) => {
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
  const besideBareLoop = async (errorPercent: number): Promise<{ row: Row; peak: number }> => {
    await writeOperatorLog(file, 1e8, errorPercent / 100);
    const [bare, runs] = await inTurn(
      () => runTimed(process.execPath, ['-e', BARE_LOOP, file], env, /\d{6} lines/),
      read,
    );
    const work = `\`logs\` on 100 MB, ${errorPercent}% errors`;
    return {
      row: atMost(work, medianMs(runs), medianMs(bare), 'a bare loop over its lines', 5),
      peak: Math.max(...runs.map(({ peak }) => peak)),
    };
  };

  const [usual, failing] = [await besideBareLoop(5), await besideBareLoop(40)];
  await writeOperatorLog(file, 1e9, 0.05);
  const large = await read();
  rmSync(file);
  return [
    usual.row,
    failing.row,
    within('its peak memory, on any of these', Math.max(usual.peak, failing.peak, large.peak), 150e6, megabytes),
    atMost('its peak memory on 1 GB', large.peak, usual.peak, 'on 100 MB', 1.1, megabytes),
  ];
};

/** Someone types in a manifest, from the moment that the editor has sent a large log until that has its diagnostics. */
const openedLog: Benchmark = async (plane, env) => {
  const options = serverOptions(plane, env);
  const text = [...operatorLog(4e7)].join('');
  const open = async (name: string, languageId: string) => {
    const client = await LanguageClient.start(options);
    const typist = await Typist.open(client, join(options.root, 'edited.yaml'), manifestsOf(1200));
    const edit = (): Promise<number> => timed(() => typist.type()).finally(() => sleep(BETWEEN_KEYS_MS));
    const usual = await repeated(USUAL_EDITS, edit);
    const uri = pathToFileURL(join(options.root, name)).href;
    await client.open(uri, languageId, text);
    // This one waits until the text has been decoded, as it would behind any file of that size.
    const ms = await edit();
    const meanwhile: number[] = [];
    if (languageId === 'log') {
      const deadline = Date.now() + 60_000;
      do meanwhile.push(await edit());
      while (!client.diagnostics.has(uri) && Date.now() < deadline);
      if (!client.diagnostics.get(uri)?.diagnostics.length) throw new Error('The log got no diagnostics.');
    }
    await client.stop();
    return { usual, ms, meanwhile };
  };
  const [plain, logs] = await inTurn(
    () => open('operator.txt', 'plaintext'),
    () => open('operator.log', 'log'),
    OPENINGS,
  );
  const [usual, meanwhile] = [logs.flatMap((one) => one.usual), logs.flatMap((one) => one.meanwhile)];
  const row = (label: string, percent: number): Row =>
    atMost(
      `edit to diagnostics while a 40 MB log is scanned, ${label}`,
      percentile(meanwhile, percent),
      percentile(usual, percent),
      'before it was opened',
      3,
    );
  return [
    row('median', 50),
    row('p95', 95),
    atMost('the edit that is sent right behind that log', medianMs(logs), medianMs(plain), 'behind plain text', 1.5),
  ];
};

export const readingLogs: Benchmark = async (plane, env) => {
  mkdirSync(plane.path('empty'));
  return [...(await shortLog(plane, env)), ...(await longLog(plane, env)), ...(await openedLog(plane, env))];
};
