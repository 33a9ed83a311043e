import { type ChildProcess, execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { end, freePort, launch, waitFor } from './processes';
import { type KubernetesPrograms, kubernetesPrograms } from './programs';

export interface ControlPlaneOptions {
  /** A kubernetes-server version on conda-forge. */
  readonly version?: string;
  /** More flags for kube-apiserver. */
  readonly flags?: readonly string[];
  /** Refuses a pod whose ServiceAccount does not exist. A controller must then make the `default` accounts. */
  readonly checksAccounts?: boolean;
}

interface Answer {
  readonly status: number;
  readonly headers: IncomingMessage['headers'];
  readonly text: string;
  readonly json: unknown;
}

interface KubeconfigOptions {
  readonly context?: string;
  readonly namespace?: string;
  readonly user?: object;
  readonly cluster?: object;
}

/** A real etcd and kube-apiserver on loopback, in a folder that goes when they stop. */
export class ControlPlane {
  readonly folder = mkdtempSync(join(tmpdir(), 'kube-triage-'));
  readonly token = randomUUID();
  /** kube-apiserver signs these itself; the certificate file also holds its authority. */
  readonly certificateFile = this.path('apiserver.crt');
  readonly keyFile = this.path('apiserver.key');
  readonly server: string;
  /** For an administrator, in the context `sandbox`. */
  readonly kubeconfig: string;
  private readonly agent = new https.Agent({ keepAlive: true, maxSockets: 8 });
  private readonly children: ChildProcess[] = [];
  private apiServer: ChildProcess | undefined;
  private apiServerFlags: readonly string[] = [];

  private constructor(
    readonly programs: KubernetesPrograms,
    readonly port: number,
  ) {
    this.server = `https://127.0.0.1:${port}`;
    this.kubeconfig = this.writeKubeconfig();
  }

  static async start({ version, flags = [], checksAccounts }: ControlPlaneOptions = {}): Promise<ControlPlane> {
    const plane = new ControlPlane(await kubernetesPrograms(version), await freePort());
    try {
      const admission = checksAccounts ? [] : ['--disable-admission-plugins=ServiceAccount'];
      const etcd = `--etcd-servers=${await plane.startEtcd()}`;
      plane.apiServerFlags = [etcd, ...plane.prepareApiServer(), ...admission, ...flags];
      await plane.startApiServer();
      return plane;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  /** Runs a program until the control plane stops. */
  run(program: keyof KubernetesPrograms, args: readonly string[], logFile = this.path(`${program}.log`)): ChildProcess {
    const child = launch(this.programs[program], args, logFile);
    this.children.push(child);
    return child;
  }

  async startApiServer(): Promise<void> {
    const child = (this.apiServer = this.run('kube-apiserver', this.apiServerFlags));
    const answers = async (path: string): Promise<boolean> => (await this.request('GET', path)).status === 200;
    await waitFor(
      'kube-apiserver',
      async () => child.exitCode !== null || ((await answers('/readyz')) && answers('/api/v1/namespaces/default')),
      150_000,
    );
    if (child.exitCode !== null) {
      throw new Error(`kube-apiserver ended: ${readFileSync(this.path('kube-apiserver.log'), 'utf8').slice(-2000)}`);
    }
  }

  async stopApiServer(): Promise<void> {
    if (this.apiServer) await end(this.apiServer);
  }

  async stop(): Promise<void> {
    this.agent.destroy();
    await Promise.all(this.children.map((child) => end(child)));
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Sends as the administrator. A string body is sent as YAML. */
  async request(method: string, path: string, body?: object | string, headers: object = {}): Promise<Answer> {
    const request = https.request(this.server + path, {
      method,
      agent: this.agent,
      ca: readFileSync(this.certificateFile),
      headers: {
        authorization: `Bearer ${this.token}`,
        'content-type': typeof body === 'string' ? 'application/yaml' : 'application/json',
        ...headers,
      },
    });
    request.end(typeof body === 'object' ? JSON.stringify(body) : body);
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const answer = await text(response);
    const json: unknown = answer.startsWith('{') ? JSON.parse(answer) : undefined;
    return { status: response.statusCode ?? 0, headers: response.headers, text: answer, json };
  }

  /** Resolves to kubectl's output, and rejects with its complaint. */
  async kubectl(args: readonly string[], input?: string): Promise<string> {
    const common = ['--kubeconfig', this.kubeconfig, '--cache-dir', this.path('kubectl-cache')];
    const run = promisify(execFile)(this.programs.kubectl, [...common, ...args], { maxBuffer: Infinity });
    run.child.stdin?.end(input);
    return (await run).stdout;
  }

  /** Applies YAML or objects, and waits until the CRDs among them are in discovery and in OpenAPI. */
  async apply(...manifests: readonly (string | object)[]): Promise<void> {
    const yaml = manifests.map((manifest) => (typeof manifest === 'string' ? manifest : JSON.stringify(manifest)));
    const input = `---\n${yaml.join('\n---\n')}`;
    const names = await this.kubectl(['apply', '--server-side', '--force-conflicts', '-o', 'name', '-f', '-'], input);
    const definitions = [...names.matchAll(/^customresourcedefinition[^/]*\/(.+)$/gm)];
    await Promise.all(definitions.map(([, name = '']) => waitFor(`CRD ${name}`, () => this.publishes(name))));
  }

  /** Writes a kubeconfig for this server, by default the administrator's, and returns its path. */
  writeKubeconfig({ context = 'sandbox', namespace, user, cluster }: KubeconfigOptions = {}): string {
    const file = this.path(`kubeconfig-${randomUUID()}`);
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': context,
      contexts: [{ name: context, context: { cluster: context, user: context, namespace } }],
      clusters: [
        { name: context, cluster: cluster ?? { server: this.server, 'certificate-authority': this.certificateFile } },
      ],
      users: [{ name: context, user: user ?? { token: this.token } }],
    };
    writeFileSync(file, stringify(config), { mode: 0o600 });
    return file;
  }

  /** A kubeconfig that logs in as an existing ServiceAccount. */
  async kubeconfigOf(namespace: string, serviceAccount: string): Promise<string> {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${serviceAccount}/token`;
    const { json, status, text } = await this.request('POST', path, { spec: { expirationSeconds: 86_400 } });
    if (status !== 201) throw new Error(text);
    return this.writeKubeconfig({ namespace, user: { token: (json as { status: { token: string } }).status.token } });
  }

  private async publishes(definition: string): Promise<boolean> {
    const { json } = await this.request('GET', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${definition}`);
    const { group, names, versions } = (json as { spec: DefinitionSpec }).spec;
    for (const { name } of versions.filter(({ served }) => served)) {
      const discovery = await this.request('GET', `/apis/${group}/${name}`);
      const v3 = await this.request('GET', `/openapi/v3/apis/${group}/${name}`);
      const hasV3 = (await this.request('GET', '/openapi/v3')).status === 200;
      const openApi = hasV3 ? v3 : await this.request('GET', '/openapi/v2');
      if (![discovery, openApi].every(({ text }) => text.includes(`"${names.kind}"`))) return false;
    }
    return true;
  }

  /** Another process may take one of its ports before it has started, so it gets more than one try. */
  private async startEtcd(tries = 3): Promise<string> {
    const [clients, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    const child = this.run('etcd', [
      ...['--name', 'sandbox', '--data-dir', this.path(`etcd-${tries}`), '--initial-cluster', `sandbox=${peers}`],
      ...['--listen-client-urls', clients, '--advertise-client-urls', clients],
      ...['--listen-peer-urls', peers, '--initial-advertise-peer-urls', peers],
    ]);
    const log = (): string => readFileSync(this.path('etcd.log'), 'utf8');
    await waitFor('etcd', () => child.exitCode !== null || log().includes('ready to serve client requests'));
    if (child.exitCode === null) return clients;
    if (tries > 1) return this.startEtcd(tries - 1);
    throw new Error(`etcd ended: ${log().slice(-2000)}`);
  }

  private prepareApiServer(): string[] {
    const [tokens, signingKey] = [this.path('tokens.csv'), this.path('service-accounts.key')];
    writeFileSync(tokens, `${this.token},admin,admin,system:masters\n`);
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(signingKey, privateKey.export({ type: 'sec1', format: 'pem' }));
    return Object.entries({
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': this.port,
      'cert-dir': this.folder,
      'token-auth-file': tokens,
      'authorization-mode': 'RBAC',
      'service-account-issuer': this.server,
      'service-account-key-file': signingKey,
      'service-account-signing-key-file': signingKey,
      'allow-privileged': true,
      // With Services on loopback too, a webhook or an APIService cannot make the server dial another machine.
      'service-cluster-ip-range': '127.1.0.0/16',
      'endpoint-reconciler-type': 'none',
      'kubelet-preferred-address-types': 'InternalIP',
      // This plugin is what refuses blockOwnerDeletion, as on OpenShift.
      'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
    }).map(([flag, value]) => `--${flag}=${String(value)}`);
  }
}

interface DefinitionSpec {
  readonly group: string;
  readonly names: { readonly kind: string };
  readonly versions: readonly { readonly name: string; readonly served: boolean }[];
}
