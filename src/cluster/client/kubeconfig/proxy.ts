import { BlockList, isIP } from 'node:net';

const LOOPBACK = ['127.0.0.0/8', '::1'];

/** An address without a scheme is plain HTTP, as it is to kubectl. */
export function parseAddress(text: string): URL | undefined {
  const address = text.includes('://') ? text : `http://${text}`;
  return URL.canParse(address) ? new URL(address) : undefined;
}

/** Without the user, password and query, which can be credentials. */
export function showAddress({ protocol, host, pathname }: URL): string {
  return `${protocol}//${host}${pathname.replace(/\/$/, '')}`;
}

export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

/** Go's reading of the proxy variables, which differs from most of npm's: ranges count, and ALL_PROXY does not. */
export function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string | undefined => [env[name], env[name.toLowerCase()]].find(Boolean);
  const secure = server.protocol === 'https:';
  const [host, port] = [hostOf(server), server.port || (secure ? '443' : '80')];
  const exceptions = [...LOOPBACK, ...(variable('NO_PROXY') ?? '').toLowerCase().split(',')];
  if (host === 'localhost' || exceptions.some((exception) => covers(exception.trim(), host, port))) return undefined;
  return variable(secure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
}

function covers(exception: string, host: string, port: string): boolean {
  if (exception === '*') return true;
  const [, bracketed, plain, onlyPort = port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(exception) ?? [];
  const name = bracketed ?? plain ?? exception;
  if (!name || onlyPort !== port) return false;
  if (isIP(host)) return inRange(name, host);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inRange(range: string, host: string): boolean {
  const [family, width] = isIP(host) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [network = '', bits = String(width)] = range.split('/');
  if (isIP(network) !== isIP(host) || !/^\d+$/.test(bits) || Number(bits) > width) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(host, family);
}
