import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { ControlPlane } from '../sandbox/control-plane';
import { checking, fixing, repository } from './checking';
import { editing } from './editing';
import { readingLogs } from './logs';
import { rendering } from './rendering';
import type { Benchmark, Row } from './row';
import { AUDIT_LOG, bigCluster, idle, longSession } from './sessions';

const BENCHMARKS: Record<string, Benchmark> = {
  editing,
  rendering,
  check: checking,
  fix: fixing,
  repository,
  logs: readingLogs,
  cluster: bigCluster,
  idle,
  hour: longSession,
};

const EACH_REQUEST_ONCE = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['ResponseStarted', 'ResponseComplete'],
  rules: [{ level: 'Metadata' }],
};

async function run(benchmark: Benchmark): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), 'kube-triage-bench-'));
  writeFileSync(join(folder, 'policy.json'), JSON.stringify(EACH_REQUEST_ONCE));
  const audit = [`--audit-policy-file=${join(folder, 'policy.json')}`, `--audit-log-path=${join(folder, AUDIT_LOG)}`];
  // Auditing slows the server, and with it kubectl more than the product.
  const plane = await ControlPlane.start({ flags: benchmark === idle ? audit : [] });
  try {
    return await benchmark(plane, {
      ...process.env,
      KUBECONFIG: plane.kubeconfig,
      XDG_CACHE_HOME: folder,
      BENCH_FOLDER: folder,
      NO_COLOR: '1',
    });
  } finally {
    await plane.stop();
    rmSync(folder, { recursive: true });
  }
}

async function main(names: readonly string[]): Promise<void> {
  const unknown = names.find((name) => !(name in BENCHMARKS));
  if (unknown) throw new Error(`There is no benchmark ${unknown}. Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`);
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'a CPU'}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}\n`,
  );
  console.log('| Work | Kube Triage | Beside | Result | Target | Holds |\n| --- | --- | --- | --- | --- | --- |');
  for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
    if (names.length > 0 && !names.includes(name)) continue;
    for (const { work, ours, beside, result, target, holds } of await run(benchmark)) {
      console.log(`| ${[work, ours, beside, result, target, holds ? 'yes' : '**no**'].join(' | ')} |`);
      if (!holds) process.exitCode = 1;
    }
  }
}

process.once('SIGINT', () => process.exit(130));
void main(process.argv.slice(2));
