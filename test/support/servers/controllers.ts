import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { Kubelet } from '../../../scripts/sandbox/kubelet';
import { waitFor } from '../../../scripts/sandbox/processes';
import { Connection } from '../../../src/cluster/client/connection';
import { ClusterCatalog } from '../../../src/cluster/targets/catalog';
import { LogJob } from '../../../src/jobs/logs/log-job';
import { Refusals } from '../../../src/jobs/logs/refusals';
import { ControllerSearch } from '../../../src/jobs/why/controller/controller-search';
import { Workspace } from '../../../src/sources/workspace';
import { useControlPlane } from '../cluster';
import { memoryFiles } from '../memory-files';
import { accountWith, namespaceOf, rule } from './operators';

const HASH = '5f7c9d8b6';

const groupOf = (kind: string) => `${kind.toLowerCase()}.example.com`;
const pluralOf = (kind: string) => `${kind.toLowerCase()}s`;

/** The rules that the small operator needs, by what they are for. */
export function rulesFor(kind: string) {
  return {
    reads: rule(groupOf(kind), pluralOf(kind), 'get', 'list', 'watch'),
    status: rule(groupOf(kind), `${pluralOf(kind)}/status`, 'update'),
    lease: rule('coordination.k8s.io', 'leases', 'get', 'create', 'update'),
    core: { apiGroups: [''], resources: ['secrets', 'configmaps'], verbs: ['get'] },
  };
}

function definitionOf(kind: string) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${pluralOf(kind)}.${groupOf(kind)}` },
    spec: {
      group: groupOf(kind),
      scope: 'Namespaced',
      names: { kind, plural: pluralOf(kind) },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }],
    },
  };
}

interface Install {
  /** Of the Deployment, its ServiceAccount and its ClusterRole. */
  name?: string;
  namespace?: string;
  rules?: object[];
  env?: Record<string, string>;
  replicas?: number;
}

/** A control plane that serves these kinds, on which the small operator can be installed for each. */
export function useSmallOperators(kinds: string[]) {
  const plane = useControlPlane();
  const children = new Set<ReturnType<typeof spawn>>();
  const pods = new Set<string>();
  let kubelet: Kubelet;

  /** Server-side apply, without the cost of starting kubectl. */
  async function apply(...objects) {
    for (const object of objects) {
      const { apiVersion, kind, metadata } = object;
      const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
      const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${scope}/${pluralOf(kind)}/${metadata.name}`;
      const headers = { 'content-type': 'application/apply-patch+yaml' };
      const answer = await plane().request('PATCH', `${path}?fieldManager=kubectl&force=true`, object, headers);
      if (answer.status >= 300) throw new Error(answer.text);
    }
  }

  const pathOf = (kind: string, key: string) =>
    `/apis/${groupOf(kind)}/v1/namespaces/${key.replace('/', `/${pluralOf(kind)}/`)}`;
  const read = async (kind: string, key = 'shop/web') => (await plane().request('GET', pathOf(kind, key))).json;

  beforeAll(async () => {
    kubelet = await Kubelet.start(plane());
    await Promise.all([
      build({
        entryPoints: [new URL('small-operator.mjs', import.meta.url).pathname],
        outfile: plane().path('operator.mjs'),
        ...{ bundle: true, platform: 'node', format: 'esm' },
        banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
      }),
      apply(...['shop', 'other', 'ops'].map(namespaceOf), ...kinds.map(definitionOf)),
    ]);
    for (const kind of kinds) {
      await waitFor(kind, async () => (await plane().request('GET', `/apis/${groupOf(kind)}/v1`)).status === 200);
    }
  });
  afterEach(() => {
    for (const child of children) child.kill('SIGKILL');
    children.clear();
  });
  afterAll(() => kubelet?.stop());

  /** Applies the operator's account, role and Deployment. No pod runs until `start`. */
  async function install(kind: string, options: Install = {}) {
    const { name = `${kind.toLowerCase()}-operator`, namespace = 'ops', replicas = 1, env = {} } = options;
    const labels = { app: name };
    const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
    const container = { name: 'manager', image: 'example.com/manager:1', args: ['--leader-elect'], env: variables };
    const spec = { serviceAccountName: name, containers: [container] };
    const grant = (rules: object[]) => apply(...accountWith(namespace, name, rules));
    await grant(options.rules ?? Object.values(rulesFor(kind)));
    const deployment = {
      ...{ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { namespace, name } },
      spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    };
    await apply(deployment);

    const pod = `${name}-${HASH}-x7k2p`;
    const log = kubelet.logOf(namespace, pod, 'manager');
    const setStatus = (status: object) => kubelet.setStatus(namespace, pod, status);
    async function start() {
      const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${name}-${HASH}`, uid: name, controller: true };
      const metadata = { namespace, name: pod, labels: { ...labels, 'pod-template-hash': HASH } };
      if (!pods.has(pod)) await kubelet.runPod({ metadata: { ...metadata, ownerReferences: [owner] }, spec });
      pods.add(pod);
      const KUBECONFIG = await plane().kubeconfigOf(namespace, name);
      const child = spawn(process.execPath, [plane().path('operator.mjs')], {
        env: { KUBECONFIG, KIND: kind, GROUP: groupOf(kind), POD_NAME: pod, POD_NAMESPACE: namespace, ...env },
      });
      children.add(child);
      let output = '';
      for (const stream of [child.stdout, child.stderr]) {
        createInterface(stream).on('line', (line) => {
          output += `${line}\n`;
          log.write(line);
        });
      }
      const ended = once(child, 'close');
      return {
        ended,
        logs: (pattern: RegExp) => waitFor(`${pattern} in the log of ${pod}`, () => pattern.test(output)),
        stop: () => (child.kill('SIGKILL'), ended),
      };
    }
    return { deployment, pod, log, grant, start, setStatus };
  }

  /** Asks as a new run of the command would. */
  async function search(kind: string, { key = 'shop/web', kubeconfig = plane().kubeconfig, files = {} } = {}) {
    const lifetime = new AbortController();
    const { signal } = lifetime;
    const connection = Connection.open({ kubeconfig }, signal) as Connection;
    const catalog = new ClusterCatalog({ cluster: connection, connection, signal });
    const deps = { connection, catalog, workspace: new Workspace(memoryFiles(files)) };
    const logs = new LogJob({ ...deps, refusals: new Refusals(deps) });
    try {
      const served = (await catalog.ready()).kinds.find((each) => each.kind === kind);
      const report = await new ControllerSearch({ ...deps, logs }).of(served, await read(kind, key), signal);
      return {
        ...report,
        links: report.chain.map(({ object, health, state }) => `${object.kind} ${object.name}: ${health}, ${state}`),
        codes: report.findings.map(({ severity, code }) => `${severity} ${code}`),
      };
    } finally {
      lifetime.abort();
    }
  }

  return {
    ...{ plane, apply, install, search, pathOf },
    create(kind: string, key = 'shop/web', spec = {}) {
      const [namespace, name] = key.split('/');
      return apply({ apiVersion: `${groupOf(kind)}/v1`, kind, metadata: { namespace, name }, spec });
    },
  };
}
