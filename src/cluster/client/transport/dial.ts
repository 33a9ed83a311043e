import dns, { type LookupAddress } from 'node:dns';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { withSignals } from '../timing/signals';

/** How long an address is tried alone, before the next one is tried beside it. */
const HEAD_START_MS = 300;
/** A request gives up sooner. This frees the sockets that it leaves connecting. */
const GIVE_UP_MS = 30_000;
/** Says only that this machine has no route to one family of addresses. */
const NO_ROUTE = /^(ENETUNREACH|EHOSTUNREACH|EADDRNOTAVAIL|EAFNOSUPPORT)$/;

export interface Endpoint {
  readonly host: string;
  readonly port: number;
}

/**
 * Connects to whichever address of the host answers first. Node alone abandons each address after 250 ms, so on a slow
 * link it drops one that works for one that does not.
 */
export async function dial({ host, port }: Endpoint, signal: AbortSignal): Promise<net.Socket> {
  const attempts: Promise<net.Socket>[] = [];
  const sockets: net.Socket[] = [];
  let winner: net.Socket | undefined;
  try {
    const addresses = await withSignals([signal], () => promisify(dns.lookup)(host, { all: true }));
    for (const { address } of alternating(addresses)) {
      const socket = net.connect({ host: address, port, noDelay: true, timeout: GIVE_UP_MS });
      sockets.push(socket);
      const attempt = connected(socket);
      attempts.push(attempt);
      const turn = [Promise.any(attempts), attempt, sleep(HEAD_START_MS, undefined, { ref: false })];
      winner = await withSignals([signal], () => Promise.race(turn).catch(() => undefined));
      if (winner) return winner;
    }
    return (winner = await withSignals([signal], () => Promise.any(attempts)));
  } catch (error) {
    if (!(error instanceof AggregateError)) throw error;
    const errors = error.errors as NodeJS.ErrnoException[];
    throw errors.find(({ code = '' }) => !NO_ROUTE.test(code)) ?? errors[0] ?? error;
  } finally {
    for (const socket of sockets) if (socket !== winner) socket.destroy();
  }
}

/** A pool whose sockets come from `connect`. It adds TLS to them if it is `secure`. */
export function agentOver(
  connect: (server: Endpoint) => Promise<net.Socket>,
  secure: boolean,
  pool: http.AgentOptions,
): http.Agent {
  const agent = new (secure ? https : http).Agent(pool);
  const addTls = agent.createConnection.bind(agent);
  return Object.assign(agent, {
    createConnection(options: https.RequestOptions, done: (error: unknown, socket?: unknown) => void): void {
      connect({ host: options.host ?? '', port: Number(options.port) })
        .then((socket) => (secure ? addTls(Object.assign({ socket }, options)) : socket))
        .then((socket) => done(null, socket), done);
    },
  });
}

async function connected(socket: net.Socket): Promise<net.Socket> {
  const giveUp = (): void => void socket.destroy(Object.assign(new Error('connect timed out'), { code: 'ETIMEDOUT' }));
  await once(socket.once('timeout', giveUp), 'connect');
  return socket.off('timeout', giveUp).setTimeout(0);
}

/** IPv6 and IPv4 in turn, starting with the one that the resolver prefers. */
function alternating(addresses: readonly LookupAddress[]): LookupAddress[] {
  const rank = (one: LookupAddress): number => addresses.filter(({ family }) => family === one.family).indexOf(one);
  return [...addresses].sort((a, b) => rank(a) - rank(b));
}
