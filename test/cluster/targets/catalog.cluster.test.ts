import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { waitFor } from '../../../scripts/sandbox/processes';
import { namespaceUser } from '../../../scripts/sandbox/users';
import { openWindow, pollsSeenBy, resourceOf } from '../../support/catalog';
import { describeWith, useControlPlane } from '../../support/cluster';
import { useFaultProxy } from '../../support/servers/fault-proxy';
import { definitionOf } from '../../support/repository';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const FILES = {
  'good.yaml': `${resourceOf('Widget', 'v1')}\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}`,
  'slip.yaml': resourceOf('Widget', 'v1', '{sise: 1}'),
  'old.yaml': resourceOf('Widget', 'v1beta1'),
  'gone.yaml': resourceOf('Widget', 'v1alpha1'),
  'job.yaml': 'apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nspec: {sise: 1}\n# kube-triage: partial',
  'gadget.yaml': resourceOf('Gadget', 'v1'),
};
const SLIP = ['error unknown-field 4: sise'];
const QUICK = { slow: 200, probe: 3000, silence: 500 };

describeWith('cluster')('the catalog of a cluster', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);
  /** A context of its own has an empty cache. */
  const newContext = () => proxy().writeKubeconfig({ context: `c-${randomUUID()}` });
  const open = (kubeconfig = newContext(), options = {}) => openWindow(kubeconfig, { files: FILES, ...options });
  const shows = (window, path, expected) =>
    expect.poll(() => window.shown(path), { timeout: 25_000 }).toEqual(expected);

  beforeAll(async () => {
    const deprecated = { deprecated: true, deprecationWarning: 'Widgets are "v1" now.' };
    await plane().apply(definitionOf('Widget', { v1: {}, v1beta1: deprecated, v1alpha1: { served: false } }));
    await plane().request('POST', CRDS, definitionOf('Relic', { v1: { served: false } }));
  });

  describe('asks for little', () => {
    test('discovery, the schemas in use and one list for a custom kind, but never a Secret', async () => {
      const kubeconfig = newContext();
      expect(await open(kubeconfig).squiggles('good.yaml')).toEqual([]);
      expect(
        proxy()
          .urls()
          .map((url) => url.replace(/hash=\w+/, 'hash'))
          .sort(),
      ).toEqual([
        '/api',
        '/apis',
        '/apis/example.com/v1/namespaces/default/widgets?limit=1',
        '/openapi/v3',
        '/openapi/v3/api/v1?hash',
        '/openapi/v3/apis/example.com/v1?hash',
      ]);

      proxy().reset();
      expect(await open(kubeconfig).squiggles('slip.yaml')).toEqual(SLIP);
      expect(proxy().urls(/hash/)).toEqual([]);
    });

    test('two requests for a poll, and no news when nothing changed', async () => {
      const window = open(newContext(), { pollMs: 100 });
      await window.findings('good.yaml');
      const listener = vi.fn();
      window.catalog.stores.onDidChange(listener);
      proxy().reset();
      window.catalog.watch();
      const polls = await waitFor('polls', () => pollsSeenBy(proxy()));
      expect(polls.at(-1)).toEqual(['/apis', '/openapi/v3']);
      expect(listener).not.toHaveBeenCalled();
    });

    test('nothing for each letter of a kind that is being typed', async () => {
      const { job } = open();
      const type = (kind) => job.check({ uri: 'untitled:1', text: resourceOf(kind, 'v1') });
      await type('R');
      proxy().reset();
      for (const kind of ['Re', 'Rel', 'Reli', 'Relic']) await type(kind);
      expect(proxy().urls()).toEqual([]);
    });

    test('nothing offline', async () => {
      expect(await open(newContext(), { offline: true }).squiggles('job.yaml')).toEqual(SLIP);
      expect(proxy().urls()).toEqual([]);
    });
  });

  describe('knows what discovery leaves out', () => {
    test("a CRD's deprecation text and its unserved versions", async () => {
      const window = open(newContext(), { files: { ...FILES, 'relic.yaml': resourceOf('Relic', 'v1') } });
      expect(await window.findings('old.yaml')).toMatchObject([
        { code: 'api-deprecated', message: 'Widgets are "v1" now.', fixes: [{ safe: true }] },
      ]);
      for (const path of ['gone.yaml', 'relic.yaml']) {
        expect((await window.findings(path))[0].message).toContain('served: false');
      }
    });

    test('a user with only view gets the same verdicts, with less detail', async () => {
      const window = open(await namespaceUser(plane(), 'view', 'shop'));
      expect(await window.squiggles('slip.yaml')).toEqual(SLIP);
      expect(await window.squiggles('gone.yaml')).toEqual(['error kind-not-served 1: example.com/v1alpha1']);
      expect(await window.squiggles('old.yaml')).toEqual([]);
    });
  });

  describe('follows CRDs', () => {
    async function installChangeAndRemove(window) {
      window.catalog.watch();
      await shows(window, 'gadget.yaml', ['error kind-not-served']);
      await plane().apply(definitionOf('Gadget', { v1: {} }));
      await shows(window, 'gadget.yaml', []);
      await plane().apply(definitionOf('Gadget', { v1: { spec: { size: { type: 'string' } } } }));
      await shows(window, 'gadget.yaml', ['error wrong-type']);
      await plane().kubectl(['delete', 'crd', 'gadgets.example.com']);
      await shows(window, 'gadget.yaml', ['error kind-not-served']);
    }

    test('by a watch, though the first one has expired', async () => {
      proxy().inject({ status: 410 }, { match: /watch=/, times: 1 });
      await installChangeAndRemove(open(newContext(), { pollMs: 600_000 }));
    });

    test('by the poll, for a user who may not watch them', async () => {
      await installChangeAndRemove(open(await namespaceUser(plane(), 'view', 'shop'), { pollMs: 200 }));
    });

    test('back to an earlier schema, whose hash the index still gave when the later one was fetched', async () => {
      const indexWith = async (type) => {
        await plane().apply(definitionOf('Gadget', { v1: { spec: { size: { type } } } }));
        return waitFor(`a size of type ${type}`, async () => {
          const { json } = await plane().request('GET', '/openapi/v3');
          const { components } = (await plane().request('GET', json.paths['apis/example.com/v1'].serverRelativeURL))
            .json;
          return components.schemas['com.example.v1.Gadget'].properties.spec.properties.size.type === type && json;
        });
      };
      onTestFinished(() => plane().kubectl(['delete', 'crd', 'gadgets.example.com']));
      const outdated = await indexWith('string');
      await indexWith('integer');
      proxy().inject({ status: 200, body: outdated }, { match: /^\/openapi\/v3$/, times: 1 });
      const window = open();
      expect(await window.squiggles('gadget.yaml')).toEqual([]);
      expect(await indexWith('string')).toEqual(outdated);
      await window.catalog.refresh();
      expect(await window.findings('gadget.yaml')).toMatchObject([{ code: 'wrong-type' }]);
    });
  });

  describe('without its cluster', () => {
    test('uses the cache with its age, and the bundled schema of a kind that was never cached', async () => {
      const kubeconfig = newContext();
      await open(kubeconfig).findings('slip.yaml');
      const window = open(kubeconfig, { offline: true });
      expect(await window.findings('slip.yaml')).toMatchObject([
        { severity: 'error', message: expect.stringMatching(/\(cached \d+ s ago\)/) },
      ]);
      expect(await window.findings('job.yaml')).toMatchObject([
        { severity: 'error', message: expect.stringContaining('(bundled catalog)') },
      ]);
    });

    test('gives a first verdict from the cache while the cluster is silent', async () => {
      const kubeconfig = newContext();
      await open(kubeconfig).findings('slip.yaml');
      proxy().inject('hang');
      const window = open(kubeconfig);
      window.catalog.watch();
      await shows(window, 'slip.yaml', ['error unknown-field']);
      expect(window.connection.failure).toBeUndefined();
    });

    test('goes on from the cache to the live answer by itself', async () => {
      const kubeconfig = newContext();
      await open(kubeconfig).findings('slip.yaml');
      const { catalog } = open(kubeconfig);
      const sources = new Set();
      catalog.stores.onDidChange(() => sources.add(catalog.discovery.basis.source));
      catalog.watch();
      await expect.poll(() => [...sources], { timeout: 20_000 }).toEqual(['cache', 'live']);
    });

    test('with no cache it only warns, and it recovers by itself', async () => {
      proxy().stop();
      const window = open(newContext(), { pollMs: 600_000 });
      window.catalog.watch();
      expect(await window.squiggles('job.yaml')).toEqual(['warning unknown-field 4: sise']);
      expect(await window.squiggles('slip.yaml')).toEqual([]);
      await proxy().resume();
      await shows(window, 'slip.yaml', ['error unknown-field']);
      await shows(window, 'job.yaml', ['error unknown-field']);
    });

    test('keeps its verdicts through a restart of the API server', async () => {
      const window = open(plane().kubeconfig, { pollMs: 100 });
      window.catalog.watch();
      await window.findings('good.yaml');
      const seen = new Set();
      window.catalog.stores.onDidChange(() => window.shown('good.yaml').forEach((finding) => seen.add(finding)));
      await plane().stopApiServer();
      await waitFor('the cache', () => window.catalog.discovery.basis.source === 'cache');
      expect(await window.squiggles('slip.yaml')).toEqual(SLIP);
      await plane().startApiServer();
      await waitFor('the cluster', () => window.catalog.discovery.basis.source === 'live');
      await shows(window, 'gadget.yaml', ['error kind-not-served']);
      expect([...seen]).toEqual([]);
    });
  });

  describe('raises no false error, and recovers', () => {
    const FAULTS = ['hang', 'cut', { status: 403 }, { status: 500 }, { status: 200, body: '{}' }];
    const PLACES = [/^\/apis$/, /^\/openapi\/v3\//];

    test.each(PLACES.flatMap((match) => FAULTS.map((fault) => [fault, match])))(
      'from %j on %s',
      async (fault, match) => {
        proxy().inject(fault, { match });
        const window = open(newContext(), { limits: QUICK, pollMs: 200 });
        expect(await window.squiggles('good.yaml')).toEqual([]);
        expect(window.catalog.unavailable).toContain('v1');
        proxy().heal();
        window.catalog.watch();
        await shows(window, 'slip.yaml', ['error unknown-field']);
        await expect.poll(() => window.catalog.unavailable, { timeout: 20_000 }).toEqual([]);
      },
    );

    test.each([
      [{ status: 429, headers: { 'retry-after': '1' } }, /^\/apis$/],
      [{ status: 401 }, /^\/openapi\/v3$/],
      [{ status: 301, headers: { location: '/elsewhere' } }, /hash=/],
      [{ status: 500 }, /limit=1/],
    ])('from one %j on %s', async (fault, match) => {
      proxy().inject(fault, { match, times: 1 });
      expect(await open().squiggles('slip.yaml')).toEqual(SLIP);
    });

    test('from a bug, which is not taken for a cluster that is away', async () => {
      const { catalog, connection, squiggles } = open();
      vi.spyOn(connection, 'json').mockRejectedValueOnce(new TypeError('in discovery'));
      await expect(catalog.refresh()).rejects.toThrow('in discovery');
      expect(catalog.discovery).toBeUndefined();
      await catalog.refresh();

      vi.spyOn(connection, 'json').mockRejectedValueOnce(new TypeError('in a schema'));
      await expect(squiggles('job.yaml')).rejects.toThrow('in a schema');
      expect(catalog.unavailable).toEqual(['batch/v1']);
      await catalog.refresh();
      expect(await squiggles('job.yaml')).toEqual(SLIP);
    });

    test('from a server that is still starting, and lists no CRD yet', async () => {
      const window = open();
      await window.findings('good.yaml');
      proxy().inject({ status: 200, body: { kind: 'APIGroupDiscoveryList', items: [] } }, { match: /^\/apis$/ });
      proxy().inject({ status: 500 }, { match: /^\/readyz/ });
      await window.catalog.refresh();
      expect(window.catalog.discovery.unknown).toContain('example.com/v1');
      expect(await window.squiggles('good.yaml')).toEqual([]);
    });

    test('from a dead API group', async () => {
      await plane().apply({
        apiVersion: 'apiregistration.k8s.io/v1',
        kind: 'APIService',
        metadata: { name: 'v1.dead.example.com' },
        spec: {
          ...{ group: 'dead.example.com', version: 'v1', groupPriorityMinimum: 100, versionPriority: 100 },
          ...{ service: { namespace: 'default', name: 'none' }, insecureSkipTLSVerify: true },
        },
      });
      const files = { 'a.yaml': 'apiVersion: dead.example.com/v1\nkind: Reading\nmetadata: {name: a}' };
      const window = open(newContext(), { files, pollMs: 200 });
      window.catalog.watch();
      await waitFor('the group', () => window.catalog.discovery?.unknown.includes('dead.example.com/v1'));
      expect(await window.squiggles('a.yaml')).toEqual([]);
    });
  });
});
