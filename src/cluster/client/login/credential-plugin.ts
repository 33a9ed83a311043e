import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import { parseDocument } from 'yaml';
import { pluginFailed, type PluginFault } from '../../../diagnostics/connection/login';
import { ConnectionError } from '../../errors';
import { clusterAuthority, isKeyPair } from '../kubeconfig/certificates';
import type { Context } from '../kubeconfig/context';
import type { ExecEntry } from '../kubeconfig/kubeconfig-file';
import type { Limits } from '../timing/limits';
import { withSignals } from '../timing/signals';
import { findProgram } from './find-program';
import { MaskedEcho } from './masked-echo';
import { policyFault } from './plugin-policy';

const MAX_OUTPUT = 2 ** 20;
const DRAIN_OUTPUT_MS = 200;

/** The status of an ExecCredential. */
export interface PluginCredential {
  readonly token?: string;
  readonly clientCertificateData?: string;
  readonly clientKeyData?: string;
  readonly expirationTimestamp?: string;
}

/** Runs a kubeconfig's `exec` once. As under kubectl, it may ask the user at a terminal, and what it says is shown. */
export async function runPlugin(
  exec: ExecEntry,
  context: Context,
  limits: Limits,
  signal: AbortSignal,
): Promise<PluginCredential> {
  const { command = '', args = [] } = exec;
  const failure = (fault: PluginFault): ConnectionError => new ConnectionError(pluginFailed(command, fault));
  const forbidden = policyFault(command, context.env);
  if (forbidden) throw failure(forbidden);
  // A PATH in the plugin's own `env` is for the programs that it starts.
  const program = findProgram(command, context.env);
  if (!program) throw failure({ kind: 'missing', installHint: exec.installHint });
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) {
    throw failure({ kind: 'failed', how: 'needs a terminal (interactiveMode: Always)', words: '' });
  }

  // Someone who sees a login address needs time to open it, even when standard input is a pipe.
  const limitMs = interactive || isatty(2) ? limits.pluginAtTerminal : limits.plugin;
  const env = pluginEnvironment(exec, context, interactive);
  const output = { stdout: '', stderr: '' };
  const words = (): string => hideSettings(stripVTControlCharacters(output.stderr), exec);
  const echo = new MaskedEcho(
    (text) => process.stderr.write(text),
    (text) => hideSettings(text, exec),
  );
  const deadline = AbortSignal.timeout(limitMs);
  let child: ChildProcess | undefined;
  let ending: string | undefined;
  try {
    signal.throwIfAborted();
    const started: ChildProcess = (child = spawn(program, args, {
      env,
      // Windows looks for a command in the working folder first, which may be a stranger's repository.
      cwd: process.platform === 'win32' ? homedir() : undefined,
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'pipe'],
      windowsHide: true,
    }));
    for (const name of ['stdout', 'stderr'] as const) {
      started[name]?.setEncoding('utf8').on('data', (chunk: string) => {
        if (output[name].length >= MAX_OUTPUT) return;
        output[name] += chunk;
        if (name === 'stderr') echo.add(chunk);
      });
    }
    ending = await withSignals([signal, deadline], () => endingOf(started));
  } catch (error) {
    signal.throwIfAborted();
    if (deadline.aborted) throw failure({ kind: 'hung', seconds: limitMs / 1000, words: words() });
    // Node gives a code to every refusal to start a program, such as one for a NUL in an argument.
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    if (code === 'ENOENT') throw failure({ kind: 'missing', installHint: exec.installHint });
    ending = `could not be started (${code})`;
  } finally {
    echo.flush();
    child?.kill('SIGKILL');
    child?.stdout?.destroy();
    child?.stderr?.destroy();
  }
  const credential = ending ?? parseCredential(output.stdout, exec);
  if (typeof credential === 'string') throw failure({ kind: 'failed', how: credential, words: words() });
  return credential;
}

/** How the plugin failed, if it did. */
async function endingOf(child: ChildProcess): Promise<string | undefined> {
  const closed = new Promise((resolve) => child.once('close', resolve));
  const [status, signal] = (await once(child, 'exit')) as [number | null, string | null];
  // A browser that the plugin started keeps its pipes open for as long as it runs.
  await Promise.race([closed, sleep(DRAIN_OUTPUT_MS, undefined, { ref: false })]);
  if (status === 0) return undefined;
  return status === null ? `was ended by ${signal ?? 'a signal'}` : `failed with exit status ${status}`;
}

function pluginEnvironment(exec: ExecEntry, { cluster, env }: Context, interactive: boolean): NodeJS.ProcessEnv {
  const authority = clusterAuthority(cluster);
  const clusterInfo = {
    server: cluster.server,
    'tls-server-name': cluster.tlsServerName,
    'insecure-skip-tls-verify': cluster.skipTLSVerify || undefined,
    'certificate-authority-data': authority && Buffer.from(authority).toString('base64'),
    'proxy-url': cluster.proxyUrl,
    'disable-compression': !cluster.compress || undefined,
    config: cluster.pluginConfig ?? null,
  };
  const spec = { cluster: exec.provideClusterInfo ? clusterInfo : undefined, interactive };
  return {
    ...env,
    ...Object.fromEntries((exec.env ?? []).map(({ name = '', value = '' }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion: exec.apiVersion, spec }),
  };
}

/** The credential, or what is wrong with the output, which is never quoted: it is meant to be a secret. */
function parseCredential(stdout: string, { apiVersion }: ExecEntry): PluginCredential | string {
  // kubectl takes YAML here as well as JSON.
  const document = parseDocument(stdout, { uniqueKeys: false });
  const text = (...path: string[]): string | undefined => {
    const value = document.getIn(path);
    return typeof value === 'string' && value ? value : undefined;
  };
  if (document.errors.length || !text('apiVersion')) return 'printed something that is no ExecCredential';
  if (text('apiVersion') !== apiVersion) return `answered in another apiVersion than ${apiVersion ?? ''}`;
  const [token, cert, key] = ['token', 'clientCertificateData', 'clientKeyData'].map((field) => text('status', field));
  if ((cert ?? key) && !isKeyPair(cert, key)) return 'gave a client certificate and a key that do not belong together';
  if (!(token ?? cert)) return 'gave neither a token nor a client certificate';
  const expirationTimestamp = text('status', 'expirationTimestamp');
  return { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp };
}

/** A plugin may repeat the secrets that the kubeconfig passes it, which need not look like secrets. */
function hideSettings(text: string, { env = [], args = [] }: ExecEntry): string {
  const flags = args.flatMap((arg, index) => {
    const [name = '', ...value] = arg.split('=');
    return name.startsWith('-') ? { name, value: value.length ? value.join('=') : args[index + 1] } : [];
  });
  return [...env, ...flags]
    .filter(({ name = '' }) => /(secret|passw(or)?d|token|key)$/i.test(name))
    .reduce((hidden, { value }) => (value ? hidden.replaceAll(value, '[masked]') : hidden), text);
}
