import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  grownLog,
  logGrew,
  operatorsChanged,
  POD_LOG_SCHEME,
  type Row as TreeRow,
  screenChanged,
} from '../../src/protocol';
import { Kubelet } from '../sandbox/kubelet';
import { LanguageClient } from '../sandbox/language-client';
import { namespaceUser } from '../sandbox/users';
import { BIG_CLUSTER, stageBigCluster } from './big-cluster';
import { serverOptions, Typist } from './editing';
import { manifestsOf } from './manifests';
import { memoryOf, percentile, repeated, runTimed } from './measure';
import { operatorLog } from './operator-log';
import { atMost, type Benchmark, megabytes, sooner, within } from './row';
import { askingWhy } from './why';

export const AUDIT_LOG = 'audit.log';
const IDLE_MINUTES = 2;
const REPLAY = { editsPerSecond: 3, logLinesPerSecond: 20, firstMinutes: 10, minutes: 60 };

function podsIn(rows: readonly TreeRow[]): TreeRow[] {
  return rows.flatMap((row) => (row.kind === 'pod' ? [row] : podsIn(row.children ?? [])));
}

export const bigCluster: Benchmark = async (plane, env) => {
  const kubelet = await Kubelet.start(plane);
  await stageBigCluster(plane, kubelet);
  const getPods = ['get', 'pods', '-A', '-o', 'json', '--cache-dir', plane.path('kubectl-cache')];

  const runs = await repeated(3, async () => {
    const { ms: kubectl } = await runTimed(plane.programs.kubectl, getPods, env, /"kind": "List"/);
    const tree = new EventEmitter();
    const began = performance.now();
    const reached = (stage: string): Promise<number> =>
      once(tree, stage, { signal: AbortSignal.timeout(120_000) }).then(() => performance.now() - began);
    const stages = Promise.all([reached('listed'), reached('filled')]);
    const client = await LanguageClient.start(serverOptions(plane, env), (connection) => {
      connection.onNotification(operatorsChanged, ({ rows }) => {
        const pods = podsIn(rows);
        if (pods.length !== BIG_CLUSTER.operators) return;
        tree.emit('listed');
        if (pods.every(({ health }) => health !== 'unknown')) tree.emit('filled');
      });
    });
    await client.connection.sendNotification(screenChanged, { operatorsVisible: true, podLogs: [] });
    const [listed, filled] = await stages;
    await sleep(10_000);
    const { peak } = await memoryOf(client.process, env);
    await client.stop();
    return { kubectl, listed, filled, peak };
  });
  const median = (figure: keyof (typeof runs)[number]): number =>
    percentile(
      runs.map((run) => run[figure]),
      50,
    );
  const why = await askingWhy(plane, kubelet, env, median('listed'));
  kubelet.stop();

  const listing = sooner(
    '500 CRDs, 5,000 pods: server start to 100 operators listed',
    median('listed'),
    median('kubectl'),
    '`kubectl get pods -A -o json`',
    1,
  );
  return [
    { ...listing, ours: `${listing.ours}; all logs read at ${(median('filled') / 1000).toFixed(1)} s` },
    within("the server's peak memory there", Math.max(...runs.map(({ peak }) => peak)), 300e6, megabytes),
    ...why,
  ];
};

export const idle: Benchmark = async (plane, env) => {
  const users = [
    { label: 'an administrator', name: 'admin', kubeconfig: plane.kubeconfig },
    {
      label: 'a user who may not watch CRDs',
      name: 'system:serviceaccount:ops:view-user',
      kubeconfig: await namespaceUser(plane, 'view', 'ops'),
    },
  ];
  const requestsBy = (name: string): number =>
    readFileSync(`${env.BENCH_FOLDER ?? ''}/${AUDIT_LOG}`, 'utf8').split(`"user":{"username":"${name}"`).length - 1;
  return Promise.all(
    users.map(async ({ label, name, kubeconfig }) => {
      const options = serverOptions(plane, { ...env, KUBECONFIG: kubeconfig });
      const client = await LanguageClient.start(options);
      await Typist.open(client, `${options.root}/idle.yaml`, manifestsOf(200));
      await sleep(10_000);
      const before = requestsBy(name);
      if (before === 0) throw new Error(`The audit log holds no request by ${name}.`);
      await sleep(IDLE_MINUTES * 60_000);
      const perMinute = (requestsBy(name) - before) / IDLE_MINUTES;
      await client.stop();
      return within(`an idle window, for ${label}`, perMinute, 6, (count) => `${count} requests a minute`);
    }),
  );
};

export const longSession: Benchmark = async (plane, env) => {
  const kubelet = await Kubelet.start(plane);
  const container = await kubelet.runPod({ metadata: { name: 'operator' } });
  const uri = `${POD_LOG_SCHEME}:/log?context=sandbox&namespace=default&pod=operator&container=manager`;
  const lines = (function* (): Generator<string, undefined> {
    for (const chunk of operatorLog(Infinity)) yield* chunk.trimEnd().split('\n');
  })();

  // Does with the streamed log what the editor does.
  let log = '';
  const options = serverOptions(plane, env);
  const client = await LanguageClient.start(options, (connection) => {
    connection.onNotification(logGrew, ({ text }) => {
      const end = { line: log.split('\n').length - 1, character: 0 };
      const { length } = log;
      log = grownLog(log, text);
      void (log.length === length + text.length
        ? client.change(uri, text, { start: end, end })
        : client.change(uri, log));
    });
  });
  await client.open(uri, 'kube-log', '');
  await client.connection.sendNotification(screenChanged, { operatorsVisible: true, podLogs: [uri] });
  const typist = await Typist.open(client, `${options.root}/edited.yaml`, manifestsOf(1200));

  const eachMinute = await repeated(REPLAY.minutes, async () => {
    for (let second = 0; second < 60; second++) {
      container.write(Array.from({ length: REPLAY.logLinesPerSecond }, () => lines.next().value).join('\n'));
      await repeated(REPLAY.editsPerSecond, () => typist.type());
    }
    return (await memoryOf(client.process, env)).live;
  });
  if (!client.diagnostics.get(uri)?.diagnostics.length) throw new Error('The log was not followed.');
  await client.stop();
  kubelet.stop();

  const [first, last] = [eachMinute.slice(0, REPLAY.firstMinutes), eachMinute.slice(-REPLAY.firstMinutes)];
  return [
    atMost(
      'live memory after an hour of edits and a followed log',
      Math.max(...last),
      Math.max(...first),
      'its first 10 minutes',
      1.2,
      megabytes,
    ),
  ];
};
