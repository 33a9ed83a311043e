import { expect, test } from 'vitest';
import { waitFor } from '../../../scripts/sandbox/processes';
import { describeWith, useControlPlane } from '../../support/cluster';
import { open } from '../../support/servers/connections';
import { useFaultProxy } from '../../support/servers/fault-proxy';

const EXPIRED = { kind: 'Status', code: 410, reason: 'Expired' };

describeWith('cluster')('a watch', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);
  const connect = (limits = {}) => open({ kubeconfig: proxy().kubeconfig, limits });
  const create = (name: string, path: string) => plane().request('POST', path, { metadata: { name } });
  let count = 0;

  /** Watches a new namespace that holds the ConfigMap `old`. */
  async function watch(connection = connect()) {
    const path = `/api/v1/namespaces/watched-${++count}/configmaps`;
    await create(`watched-${count}`, '/api/v1/namespaces');
    await create('old', path);
    const seen: string[] = [];
    void connection.watch<{ metadata: { name: string } }>(
      path,
      { metadataOnly: true },
      {
        page: (items, first, last) =>
          seen.push(`${first && last ? 'list' : 'page'} ${items.map(({ metadata }) => metadata.name)}`),
        event: (type, item) => seen.push(`${type} ${item.metadata.name}`),
      },
    );
    await waitFor('the watch', () => proxy().urls(/watch=true/).length);
    async function add(name: string) {
      await create(name, path);
      await waitFor(name, () => seen.some((line) => line.includes(name)));
    }
    return { seen, add };
  }

  test('costs a list and one request for five minutes', async () => {
    const { seen, add } = await watch();
    await add('new');
    expect(seen).toEqual(['list old', 'ADDED new']);
    expect(proxy().urls()).toEqual([
      expect.stringContaining('limit=500'),
      expect.stringContaining('timeoutSeconds=300'),
    ]);
  });

  test('resumes where a cut connection ended', async () => {
    const { seen, add } = await watch();
    await add('first');
    proxy().dropConnections();
    await add('second');
    expect(seen).toEqual(['list old', 'ADDED first', 'ADDED second']);
  });

  test('notices a connection that died in silence', async () => {
    const { seen, add } = await watch(connect({ quiet: 1000 }));
    await add('first');
    proxy().freezeStreams();
    await add('second');
    expect(seen).toEqual(['list old', 'ADDED first', 'ADDED second']);
  });

  test('notices a server that fell silent behind a tunnel that stays open', async () => {
    const connection = connect({ ping: 300, slow: 100, probe: 1000, quiet: 600_000 });
    const { seen, add } = await watch(connection);
    await add('first');
    proxy().inject('hang');
    proxy().freezeStreams();
    expect((await waitFor('the failure', () => connection.failure)).finding.title).toBe('Connection timed out');
    proxy().heal();
    await add('second');
    expect(seen).toEqual(['list old', 'ADDED first', 'ADDED second']);
  });

  test.each([
    ['an event', { status: 200, body: `${JSON.stringify({ type: 'ERROR', object: EXPIRED })}\n` }],
    ['a status', { status: 410, body: EXPIRED }],
  ])('lists again when %s says that its version has expired', async (_, fault) => {
    proxy().inject(fault, { match: /watch=true/, times: 1 });
    const { seen, add } = await watch();
    await waitFor('the second watch', () => proxy().urls(/watch=true/).length === 2);
    await add('new');
    expect(seen).toEqual(['list old', 'list old', 'ADDED new']);
  });

  test.each([
    'not JSON',
    '{"type": "ADDED", "object": "a"}',
    '{"type": "ERROR", "object": {"code": 500, "details": {"causes": "none"}}}',
    '{"type": "ERROR", "object": {"code": 500, "details": {"causes": null}}}',
  ])('goes on after the event %s', async (line) => {
    proxy().inject({ status: 200, body: `${line}\n` }, { match: /watch=true/, times: 1 });
    const { seen, add } = await watch();
    await add('new');
    expect(seen).toEqual(['list old', 'ADDED new']);
  });

  test('backs off from watches that end at once', async () => {
    proxy().inject({ status: 200, body: '' }, { match: /watch=true/ });
    await watch();
    await waitFor('three tries', () => proxy().urls(/watch=true/).length === 3);
    const [first, second, third] = proxy().requests.filter(({ url }) => url.includes('watch=true'));
    expect(second.time - first.time).toBeGreaterThanOrEqual(490);
    expect(third.time - second.time).toBeGreaterThanOrEqual(990);
  });

  test('outlives an API server that is killed and restarted', async () => {
    const connection = connect();
    const { seen, add } = await watch(connection);
    await plane().stopApiServer();
    expect((await waitFor('the failure', () => connection.failure)).finding.code).toBe('apiserver-unreachable');
    await plane().startApiServer();
    await add('new');
    expect(seen.at(-1)).toMatch(/^(ADDED new|list new,old)$/);
    expect(connection.failure).toBeUndefined();
  });
});
