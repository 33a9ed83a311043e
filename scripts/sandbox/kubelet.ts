import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import https from 'node:https';
import type { V1Pod } from '@kubernetes/client-node';
import type { Wire } from '../../src/model/wire';
import type { ControlPlane } from './control-plane';
import { listen } from './processes';

const NODE = 'sandbox-node';

interface Line {
  readonly time: Date;
  readonly text: string;
}

/** What one container printed, in this run and the one before. */
export class ContainerLog {
  private lines: Line[] = [];
  private previous: Line[] = [];
  private readonly followers = new Map<ServerResponse, (line: Line) => string>();

  get followerCount(): number {
    return this.followers.size;
  }

  /** Takes whole lines. */
  write(text: string): void {
    const time = new Date();
    const lines = text
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => ({ time, text: line }));
    for (const line of lines) this.lines.push(line);
    for (const [response, format] of this.followers) response.write(lines.map(format).join(''));
  }

  restart(): void {
    [this.previous, this.lines] = [this.lines, []];
    for (const response of this.followers.keys()) response.end();
    this.followers.clear();
  }

  serve(query: URLSearchParams, response: ServerResponse): void {
    const format = ({ time, text }: Line): string =>
      query.get('timestamps') === 'true' ? `${time.toISOString().replace('Z', '000000Z')} ${text}\n` : `${text}\n`;
    const previous = query.get('previous') === 'true';
    const since = new Date(query.get('sinceTime') ?? 0);
    const all = previous ? this.previous : this.lines;
    const tail = all.slice(Math.max(0, all.length - Number(query.get('tailLines') ?? Infinity)));
    response.flushHeaders();
    response.write(
      tail
        .filter(({ time }) => time >= since)
        .map(format)
        .join(''),
    );
    if (previous || query.get('follow') !== 'true') {
      response.end();
      return;
    }
    this.followers.set(response, format);
    response.once('close', () => this.followers.delete(response));
  }
}

/** Stands in for a kubelet, which needs a container runtime. Logs still travel through the real API server. */
export class Kubelet {
  private readonly logs = new Map<string, ContainerLog>();
  private readonly server: https.Server;

  private constructor(private readonly plane: ControlPlane) {
    const tls = { cert: readFileSync(plane.certificateFile), key: readFileSync(plane.keyFile) };
    this.server = https.createServer(tls, (request, response) => {
      const { pathname, searchParams } = new URL(request.url ?? '', plane.server);
      const [namespace = '', pod = '', container = ''] = pathname.split('/').slice(2);
      this.logOf(namespace, pod, container).serve(searchParams, response);
    });
  }

  static async start(plane: ControlPlane): Promise<Kubelet> {
    const kubelet = new Kubelet(plane);
    await plane.request('POST', '/api/v1/nodes', {
      metadata: { name: NODE },
      status: {
        addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
        daemonEndpoints: { kubeletEndpoint: { Port: await listen(kubelet.server.unref()) } },
        conditions: [{ type: 'Ready', status: 'True', reason: 'KubeletReady' }],
      },
    });
    return kubelet;
  }

  logOf(namespace: string, pod: string, container: string): ContainerLog {
    const key = [namespace, pod, container].join('/');
    const log = this.logs.get(key) ?? new ContainerLog();
    this.logs.set(key, log);
    return log;
  }

  /** Creates the pod on this node, Running and Ready unless its status says otherwise. Returns its first container's log. */
  async runPod({ metadata = {}, spec, status }: Wire<V1Pod>): Promise<ContainerLog> {
    const { namespace = 'default', name = '' } = metadata;
    const containers = spec?.containers ?? [{ name: 'manager', image: 'example.com/operator:1' }];
    const pods = `/api/v1/namespaces/${namespace}/pods`;
    const created = await this.plane.request('POST', pods, { metadata, spec: { ...spec, containers, nodeName: NODE } });
    if (created.status !== 201) throw new Error(created.text);
    const running = {
      imageID: '',
      ready: true,
      restartCount: 0,
      state: { running: { startedAt: new Date().toISOString() } },
    };
    await this.setStatus(namespace, name, {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: 'True' }],
      containerStatuses: containers.map(({ name, image = '' }) => ({ name, image, ...running })),
      ...status,
    });
    return this.logOf(namespace, name, containers[0]?.name ?? '');
  }

  async setStatus(namespace: string, pod: string, status: Wire<V1Pod>['status']): Promise<void> {
    const path = `/api/v1/namespaces/${namespace}/pods/${pod}/status`;
    const answer = await this.plane.request(
      'PATCH',
      path,
      { status },
      { 'content-type': 'application/merge-patch+json' },
    );
    if (answer.status !== 200) throw new Error(answer.text);
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
