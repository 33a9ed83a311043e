import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { ControlPlane } from './sandbox/control-plane';
import { stageDemo, stageWorkload } from './sandbox/demo';
import { desktopCode, prepareProfile, startCodeServer } from './sandbox/editor';
import { helmPrograms, MissingPrograms } from './sandbox/programs';
import { CLI, EXAMPLES } from './sandbox/project';
import { packageExtension } from './sandbox/vsix';

const scratch = mkdtempSync(join(tmpdir(), 'kube-triage-demo-'));
const vsix = join(scratch, 'kube-triage.vsix');
const cleanUps: (() => unknown)[] = [() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 })];
const interrupted = new Promise((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
});

async function demonstrate(): Promise<void> {
  const atTerminal = process.stdin.isTTY && process.stdout.isTTY;
  // First, so that its list of files does not push the findings off the screen.
  if (atTerminal) await packageExtension(vsix);
  console.log('Starting a throwaway control plane on loopback…');
  const plane = await ControlPlane.start().catch(explainMissing);
  // Never the user's own cluster: without a control plane, KUBECONFIG names a file that does not exist.
  const kubeconfig = plane?.kubeconfig ?? join(scratch, 'none');
  const renderers = await helmPrograms().catch(explainMissing);
  const PATH = [...(renderers ? [dirname(renderers.helm)] : []), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, KUBECONFIG: kubeconfig, XDG_CACHE_HOME: scratch };
  if (plane) {
    cleanUps.push(() => plane.stop());
    const [demo] = await Promise.all([stageDemo(plane), stageWorkload(plane)]);
    cleanUps.push(() => demo.stop());
    for (const args of [['doctor'], ['check', 'manifests', 'installs', 'charts'], ['operators']]) await show(args, env);
    await show(['why', 'statefulset/orders', '-n', 'orders'], env);
  } else {
    const logs = readdirSync(join(EXAMPLES, 'logs')).map((name) => join('logs', name));
    await show(['check', 'manifests', 'installs', 'charts', '--offline'], env);
    await show(['logs', ...logs, '--offline'], env);
  }
  if (!atTerminal) return;

  const opened = await openEditor(env).catch(explainMissing);
  if (!opened) return;
  console.log(`\n${opened}\nexamples/README.md says what to try.`);
  if (plane) {
    console.log(`To use this cluster in another terminal: export KUBECONFIG=${plane.kubeconfig}`);
    console.log(`Then kube-triage asks it, and this applies a fixed file: ${plane.programs.kubectl} apply -f FILE`);
  }
  console.log('Press Ctrl-C to stop.');
  await interrupted;
}

async function show(args: readonly string[], env: NodeJS.ProcessEnv): Promise<void> {
  console.log(`\n$ kube-triage ${args.join(' ')}`);
  const command = spawn(process.execPath, [CLI, ...args], {
    cwd: EXAMPLES,
    env,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  const [status] = (await once(command, 'exit')) as [number | null];
  // 1 means findings, which the examples are there to give.
  if (status !== 0 && status !== 1) throw new Error(`kube-triage ${args.join(' ')} could not do its job.`);
}

/** Resolves to a sentence that says where the editor is. */
async function openEditor(env: NodeJS.ProcessEnv): Promise<string> {
  const options = { profile: join(scratch, 'editor'), vsix, env };
  const desktop = desktopCode();
  if (desktop) {
    const flags = await prepareProfile(desktop.command, options);
    await promisify(execFile)(desktop.command, [...flags, '--new-window', EXAMPLES], { env });
    return 'VS Code is opening on examples/, in a profile of its own.';
  }
  const editor = await startCodeServer(options);
  cleanUps.push(() => editor.stop());
  return `The editor is at ${editor.urlOf(EXAMPLES)}`;
}

function explainMissing(error: unknown): undefined {
  if (!(error instanceof MissingPrograms)) throw error;
  console.log(`${error.message}\nGoing on without.`);
  return undefined;
}

async function main(): Promise<void> {
  try {
    await Promise.race([demonstrate(), interrupted]);
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
  for (const cleanUp of cleanUps.toReversed()) await cleanUp();
  process.exit();
}

void main();
