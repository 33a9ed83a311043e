import { type Cidr, type Ip, parseCidr, parseIp, parseUrl, type Url, widthOf } from '../formats/addresses';
import { badArgument, inexact, type Library, Opaque } from './values';

class CelIp extends Opaque<Ip> {}
class CelCidr extends Opaque<Cidr> {}
class CelUrl extends Opaque<Url & { readonly text: string }> {}

const UNSPECIFIED = ['0.0.0.0/32', '::/128'];
const LOOPBACK = ['127.0.0.0/8', '::1/128'];
const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10'];
const LINK_LOCAL_MULTICAST = ['224.0.0.0/24', ...Array.from('0123456789abcdef', (flags) => `ff${flags}2::/16`)];
const NOT_GLOBAL_UNICAST = [
  ...UNSPECIFIED,
  ...LOOPBACK,
  ...LINK_LOCAL,
  '224.0.0.0/4',
  'ff00::/8',
  '255.255.255.255/32',
];

/** Unlike a schema's formats, CEL refuses leading zeros and IPv4-mapped addresses. */
function strictIp(text: string): Ip | undefined {
  const ip = parseIp(text);
  const refused = ip?.family === 4 ? ip.canonical !== text : ip !== undefined && ip.bits >> 32n === 0xffffn;
  return refused ? undefined : ip;
}

function strictCidr(text: string): Cidr | undefined {
  const cidr = parseCidr(text);
  return cidr && text.endsWith(`/${cidr.prefixLength}`) && strictIp(text.slice(0, text.indexOf('/')))
    ? cidr
    : undefined;
}

const ipOf = (text: string): Ip => strictIp(text) ?? badArgument('an IP address');
const cidrOf = (text: string): Cidr => strictCidr(text) ?? badArgument('a CIDR range');

function networkOf({ ip, prefixLength }: Cidr): bigint {
  const hostBits = BigInt(widthOf(ip) - prefixLength);
  return (ip.bits >> hostBits) << hostBits;
}

function containsIp(cidr: Cidr, ip: Ip): boolean {
  return cidr.ip.family === ip.family && networkOf(cidr) === networkOf({ ...cidr, ip });
}

function containsCidr(outer: Cidr, inner: Cidr): boolean {
  return outer.prefixLength <= inner.prefixLength && containsIp(outer, inner.ip);
}

function masked(cidr: Cidr): Cidr {
  const digits = networkOf(cidr)
    .toString(16)
    .padStart(widthOf(cidr.ip) / 4, '0');
  const address = cidr.ip.family === 4 ? Buffer.from(digits, 'hex').join('.') : digits.replace(/.{4}(?!$)/g, '$&:');
  return { ...cidr, ip: ipOf(address) };
}

const isIn = (ranges: readonly string[], { value }: CelIp): boolean =>
  ranges.some((range) => containsIp(cidrOf(range), value));

/** Go reads these in ways of its own: `*`, no scheme before the host, a fragment right after it, an open bracket. */
export function ordinaryUrl(text: string): string {
  return /^\*$|^\/\/|^[^/]*\/\/[^/?]*#|^[^/]*\/\/[^/\]]*\[[^\]]*$/.test(text) ? inexact() : text;
}

function urlOf(text: string): CelUrl {
  const url = parseUrl(ordinaryUrl(text)) ?? badArgument('a URL');
  return new CelUrl({ ...url, text: text.slice(url.scheme.length) });
}

function queryOf({ value }: CelUrl): Map<string, string[]> {
  // Go drops a parameter with a semicolon or a bad escape.
  if (/;|%(?![\da-f]{2})/i.test(value.query)) inexact();
  const query = new Map<string, string[]>();
  for (const [key, item] of new URLSearchParams(value.query))
    (query.get(key) ?? query.set(key, []).get(key))?.push(item);
  return query;
}

export const NETWORK_TYPES = { IP: CelIp, CIDR: CelCidr, URL: CelUrl };

/** Kubernetes' IP, CIDR and URL libraries. */
export const NETWORK: Library = {
  'isIP(string): bool': (text: string) => strictIp(text) !== undefined,
  'ip(string): IP': (text: string) => new CelIp(ipOf(text)),
  'ip_isCanonical(string): bool': (text: string) => ipOf(text).canonical === text,
  'string(IP): string': ({ value }: CelIp) => value.canonical,
  'IP.family(): int': ({ value }: CelIp) => BigInt(value.family),
  'IP.isUnspecified(): bool': (ip: CelIp) => isIn(UNSPECIFIED, ip),
  'IP.isLoopback(): bool': (ip: CelIp) => isIn(LOOPBACK, ip),
  'IP.isLinkLocalUnicast(): bool': (ip: CelIp) => isIn(LINK_LOCAL, ip),
  'IP.isLinkLocalMulticast(): bool': (ip: CelIp) => isIn(LINK_LOCAL_MULTICAST, ip),
  'IP.isGlobalUnicast(): bool': (ip: CelIp) => !isIn(NOT_GLOBAL_UNICAST, ip),

  'isCIDR(string): bool': (text: string) => strictCidr(text) !== undefined,
  'cidr(string): CIDR': (text: string) => new CelCidr(cidrOf(text)),
  'string(CIDR): string': ({ value }: CelCidr) => `${value.ip.canonical}/${value.prefixLength}`,
  'CIDR.ip(): IP': ({ value }: CelCidr) => new CelIp(value.ip),
  'CIDR.prefixLength(): int': ({ value }: CelCidr) => BigInt(value.prefixLength),
  'CIDR.masked(): CIDR': ({ value }: CelCidr) => new CelCidr(masked(value)),
  'CIDR.containsIP(IP): bool': ({ value }: CelCidr, ip: CelIp) => containsIp(value, ip.value),
  'CIDR.containsIP(string): bool': ({ value }: CelCidr, text: string) => containsIp(value, ipOf(text)),
  'CIDR.containsCIDR(CIDR): bool': ({ value }: CelCidr, inner: CelCidr) => containsCidr(value, inner.value),
  'CIDR.containsCIDR(string): bool': ({ value }: CelCidr, text: string) => containsCidr(value, cidrOf(text)),

  'isURL(string): bool': (text: string) => parseUrl(ordinaryUrl(text)) !== undefined,
  'url(string): URL': urlOf,
  'URL.getScheme(): string': ({ value }: CelUrl) => value.scheme,
  'URL.getHost(): string': ({ value }: CelUrl) => value.host,
  'URL.getHostname(): string': ({ value }: CelUrl) => value.hostname,
  'URL.getPort(): string': ({ value }: CelUrl) => value.port,
  'URL.getEscapedPath(): string': ({ value }: CelUrl) => value.path.replace(/[^%[\]]+/g, (part) => encodeURI(part)),
  'URL.getQuery(): map<string, list<string>>': queryOf,
};
