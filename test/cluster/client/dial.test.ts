import dns from 'node:dns';
import net from 'node:net';
import { afterEach, expect, test, vi } from 'vitest';
import { freePort } from '../../../scripts/sandbox/processes';
import { failureOf, kubeconfigOf, open, webServer } from '../../support/servers/connections';

afterEach(() => vi.restoreAllMocks());

const apiServer = () => webServer((_, response) => response.end('{"kind":"APIVersions"}'));
const verify = (port: string | number) =>
  open({ kubeconfig: kubeconfigOf({ server: `http://dual.invalid:${port}` }) }).verify();

/**
 * Gives every name these addresses. `route` stands for the network: it is called for each attempt, and only `arrive`
 * makes a real connection. Returns the sockets by address.
 */
function network(addresses: string[], route: (address: string, arrive: () => void, socket: net.Socket) => void) {
  const found = addresses.map((address) => ({ address, family: net.isIP(address) }));
  vi.spyOn(dns, 'lookup').mockImplementation((_name, _options, done) => void setImmediate(done, null, found));
  const sockets = new Map<string, net.Socket>();
  vi.spyOn(net, 'connect').mockImplementation(({ host, port }) => {
    const socket = new net.Socket();
    sockets.set(host, socket);
    route(host, () => socket.connect(port, '127.0.0.1'), socket);
    return socket;
  });
  return sockets;
}

const unreachable = (socket: net.Socket) =>
  socket.destroy(Object.assign(new Error('no route'), { code: 'ENETUNREACH' }));

test('a slow address is not given up for one that then fails', async () => {
  const { port } = new URL(await apiServer());
  let slow: () => void;
  network(['127.0.0.1', '::1'], (address, arrive, socket) => {
    if (address === '127.0.0.1') slow = arrive;
    else unreachable(socket).once('close', slow);
  });
  await verify(port);
});

test('a silent family does not hold up the other, and its socket is closed', async () => {
  const { port } = new URL(await apiServer());
  const sockets = network(['::1', '::2', '127.0.0.1'], (address, arrive) => address === '127.0.0.1' && arrive());
  await verify(port);
  expect([...sockets.keys()].slice(0, 2)).toEqual(['::1', '127.0.0.1']);
  expect(sockets.get('::1')!.destroyed).toBe(true);
});

test('where all fail, a refusal says more than a family without a route', async () => {
  const port = await freePort();
  network(['::1', '127.0.0.1'], (address, arrive, socket) => (address === '::1' ? unreachable(socket) : arrive()));
  expect(await failureOf(verify(port))).toMatchObject({ title: 'Connection refused' });
});
