import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** How to end each child that is still running. */
const running = new Map<ChildProcess, () => void>();
process.once('exit', () => running.forEach((kill) => kill()));

interface LaunchOptions {
  readonly env?: NodeJS.ProcessEnv;
  /** For a program that starts others: it gets a process group, which is ended as a whole. */
  readonly group?: boolean;
}

/** Starts a program that writes to `logFile` and does not outlive this process. */
export function launch(
  program: string,
  args: readonly string[],
  logFile: string,
  { env, group = false }: LaunchOptions = {},
): ChildProcess {
  const log = openSync(logFile, 'a');
  const child = spawn(program, args, { stdio: ['ignore', log, log], env, detached: group });
  closeSync(log);
  const { pid } = child;
  running.set(child, () => (group && pid !== undefined ? process.kill(-pid, 'SIGKILL') : child.kill('SIGKILL')));
  return child.once('exit', () => running.delete(child));
}

export async function end(child: ChildProcess): Promise<void> {
  const kill = running.get(child);
  if (!kill) return;
  kill();
  await once(child, 'exit');
}

/** Listens on loopback, and resolves to the port. */
export async function listen(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** Below those that the system gives to outgoing connections, one of which could take it before its server starts. */
export async function freePort(): Promise<number> {
  return waitFor('a free port', async () => {
    const server = createServer();
    const port = await listen(server, randomInt(12_000, 32_000));
    await once(server.close(), 'close');
    return port;
  });
}

/** Asks again until the answer is truthy. A throw counts as "not yet". */
export async function waitFor<T>(
  what: string,
  ask: () => T | PromiseLike<T>,
  timeoutMs = 60_000,
): Promise<Exclude<T, false | null | undefined>> {
  const deadline = Date.now() + timeoutMs;
  let cause: unknown;
  do {
    try {
      const answer = await ask();
      if (answer) return answer as Exclude<T, false | null | undefined>;
    } catch (error) {
      cause = error;
    }
    await sleep(100);
  } while (Date.now() < deadline);
  throw new Error(`Gave up waiting for ${what}.`, { cause });
}
