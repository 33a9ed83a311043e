import { once } from 'node:events';
import { availableParallelism, devNull, homedir, tmpdir } from 'node:os';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { existsSync } from 'node:fs';
import pLimit from 'p-limit';
import { ExpectedError } from '../../model/errors';

export interface RendererLimits {
  readonly seconds: number;
  readonly outputMiB: number;
}

const LIMITS: RendererLimits = { seconds: 30, outputMiB: 64 };
/** Nothing can listen on port 0, so every request through this proxy fails at once. */
const NO_NETWORK = 'http://127.0.0.1:0';

/** Files that would make a renderer fetch something are not rendered. This is for those that were not recognised. */
const SEALED = {
  ...{ HTTP_PROXY: NO_NETWORK, HTTPS_PROXY: NO_NETWORK, NO_PROXY: '' },
  ...{ http_proxy: NO_NETWORK, https_proxy: NO_NETWORK, no_proxy: '' },
  GIT_ALLOW_PROTOCOL: 'none',
  KUBECONFIG: devNull,
  HELM_NO_PLUGINS: '1',
  HELM_DEBUG: '0',
  KUBERC: 'off',
};

const inTurn = pLimit(availableParallelism());

/** The renderer gave no answer, so nothing is known of the files. */
export class NoAnswer extends ExpectedError {}
export class MissingProgram extends NoAnswer {}

export interface RendererOutput {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program from `PATH`, without the network, the cluster or plugins. */
export function runRenderer(
  program: string,
  args: readonly string[],
  signal: AbortSignal,
  limits = LIMITS,
): Promise<RendererOutput> {
  return inTurn(async () => {
    const { default: spawn } = await import('cross-spawn');
    signal.throwIfAborted();
    const child = spawn(program, args, {
      // Not the repository, where Windows, or a relative entry of PATH, would look for the program.
      cwd: existsSync(homedir()) ? homedir() : tmpdir(),
      env: { ...process.env, ...SEALED },
      stdio: ['ignore', 'pipe', 'pipe'],
      windowsHide: true,
    });
    const stop = new AbortController();
    const abort = (): void => stop.abort(signal.reason);
    const exceed = (limit: string): void =>
      stop.abort(new NoAnswer(`${program} was stopped at the limit of ${limit}.`));
    const timer = setTimeout(exceed, limits.seconds * 1000, `${limits.seconds} s`);
    signal.addEventListener('abort', abort);
    let bytes = 0;
    const collect = (stream: Readable | null): Buffer[] => {
      const chunks: Buffer[] = [];
      stream?.on('data', (chunk: Buffer) => {
        if ((bytes += chunk.length) > limits.outputMiB * 2 ** 20) exceed(`${limits.outputMiB} MiB of output`);
        else chunks.push(chunk);
      });
      return chunks;
    };
    const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
    try {
      const [status, killedBy] = (await once(child, 'close', { signal: stop.signal })) as [
        number | null,
        string | null,
      ];
      if (killedBy) throw new NoAnswer(`${program} was ended by ${killedBy}.`);
      const complaint = stripVTControlCharacters(Buffer.concat(stderr).toString());
      return { ok: status === 0, stdout: Buffer.concat(stdout).toString(), stderr: complaint };
    } catch (error) {
      stop.signal.throwIfAborted();
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code === 'ENOENT') throw new MissingProgram(`${program} is not on PATH.`);
      throw syscall ? new NoAnswer(`${program} could not be started (${code ?? syscall}).`) : error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      child.kill('SIGKILL');
      // A child of the program may still hold the pipes open.
      for (const stream of [child.stdout, child.stderr]) stream?.destroy();
    }
  });
}
