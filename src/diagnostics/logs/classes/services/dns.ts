// A database, a cloud, a registry or git whose name is not found.
import { merged } from '../../matching/facts';
import type { LogClass } from '../../matching/log-class';
import { peerIn, serviceAt, withKnownPeer } from '../../matching/peers';

export const dnsFailed: LogClass = {
  code: 'dns-failed',
  rank: 474,
  severity: 'error',
  followsLevel: true,
  patterns: [],
  complaintPatterns: [
    /lookup \S{1,260}(?: on \S{1,60})?: (?:(?:read|dial|write) (?:udp|tcp) .{1,120}?: )?(?<wording>no such host|server misbehaving|i\/o timeout|read: connection refused|connect: |Try again)/,
    /no such host/,
    /(?<wording>Temporary) failure in name resolution/,
    /Name or service not known/,
    /nodename nor servname provided/,
    /No address associated with hostname/,
    /UnknownHostException/,
    /UnresolvedAddressException/,
    /getaddrinfo (?:ENOTFOUND|(?<wording>EAI)_AGAIN)/,
    /ould not (?:resolve (?:host|proxy)|translate host name)/,
    /Unknown (?:MySQL )?server host/,
    /host not found in upstream/,
    /could not be resolved \(\d/,
    /No resolvable bootstrap urls/,
    /name resolver error: produced zero addresses/,
    /server can't find \S{1,260}: (?:NXDOMAIN|SERVFAIL)/,
    /bad address '/,
    /connection timed out; no servers could be (?<wording>reached)/,
    /plugin\/errors: \d .{1,400}?(?<wording>i\/o timeout|connection refused|no route to host|is unreachable)/,
    /Name does not resolve/,
    /NameResolutionError/,
    /nable to resolve (?:host|address|server)/,
    /failed to lookup address information/,
    /DNS resolution failed/,
  ],
  errorPatterns: [
    /ailed to resolve (?:host|address|DNS|domain|'[\w.-]{1,253}'|[\w-]{1,63}(?:\.[\w-]{1,63}){0,6}\.svc)/,
    /(?:annot|an't|ould not|ouldn't|nable to) resolve (?:the )?(?:host|address|DNS|domain)/,
    /\bNXDOMAIN/,
    /\bnxdomain\b/,
    /getaddrinfo(?:\(\))? (?:for \S{1,260} )?failed/,
    /(?:annot|ould not|nable to) resolve \S{1,260}\.svc\b/,
  ],
  commonPhrases: ['lookup'],
  facts: ({ wording = '' }, entry) =>
    merged(peerIn(entry), { wording: /^(?:no such host)?$/.test(wording) ? undefined : 'no answer' }),
  identity: ['address'],
  partOf: withKnownPeer,
  title: ({ address = 'A name' }) => `${address} does not resolve`,
  message: ({ address = 'a name', wording }) =>
    wording
      ? `DNS gave no answer for ${address}. Check CoreDNS, and that NetworkPolicies let the pod reach port 53.`
      : `DNS does not know ${address}. Check its spelling and, for a Service, its namespace.`,
  meaning: 'The client could not turn a name into an address, so it never tried to connect.',
  cause: ({ wording }) =>
    wording
      ? 'CoreDNS or its upstream is down, or an egress policy blocks DNS.'
      : 'The Service is not there or is in another namespace, a headless one has no ready pod, or the name is misspelt.',
  nextStep: ({ address, wording }) =>
    !wording && serviceAt(address)
      ? `Look for the Service: kubectl get services -A --field-selector metadata.name=${serviceAt(address)?.name ?? ''}`
      : "If other pods resolve it, look at this one's policies and node; if not, at CoreDNS: kubectl logs -n kube-system -l k8s-app=kube-dns",
  docs: { facts: { wording: '`no answer`, where DNS itself failed' } },
  examples: [
    { text: 'dial tcp: lookup db.shop.svc on 10.43.0.10:53: no such host', facts: { address: 'db.shop.svc' } },
    {
      text: 'Get "https://charts.example.com/index.yaml": dial tcp: lookup charts.example.com on 10.43.0.10:53: read udp 10.42.0.7:40112->10.43.0.10:53: i/o timeout',
      facts: { address: 'charts.example.com', wording: 'no answer' },
    },
    'cannot reach the broker: no such host',
    'socket.gaierror: [Errno -3] Temporary failure in name resolution',
    'socket.gaierror: [Errno -2] Name or service not known',
    'socket.gaierror: [Errno 8] nodename nor servname provided, or not known',
    'socket.gaierror: [Errno -5] No address associated with hostname',
    { text: 'java.net.UnknownHostException: kafka-0.kafka', facts: { address: 'kafka-0.kafka' } },
    'java.nio.channels.UnresolvedAddressException',
    { text: 'getaddrinfo ENOTFOUND redis', facts: { address: 'redis' } },
    { text: 'curl: (6) Could not resolve host: git.example.com', facts: { address: 'git.example.com' } },
    { text: "ERROR 2005 (HY000): Unknown MySQL server host 'db' (-2)", facts: { address: 'db' }, wholeLine: true },
    'host not found in upstream "api" in /etc/nginx/nginx.conf:12',
    'api.shop.svc could not be resolved (3: Host not found)',
    'No resolvable bootstrap urls given in bootstrap.servers',
    'rpc error: code = Unavailable desc = name resolver error: produced zero addresses',
    "** server can't find db.shop: NXDOMAIN",
    "wget: bad address 'db'",
    ';; connection timed out; no servers could be reached',
    'plugin/errors: 2 example.com. A: read udp 10.42.0.3:41230->192.0.2.53:53: i/o timeout',
    'socket.gaierror: [Errno -2] Name does not resolve',
    "urllib3.exceptions.NameResolutionError: Failed to resolve 'api'",
    "wget: unable to resolve host address 'db'",
    'dns error: failed to lookup address information: Try again',
    'DNS resolution failed for collector:4317',
    'failed to resolve db.shop.svc',
    'cannot resolve the host of the broker',
    'the query for db.shop gave NXDOMAIN',
    'cannot join the peers: {error,nxdomain}',
    'SocketException (11001): No such host is known.',
    'php_network_getaddresses: getaddrinfo failed',
    'cannot resolve db.shop.svc',
  ],
};
