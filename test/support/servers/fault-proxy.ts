import { readFileSync } from 'node:fs';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll } from 'vitest';
import type { ControlPlane } from '../../../scripts/sandbox/control-plane';
import { listen } from '../../../scripts/sandbox/processes';

export interface SeenRequest {
  method: string;
  /** With its query. */
  url: string;
  headers: IncomingHttpHeaders;
  time: number;
}

/**
 * `hang` never answers. `reset` closes the socket unanswered. `cut` closes it halfway through the real body, and
 * `stall` falls silent there. An object is answered as it stands, by default with a Status body.
 */
export type Fault =
  | 'hang'
  | 'reset'
  | 'cut'
  | 'stall'
  | { status: number; headers?: Record<string, string>; body?: string | object }
  | { delayMs: number };

interface Rule {
  fault: Fault;
  match: RegExp | ((request: SeenRequest) => boolean);
  times: number;
}

/** Stands before a real API server, records what is asked of it, and breaks what a test tells it to. */
class FaultProxy {
  requests: SeenRequest[] = [];
  /** Connections accepted, and the most requests that were open at once. */
  connections = 0;
  mostInFlight = 0;
  port = 0;
  /** For an administrator, in the context `sandbox`. */
  kubeconfig = '';
  private rules: Rule[] = [];
  private readonly open = new Map<ServerResponse, IncomingMessage | undefined>();
  private readonly agent: https.Agent;
  private readonly listener: https.Server;

  private constructor(private readonly plane: ControlPlane) {
    const cert = readFileSync(plane.certificateFile);
    this.agent = new https.Agent({ keepAlive: true, ca: cert });
    this.listener = https.createServer({ cert, key: readFileSync(plane.keyFile) }, (request, response) => {
      this.handle(request, response).catch(() => response.destroy());
    });
    this.listener.keepAliveTimeout = 0;
    this.listener.on('connection', () => this.connections++);
  }

  static async start(plane: ControlPlane) {
    const proxy = new FaultProxy(plane);
    proxy.port = await listen(proxy.listener);
    proxy.kubeconfig = proxy.writeKubeconfig();
    return proxy;
  }

  get server() {
    return `https://127.0.0.1:${this.port}`;
  }

  writeKubeconfig(options: { context?: string; namespace?: string; user?: object } = {}) {
    const cluster = { server: this.server, 'certificate-authority': this.plane.certificateFile };
    return this.plane.writeKubeconfig({ ...options, cluster });
  }

  /** By default, for every request from now on. A RegExp is tried on the URL. The latest rule that matches wins. */
  inject(fault: Fault, { match = /./, times = Infinity }: Partial<Omit<Rule, 'fault'>> = {}) {
    this.rules.unshift({ fault, match, times });
  }

  heal() {
    this.rules = [];
  }

  /** Heals, and forgets what it has seen. */
  reset() {
    this.heal();
    this.requests = [];
    this.connections = this.mostInFlight = 0;
  }

  urls(match = /./) {
    return this.requests.map(({ url }) => url).filter((url) => match.test(url));
  }

  /** Closes every socket, under watches and followed logs too. */
  dropConnections() {
    this.listener.closeAllConnections();
  }

  /** Answers under way stay open, and nothing more comes through them. */
  freezeStreams() {
    for (const upstream of this.open.values()) upstream?.unpipe();
  }

  /** Refuses connections until `resume`. */
  stop() {
    this.listener.close().closeAllConnections();
    this.agent.destroy();
  }

  async resume() {
    if (!this.listener.listening) await listen(this.listener, this.port);
  }

  private async handle(request: IncomingMessage, response: ServerResponse) {
    const seen = { method: request.method!, url: request.url!, headers: request.headers, time: Date.now() };
    this.requests.push(seen);
    this.mostInFlight = Math.max(this.mostInFlight, this.open.set(response, undefined).size);
    response.once('close', () => this.open.delete(response));

    const fault = this.faultFor(seen);
    if (fault === 'hang') return;
    if (fault === 'reset') return void response.destroy();
    if (typeof fault === 'object' && 'status' in fault) {
      const { status, headers, body = statusBody(status) } = fault;
      response.writeHead(status, { 'content-type': 'application/json', ...headers });
      return void response.end(typeof body === 'string' ? body : JSON.stringify(body));
    }
    if (typeof fault === 'object') await new Promise((resolve) => setTimeout(resolve, fault.delayMs));

    const upstream = await this.forward(request, response);
    response.writeHead(upstream.statusCode!, upstream.rawHeaders).flushHeaders();
    if (fault === 'cut' || fault === 'stall') {
      const body = await buffer(upstream);
      response.write(body.subarray(0, body.length >> 1), () => fault === 'cut' && response.destroy());
    } else {
      if (this.open.has(response)) this.open.set(response, upstream);
      upstream.on('error', () => response.destroy()).pipe(response);
    }
  }

  private faultFor(seen: SeenRequest) {
    const rule = this.rules.find(
      ({ match, times }) => times > 0 && (match instanceof RegExp ? match.test(seen.url) : match(seen)),
    );
    if (rule) rule.times--;
    return rule?.fault;
  }

  private forward(request: IncomingMessage, response: ServerResponse) {
    return new Promise<IncomingMessage>((resolve, reject) => {
      const { method, url: path } = request;
      const headers = { ...request.headersDistinct, host: `127.0.0.1:${this.plane.port}` };
      const upstream = https.request(this.plane.server, { method, path, headers, agent: this.agent }, resolve);
      request.pipe(upstream.on('error', reject));
      response.once('close', () => upstream.destroy());
    });
  }
}

function statusBody(code: number) {
  return { kind: 'Status', apiVersion: 'v1', status: 'Failure', code, message: `injected ${code}` };
}

/** A proxy for the enclosing `describe`, reset after each test. Call it after `useControlPlane`. */
export function useFaultProxy(plane: () => ControlPlane) {
  let proxy: FaultProxy;
  beforeAll(async () => {
    proxy = await FaultProxy.start(plane());
  });
  afterEach(async () => {
    proxy.reset();
    await proxy.resume();
  });
  afterAll(() => proxy?.stop());
  return () => proxy;
}
