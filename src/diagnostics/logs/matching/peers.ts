import type { Facts } from '../../../model/finding';
import { maskSecrets } from '../../text/secrets';
import { capture } from './facts';

const HOST = /[\w][\w.-]{0,252}/.source;

/** How clients name the server that they called. One that gives a name comes before one that gives its address. */
const ADDRESSES = [
  new RegExp(String.raw`\blookup (?<host>${HOST})`),
  new RegExp(String.raw`\b(?!file)[a-z][a-z+:]{1,20}://(?:[^\s/@]{1,300}@)?(?<host>${HOST})(?::(?<port>\d{1,5}))?`),
  new RegExp(String.raw`host=['"]?(?<host>${HOST})['"]?(?:,? port=(?<port>\d{1,5}))?`),
  new RegExp(
    String.raw`(?:server (?:at|on|host)|host name|resolve host:?|ENOTFOUND|EAI_AGAIN|HostException:) ['"]?(?<host>${HOST})(?:.{0,60}? port (?<port>\d{1,5}))?`,
  ),
  new RegExp(
    String.raw`(?:dial (?:tcp|udp)[46]?|->|E(?:CONNREFUSED|TIMEDOUT|HOSTUNREACH)|[Cc]onnect(?:ion|ing)? to(?: host)?) ?(?<host>${HOST}|\[[\da-f:]{2,45}\])(?:/[\d.]{7,15})?(?::| port )(?<port>\d{1,5})`,
  ),
  new RegExp(
    String.raw`(?<![\w./:-])(?<host>[a-z][\w.-]{0,252}(?<!\.(?:go|py|java|js|ts|rs|rb|cc|c|cpp|scala|kt|yaml|yml))|\d{1,3}(?:\.\d{1,3}){3}):(?<port>\d{2,5})(?![\w:.-]\w)`,
  ),
];

/** The server that a failed call went to, as `address`: a host, with its port where the entry gives one. */
export function peerIn(entry: string): Facts {
  // A part of a password before an @ can look like a host.
  const text = entry.includes('@') ? maskSecrets(entry) : entry;
  for (const pattern of ADDRESSES) {
    const { host, port } = capture(pattern, text);
    if (host) return { address: host.replace(/\.$/, '') + (port ? `:${port}` : '') };
  }
  return {};
}

/** An entry that names no server is taken to be about the one that others of its class name. */
export function withKnownPeer(own: Facts, others: readonly Facts[]): readonly Facts[] {
  return own.address ? [] : others.filter(({ address }) => address);
}

/** The Service that an address names, if it has the form of one. Without its namespace, that is the caller's own. */
export function serviceAt(address: string | undefined): { name: string; namespace?: string } | undefined {
  const host = address?.replace(/:\d+$/, '') ?? '';
  const [, name, namespace] =
    /^(?:[a-z\d-]+\.)??([a-z][a-z\d-]*)(?:\.([a-z\d-]+)\.svc(?:\.[a-z\d.-]+)?)$/.exec(host) ?? [];
  if (name) return { name, namespace };
  return /^[a-z][a-z\d-]*$/.test(host) && host !== 'localhost' ? { name: host } : undefined;
}

export function isLoopback(address: string | undefined): boolean {
  return /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::|$)/.test(address ?? '');
}
