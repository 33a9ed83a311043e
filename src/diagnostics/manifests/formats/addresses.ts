export interface Ip {
  readonly family: 4 | 6;
  readonly bits: bigint;
  /** The shortest way to write it. */
  readonly canonical: string;
}

export interface Cidr {
  readonly ip: Ip;
  readonly prefixLength: number;
}

export interface Url {
  readonly scheme: string;
  readonly host: string;
  readonly hostname: string;
  readonly port: string;
  readonly path: string;
  readonly query: string;
}

/** Leading zeros in an IPv4 address pass here. Where they must not, compare with `canonical`. */
export function parseIp(text: string): Ip | undefined {
  if (/^\d+(\.\d+){3}$/.test(text)) {
    const bytes = text.split('.').map(Number);
    if (bytes.some((byte) => byte > 255)) return undefined;
    return {
      family: 4,
      bits: bytes.reduce((bits, byte) => bits * 256n + BigInt(byte), 0n),
      canonical: bytes.join('.'),
    };
  }
  const url = `http://[${text}]`;
  if (!/^[\da-f:.]{2,45}$/i.test(text) || !URL.canParse(url)) return undefined;
  const canonical = new URL(url).hostname.slice(1, -1);
  const [head = '', tail = ''] = canonical.split('::').map((half) => half.split(':').map(fourDigits).join(''));
  return { family: 6, bits: BigInt(`0x${head.padEnd(32 - tail.length, '0')}${tail}`), canonical };
}

function fourDigits(group: string): string {
  return group === '' ? '' : group.padStart(4, '0');
}

export function parseCidr(text: string): Cidr | undefined {
  const [, address = '', length] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  const ip = parseIp(address);
  return ip && Number(length) <= widthOf(ip) ? { ip, prefixLength: Number(length) } : undefined;
}

export function widthOf({ family }: Ip): number {
  return family === 4 ? 32 : 128;
}

/** An absolute URL or path, as Go reads a request's. The WHATWG parser takes other text, and rewrites it. */
export function parseUrl(text: string): Url | undefined {
  const [, scheme = '', authority = '', path = '', query = ''] =
    /^(?:([a-z][a-z\d+.-]*):(?:\/\/([^/?#]*))?)?([^?#]*)(?:\?([^#]*))?/i.exec(text) ?? [];
  if (/\p{Cc}/u.test(text) || !(scheme || path.startsWith('/') || text === '*')) return undefined;
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  const colon = host.lastIndexOf(':') > host.lastIndexOf(']') ? host.lastIndexOf(':') : host.length;
  const port = host.slice(colon + 1);
  const badEscape = path.startsWith('/') && /%(?![\da-f]{2})/i.test(path);
  if (/[ \\^`{|}]/.test(authority) || /\D/.test(port) || badEscape) return undefined;
  const hostname = host.slice(0, colon).replace(/^\[(.*)]$/, '$1');
  return { scheme: scheme.toLowerCase(), host, hostname, port, path: path.startsWith('/') ? path : '', query };
}
