import { writeFileSync } from 'node:fs';
import { text as readAll } from 'node:stream/consumers';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { waitFor } from '../../../scripts/sandbox/processes';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { Connection } from '../../../src/cluster/client/connection';
import { ApiError, unlessRefused } from '../../../src/cluster/errors';
import { describeWith, useControlPlane } from '../../support/cluster';
import { failureOf, folderWith, open, plugin } from '../../support/servers/connections';
import { useFaultProxy } from '../../support/servers/fault-proxy';

const MAPS = '/api/v1/namespaces/shop/configmaps';
const NAMES = ['a', 'b', 'c', 'd', 'e'];
const IMPATIENT = { slow: 100, probe: 1000 };
const EXPIRED = { kind: 'Status', code: 410, reason: 'Expired', message: 'too old resource version' };

type Named = { metadata: { name: string } };

describeWith('cluster')('a connection', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);
  const connect = (limits = {}) => open({ kubeconfig: proxy().kubeconfig, limits });
  const connectAs = (user: object) => open({ kubeconfig: proxy().writeKubeconfig({ user }) });
  const create = (name: string, path = MAPS, more = {}) =>
    plane().request('POST', path, { metadata: { name }, ...more });
  const namesOf = (items: readonly Named[]) => items.map(({ metadata }) => metadata.name);
  const many = <T>(count: number, ask: () => T) => Promise.all(Array.from({ length: count }, ask));

  beforeAll(async () => {
    await create('shop', '/api/v1/namespaces');
    for (const name of NAMES) await create(name, MAPS, { data: { text: 'ü'.repeat(40_000) } });
  });

  describe('on a good day', () => {
    test('bounds its requests and keeps its sockets', async () => {
      const connection = connect();
      proxy().inject({ delayMs: 20 });
      await many(60, () => connection.json('/version'));
      expect(proxy().requests).toHaveLength(60);
      expect(proxy().mostInFlight).toBeLessThanOrEqual(8);
      expect(proxy().connections).toBeLessThanOrEqual(8);
    });

    test('inflates large answers, and reads warnings', async () => {
      const { headers, text } = await connect().request(MAPS);
      expect(headers['content-encoding']).toBe('gzip');
      expect(JSON.parse(text).items[4].data.text).toBe('ü'.repeat(40_000));
      expect((await connect().request('/api/v1/namespaces/shop/endpoints')).warnings).toEqual([
        expect.stringMatching(/^v1 Endpoints is deprecated.*EndpointSlice$/),
      ]);
    });

    test('lets "not modified" through', async () => {
      const { etag } = (await connect().request('/openapi/v3/api/v1')).headers;
      const again = await connect().request('/openapi/v3/api/v1', { headers: { 'If-None-Match': etag! } });
      expect(again).toMatchObject({ status: 304, text: '' });
    });

    test('lists in pages, and metadata alone if asked', async () => {
      const pages = [];
      for await (const page of connect({ pageSize: 2 }).list<Named>(MAPS, { metadataOnly: true })) pages.push(page);
      expect(pages.map(namesOf)).toEqual([['a', 'b'], ['c', 'd'], ['e']]);
      expect(pages[0][0]).not.toHaveProperty('data');
    });
  });

  describe('when one request fails', () => {
    test.each(['reset', 'cut', { status: 500 }, { status: 503, body: 'no healthy upstream' }] as const)(
      'sends it again after %j, and blames only it if that lasts',
      async (fault) => {
        const connection = connect();
        proxy().inject(fault, { match: /configmaps/, times: 2 });
        expect(namesOf(await connection.all(MAPS))).toEqual(NAMES);

        proxy().inject(fault, { match: /configmaps/ });
        await expect(connection.json(MAPS)).rejects.toBeInstanceOf(ApiError);
        expect(connection.failure).toBeUndefined();
      },
    );

    test.each(['hang', 'stall'] as const)('gives up on a %s while others go on', async (fault) => {
      const connection = connect({ slow: 100, silence: 400 });
      await connection.verify();
      proxy().inject(fault, { match: /configmaps/ });
      await expect(connection.json(MAPS)).rejects.toMatchObject({ status: 504 });
      expect(proxy().urls(/configmaps/)).toHaveLength(2);
      expect(connection.failure).toBeUndefined();
    });

    test('an expected 503 costs one request', async () => {
      proxy().inject({ status: 503 });
      await expect(connect().json('/apis/metrics.k8s.io/v1beta1', { tries: 1 })).rejects.toMatchObject({ status: 503 });
      expect(proxy().requests).toHaveLength(1);
    });

    test('logs that hang take no slot from other requests', async () => {
      const connection = connect({ slow: 60_000, silence: 60_000 });
      proxy().inject('hang', { match: /log$/ });
      void many(20, () => readAll(connection.stream('/api/v1/namespaces/shop/pods/web/log')).catch(() => {}));
      await waitFor('the logs', () => proxy().urls(/log$/).length >= 8);
      await connection.json('/version');
      expect(proxy().urls(/log$/)).toHaveLength(8);
    });

    test('logs that hang make way for other logs', async () => {
      const connection = connect({ slow: 100, silence: 600_000 });
      proxy().inject('hang', { match: /log$/ });
      void many(8, () => readAll(connection.stream('/api/v1/namespaces/shop/pods/web/log')).catch(() => {}));
      expect(await readAll(connection.stream(`${MAPS}/a`))).toContain('ConfigMap');
    });

    test('a stream that is cut says so, and repeats nothing', async () => {
      proxy().inject('cut', { match: /configmaps/ });
      await expect(readAll(connect().stream(`${MAPS}/a`))).rejects.toMatchObject({ status: 502 });
      expect(proxy().urls(/configmaps/)).toHaveLength(1);
    });

    test("a kubelet's or an aggregated API's 401 is not the login's", async () => {
      const connection = connect();
      proxy().inject({ status: 401 }, { match: /metrics/ });
      await expect(connection.json('/apis/metrics.k8s.io/v1beta1')).rejects.toMatchObject({ status: 401 });
      expect(connection.failure).toBeUndefined();
    });

    test('403 and 404 are answers, and are not repeated', async () => {
      const connection = open({ kubeconfig: await namespaceUser(plane(), 'view', 'shop') });
      await expect(connection.json('/api/v1/nodes')).rejects.toMatchObject({ status: 403, reason: 'Forbidden' });
      await expect(connection.watch('/api/v1/nodes', {}, { page() {}, event() {} })).rejects.toMatchObject({
        status: 403,
      });
      expect(connection.failure).toBeUndefined();
      expect(await unlessRefused(connect().json('/apis/absent.example.com/v1'))).toBeUndefined();
      expect(proxy().urls()).toEqual(['/apis/absent.example.com/v1']);
    });

    test('waits out Retry-After', async () => {
      proxy().inject({ status: 429, headers: { 'retry-after': '1' } }, { times: 1 });
      await connect().json('/version');
      const [refused, accepted] = proxy().requests;
      expect(accepted.time - refused.time).toBeGreaterThanOrEqual(990);
    });

    test('a list whose continue token has expired still gives each object once', async () => {
      proxy().inject({ status: 410, body: EXPIRED }, { match: /continue=/, times: 1 });
      expect(namesOf(await connect({ pageSize: 2 }).all(MAPS))).toEqual(NAMES);
    });

    test('refuses an answer over the limit, as inflated', async () => {
      await expect(connect({ answerMiB: 0.1 }).json(MAPS)).rejects.toThrow(/over the limit of 0.1 MiB/);
    });

    test('follows no redirect', async () => {
      proxy().inject(
        { status: 302, headers: { location: `${proxy().server}/elsewhere` }, body: '' },
        { match: /configmaps/ },
      );
      await expect(connect().json(MAPS)).rejects.toThrow(/answered 302/);
      expect(proxy().urls(/elsewhere/)).toEqual([]);
    });
  });

  describe('when the server fails', () => {
    test.each([
      ['reset', 'Connection broken'],
      ['cut', 'Connection broken'],
      ['hang', 'Connection timed out'],
      ['stall', 'Connection timed out'],
      [{ status: 503 }, 'API server failing'],
      [{ status: 403 }, 'Access denied'],
      [{ status: 401 }, 'Login refused'],
    ] as const)('the status tells of %j, and clears by itself', async (fault, title) => {
      const connection = connect(title === 'Connection timed out' ? IMPATIENT : {});
      const titles: unknown[] = [];
      connection.onDidChangeHealth(() => titles.push(connection.failure?.finding.title));
      proxy().inject(fault);
      expect(await failureOf(connection.json('/apis'))).toMatchObject({ title });
      proxy().heal();
      await waitFor('recovery', () => !connection.failure);
      expect(titles).toEqual([title, undefined]);
    });

    test('queued and later requests share one time-out, until the user asks again', async () => {
      const connection = connect(IMPATIENT);
      proxy().inject('hang');
      await many(100, () => failureOf(connection.json('/version')));
      await failureOf(connection.json('/version'));
      expect(proxy().urls(/version/).length).toBeLessThanOrEqual(8);
      await waitFor('a second probe to hang', () => proxy().urls(/^\/api$/).length > 1);

      proxy().heal();
      connection.retryLogin();
      await connection.json('/version');
    });

    test('a long Retry-After is neither waited for nor ignored', async () => {
      const connection = connect();
      proxy().inject({ status: 429, headers: { 'retry-after': '120' } });
      expect(await failureOf(connection.json('/version'))).toMatchObject({ title: 'API server overloaded' });
      await failureOf(connection.json('/version'));
      expect(proxy().urls()).toEqual(['/version', '/api']);
    });

    test('aborting ends what is in flight, queued and watched', async () => {
      const lifetime = new AbortController();
      const connection = Connection.open({ kubeconfig: proxy().kubeconfig }, lifetime.signal) as Connection;
      proxy().inject('hang');
      const watching = connection.watch(MAPS, {}, { page() {}, event() {} });
      const requests = many(20, () => connection.json('/version').catch((error) => error.name));
      await waitFor('requests', () => proxy().requests.length === 8);
      lifetime.abort();
      expect(new Set(await requests)).toEqual(new Set(['AbortError']));
      await watching;
      expect(connection.failure).toBeUndefined();
    });

    test('aborted requests give their slots back', async () => {
      const connection = connect();
      proxy().inject('hang', { match: /configmaps/ });
      await many(20, () => expect(connection.json(MAPS, { signal: AbortSignal.timeout(50) })).rejects.toThrow());
      await connection.json('/version');
    });
  });

  describe('when a token rotates', () => {
    const revoke = (token: string) =>
      proxy().inject({ status: 401 }, { match: ({ headers }) => headers.authorization === `Bearer ${token}` });
    const otherToken = async () => {
      await create('other', '/api/v1/namespaces/shop/serviceaccounts');
      const { text } = await plane().request('POST', '/api/v1/namespaces/shop/serviceaccounts/other/token', {
        spec: {},
      });
      return JSON.parse(text).status.token as string;
    };

    test('tokenFile is read again', async () => {
      const tokenFile = folderWith({ token: plane().token })('token');
      const connection = connectAs({ tokenFile });
      await connection.json('/version');
      writeFileSync(tokenFile, await otherToken());
      revoke(plane().token);
      await many(5, () => connection.json('/version'));
      expect(connection.failure).toBeUndefined();
    });

    test('the plugin runs once for all requests, and once more for the new token', async () => {
      const { user, runs, path } = plugin(`reply({ token: file('token') })`);
      writeFileSync(path('token'), plane().token);
      const connection = connectAs(user);
      await many(20, () => connection.json('/version'));
      expect(runs()).toHaveLength(1);

      writeFileSync(path('token'), await otherToken());
      revoke(plane().token);
      await many(20, () => connection.json('/version'));
      expect(runs()).toHaveLength(2);
    });

    test("a gateway's 403 renews the token too, and the request is sent again", async () => {
      const { user, path } = plugin(`reply({ token: file('token') })`);
      writeFileSync(path('token'), plane().token);
      const connection = connectAs(user);
      await connection.json('/version');
      writeFileSync(path('token'), await otherToken());
      proxy().inject(
        { status: 403, body: { Message: 'User "system:unauthenticated" cannot get resource "clusters"' } },
        { match: ({ headers }) => headers.authorization === `Bearer ${plane().token}` },
      );
      expect(await connection.json('/version')).toHaveProperty('gitVersion');
    });

    test('a plugin whose tokens are refused is given a rest', async () => {
      const { user, runs } = plugin(`reply({ token: 'refused-' + process.pid })`);
      const connection = connectAs(user);
      for (let times = 0; times < 4; times++) {
        expect(await failureOf(connection.json('/version'))).toMatchObject({ code: 'unauthorized' });
      }
      expect(runs()).toHaveLength(2);
    });

    test('the plugin runs again when its token expires', async () => {
      vi.useFakeTimers({ toFake: ['Date'] });
      onTestFinished(() => void vi.useRealTimers());
      const expirationTimestamp = new Date(Date.now() + 600_000);
      const { user, runs } = plugin(`reply(${JSON.stringify({ token: plane().token, expirationTimestamp })})`);
      const connection = connectAs(user);
      for (const expected of [1, 1, 2]) {
        await connection.json('/version');
        expect(runs()).toHaveLength(expected);
        vi.setSystemTime(Date.now() + 400_000);
      }
    });
  });
});
