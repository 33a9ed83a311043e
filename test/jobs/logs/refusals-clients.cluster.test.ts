// Real API clients that are no operators, each from a refusal in its own words, through the fix, to its work.
import { Resolver } from 'node:dns/promises';
import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { end, freePort, launch, waitFor } from '../../../scripts/sandbox/processes';
import { clientPrograms } from '../../../scripts/sandbox/programs';
import { Connection } from '../../../src/cluster/client/connection';
import { describeWith, useControlPlane } from '../../support/cluster';
import { account, binding, project, role, rule, yamlOf } from '../../support/refusals';

const SERVICE_IP = '127.1.0.80';
const SHOP = `
apiVersion: v1
kind: Service
metadata: {name: shop, namespace: ops}
spec: {clusterIP: ${SERVICE_IP}, ports: [{name: http, port: 80}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: shop, namespace: ops, labels: {kubernetes.io/service-name: shop}}
addressType: IPv4
ports: [{name: http, port: 8080}]
endpoints: [{addresses: [192.0.2.1], conditions: {ready: true}}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop, namespace: ops}
spec:
  rules:
    - host: shop.example
      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: shop, port: {number: 80}}}}]}
`;

const CLIENTS = {
  coredns: {
    reads: { services: '', namespaces: '', endpointslices: 'discovery.k8s.io' },
    args(kubeconfig, port) {
      const corefile = `${kubeconfig}.Corefile`;
      const plugin = `kubernetes cluster.local {\nkubeconfig ${kubeconfig} sandbox\n}`;
      writeFileSync(corefile, `.:${port} {\nbind 127.0.0.1\n${plugin}\n}\n`);
      return ['-conf', corefile];
    },
    async works(port) {
      const resolver = new Resolver({ timeout: 200, tries: 1 });
      resolver.setServers([`127.0.0.1:${port}`]);
      return (await resolver.resolve4('shop.ops.svc.cluster.local').catch(() => [])).includes(SERVICE_IP);
    },
  },
  traefik: {
    reads: {
      services: '',
      secrets: '',
      nodes: '',
      endpointslices: 'discovery.k8s.io',
      ingresses: 'networking.k8s.io',
      ingressclasses: 'networking.k8s.io',
    },
    args: (_, port) => [
      '--providers.kubernetesingress=true',
      '--global.checknewversion=false',
      '--global.sendanonymoususage=false',
      '--api.insecure=true',
      `--entrypoints.traefik.address=127.0.0.1:${port}`,
      '--entrypoints.web.address=127.0.0.1:0',
    ],
    works: (port) =>
      fetch(`http://127.0.0.1:${port}/api/http/routers`).then(
        async (response) => (await response.text()).includes('shop.example'),
        () => false,
      ),
  },
};

describeWith('cluster', 'clients')('a real client', () => {
  const plane = useControlPlane();
  const lifetime = new AbortController();
  beforeAll(async () => {
    await plane().apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'ops' } });
    await plane().apply(SHOP);
  });
  afterAll(() => lifetime.abort());

  /** Starts it with the right to read all that it needs, but for `lacking`. */
  async function start(program, lacking = undefined) {
    const { reads, args, works } = CLIENTS[program];
    const name = `${program}-${lacking ?? 'whole'}`;
    const rules = Object.entries(reads)
      .filter(([resource]) => resource !== lacking)
      .map(([resource, group]) => rule('list watch', resource, group));
    const installed = yamlOf(account(`ops/${name}`), role(name, rules), binding(name, `ops/${name}`));
    await plane().apply(installed);

    const [kubeconfig, port] = [await plane().kubeconfigOf('ops', name), await freePort()];
    const logFile = plane().path(`${name}.log`);
    const env = { KUBECONFIG: kubeconfig };
    const child = launch((await clientPrograms())[program], args(kubeconfig, port), logFile, { env });
    onTestFinished(() => end(child));
    const connection = Connection.open({ kubeconfig: plane().kubeconfig }, lifetime.signal);
    return {
      ...project({ 'rbac.yaml': installed }, connection),
      log: () => readFileSync(logFile, 'utf8'),
      works: () => works(port),
    };
  }

  test.each(Object.keys(CLIENTS))('%s with all its rules works, and has no refusal', async (program) => {
    const { explain, log, works } = await start(program);
    await waitFor('its work', works);
    expect((await explain(log(), {})).filter(({ code }) => code === 'rbac-forbidden')).toEqual([]);
  });

  test.each(Object.entries(CLIENTS).flatMap(([program, { reads }]) => Object.keys(reads).map((one) => [program, one])))(
    '%s recovers from a missing rule for %s',
    async (program, resource) => {
      const { texts, explain, fix, log, works } = await start(program, resource);
      const refusals = async () => (await explain(log(), {})).filter(({ code }) => code === 'rbac-forbidden');

      await waitFor('the refusal', () => log().includes('forbidden'));
      expect(await refusals()).toMatchObject([
        { state: 'active', severity: 'error', facts: { cause: 'missing-rule', resource } },
      ]);
      expect(await works()).toBe(false);

      expect((await fix(log(), { source: {}, grants: [`list:${resource}`] })).changed).toEqual(['rbac.yaml']);
      await plane().apply(texts['rbac.yaml']);
      await waitFor('its work', works);
      await waitFor('resolved', async () => (await refusals())[0].state === 'resolved');
    },
  );
});
