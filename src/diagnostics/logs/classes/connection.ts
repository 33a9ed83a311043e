import { addressIn, API_PATH, statusExamples, statusPatterns } from '../matching/api-server';
import { merged } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

export const tlsUntrusted: LogClass = {
  code: 'tls-untrusted',
  rank: 420,
  severity: 'error',
  patterns: [/server uses a certificate signed by (?:an )?unknown authority/],
  clientPatterns: [
    /(?:x509: |verify )certificate(?! request)/,
    /cannot validate certificate for /,
    /failed to parse certificate from server/,
    // Python, Java and Node
    /CERTIFICATE_VERIFY_FAILED/,
    /SSLCertVerificationError/,
    /certificate verify failed/,
    /hostname '[^']{1,253}' doesn't match/,
    /PKIX path (?:building|validation) failed/,
    /SSLPeerUnverifiedException/,
    /: self.signed certificate/,
    /unable to verify the first certificate/,
  ],
  facts: (_, entry) =>
    merged(addressIn(entry), {
      wording: entry.includes('has expired')
        ? 'expired'
        : /is valid for|doesn't match|IP SANs|not verified/.test(entry)
          ? 'name'
          : undefined,
    }),
  title: "The API server's certificate is not trusted",
  message: ({ address = 'the API server' }) =>
    `The client does not trust the certificate of ${address}. Check the certificate's dates and names, and the client's certificate authority.`,
  meaning: 'The server was reached, but the client broke off the TLS handshake before it sent any request.',
  cause: ({ wording }) => {
    if (wording === 'expired') return "The certificate has expired (kubeadm's last a year), or a clock is wrong.";
    return wording === 'name'
      ? 'The client uses a name or address that the certificate does not list.'
      : 'The cluster was rebuilt or its authority rotated while the client kept the old one, or a proxy intercepts TLS.';
  },
  nextStep: ({ wording }) => {
    if (wording === 'expired')
      return 'Check both clocks, then renew the certificate. kubeadm certs check-expiration lists the dates.';
    return wording === 'name'
      ? "Connect by a listed name, set tls-server-name, or add the name to the server's certificate."
      : 'Fetch a fresh kubeconfig, or restart the pod so that it reads the current authority. Do not turn verification off.';
  },
  examples: [
    'The server uses a certificate signed by an unknown authority.',
    'Unable to connect to the server: tls: failed to parse certificate from server: x509: malformed serial number',
    'Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500": tls: failed to verify certificate: x509: certificate signed by unknown authority',
    {
      text: 'Unable to connect to the server: x509: certificate is valid for 10.0.0.5, not 192.0.2.9',
      facts: { wording: 'name' },
    },
    {
      text: 'Get "https://10.43.0.1:443/api?timeout=32s": x509: certificate has expired or is not yet valid',
      facts: { address: '10.43.0.1:443', wording: 'expired' },
    },
    {
      text: "Unable to connect to the server: x509: cannot validate certificate for 192.0.2.9 because it doesn't contain any IP SANs",
      facts: { wording: 'name' },
    },
    "HTTPSConnectionPool(host='kube.example.com', port=6443): Max retries exceeded (Caused by SSLError(1, '[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed'))",
    "Cannot connect to host kube.example.com:6443 ssl:True [SSLCertVerificationError: (1, 'IP address mismatch')]",
    "HTTPSConnectionPool(host='kube.example.com', port=6443): bad handshake: Error([('SSL routines', 'tls_process_server_certificate', 'certificate verify failed')])",
    {
      text: "HTTPSConnectionPool(host='192.0.2.9', port=6443): hostname '192.0.2.9' doesn't match either of 'kubernetes', 'kubernetes.default'",
      facts: { wording: 'name' },
    },
    'io.fabric8.kubernetes.client.KubernetesClientException: PKIX path building failed',
    {
      text: 'javax.net.ssl.SSLPeerUnverifiedException: Hostname kubernetes.default.svc not verified',
      facts: { wording: 'name' },
    },
    'request to https://kube.example.com:6443/api/v1/pods failed, reason: self-signed certificate in certificate chain',
    'request to https://kube.example.com:6443/api/v1/pods failed, reason: unable to verify the first certificate',
  ],
};

export const unauthorized: LogClass = {
  code: 'unauthorized',
  rank: 430,
  severity: 'error',
  patterns: [
    /server has asked for the client to provide credentials/,
    /You must be logged in to the server/,
    /Error from server \(Unauthorized\)/,
    ...statusPatterns(401, 'Unauthorized'),
    /\b[Rr]eason["']?[:=] ?["']?Unauthorized\b/,
    /Unauthorized! (?:Token may have expired|Configured service account)/,
    // The API server's own log
    /Unable to authenticate the request/,
    /Ran out of valid credentials/,
  ],
  clientPatterns: [/(?:[:=(] ?["']?|401(?:[,:]| -)? )Unauthorized\b/],
  // client-go gives the bare word, where other clients add a status code or a reason.
  complaintPatterns: [/(?:(?<!401|Status|Code): |\berr(?:or)?"?[:=] ?")Unauthorized\.?(?:$|"| {0,2}\{| \w{1,30}=)/],
  title: 'The login was refused',
  message: "The API server refused the client's credentials. Log in again, or give the pod a fresh token.",
  meaning: 'The answer was 401: the server does not know who is asking. No role can mend that.',
  cause:
    'A token or client certificate has expired. In a pod: its ServiceAccount was deleted and made again, or the client is too old to reread its rotating token.',
  nextStep: 'Restart the pod, or log in again, and see who the server takes you for: kubectl auth whoami',
  examples: [
    'Kubernetes cluster unreachable: the server has asked for the client to provide credentials',
    'You must be logged in to the server (Unauthorized)',
    'Error from server (Unauthorized): error when creating "web.yaml"',
    ...statusExamples(401, 'Unauthorized'),
    '{"kind":"Status","apiVersion":"v1","status":"Failure","message":"Unauthorized","reason":"Unauthorized","code":401}',
    'Unauthorized! Token may have expired! Please log-in again.',
    'Unable to authenticate the request due to an error: [invalid bearer token, service account token has expired]',
    'failed to list *v1.Pod: Unauthorized',
    'could not update the status: Unauthorized',
    'kopf.LoginError: Ran out of valid credentials.',
  ],
};

const AFTER_URL = /https?:\/\/[^ ]{1,600}/.source;

export const apiserverUnreachable: LogClass = {
  code: 'apiserver-unreachable',
  rank: 450,
  severity: 'error',
  patterns: [
    /The connection to the server \S{1,300} was refused/,
    /nable to connect to the server(?!: getting credentials| \w)/,
    /ubernetes cluster unreachable(?!: (?:invalid configuration|an error on the server|the server is currently))/,
  ],
  clientPatterns: [
    // Go
    /dial tcp\b/,
    /onnection refused/,
    /onnection reset by peer/,
    /o route to host/,
    /etwork is unreachable/,
    /no such host/,
    /i\/o timeout/,
    /TLS handshake timeout/,
    /client connection lost/,
    /Timeout exceeded while awaiting headers/,
    /request canceled while waiting for connection/,
    new RegExp(`${AFTER_URL}: context deadline exceeded`),
    /lock(?: \S{1,320})?: context deadline exceeded/,
    new RegExp(`${AFTER_URL}: unexpected EOF`),
    new RegExp(`${AFTER_URL}: EOF`),
    // Go's HTTP client puts the method and URL before an error only if no answer came, so any words may follow.
    new RegExp(
      String.raw`(?:Get|Put|Post|Patch|Delete) "https?://[^ "]{1,300}?${API_PATH}[^ "]{0,600}": (?!context canceled|getting credentials|client rate)`,
    ),
    // Python, Java and Node
    /Failed to establish a new connection/,
    /Cannot connect to host/,
    /onnect(?:ion)? timed out/,
    /(?:Connect|Read)TimeoutError/,
    /java\.net\.(?:Connect|UnknownHost|NoRouteToHost|SocketTimeout)Exception/,
    /connect E(?:CONNREFUSED|TIMEDOUT|HOSTUNREACH)/,
    /imed out connecting to/,
    /server sent GOAWAY/,
  ],
  errorPatterns: [
    /(?:Kubernetes API|API server|apiserver)(?: server)? (?:is )?(?:un|not )reachable/,
    / to (?:connect to|contact|reach) (?:the )?(?:Kubernetes API|API server|(?:kube-)?apiserver)(?!.{0,600}(?:nauthorized|orbidden|configuration))/,
  ],
  commonPhrases: ['"http'],
  factPatterns: [/(?<wording>refused|no such host|Name or service not known)/],
  facts: ({ wording }, entry) => merged(addressIn(entry), { wording }),
  title: 'The API server cannot be reached',
  message: ({ address }) =>
    `The API server${address ? ` at ${address}` : ''} cannot be reached. Check that it is up, and the network on the way to it.`,
  meaning:
    'The connection failed before the server could answer. An operator in this state does no work, even if its pod is Ready.',
  cause: ({ wording }) => {
    if (wording === 'refused')
      return "The API server is down or restarting. In a pod that has just started, a mesh's sidecar may not be ready yet.";
    return wording
      ? 'Its name does not resolve: DNS or the VPN is down, or the cluster no longer exists.'
      : 'A NetworkPolicy, firewall or proxy is in the way, kube-proxy or the network plugin is broken on that node, or the server is overloaded.';
  },
  nextStep:
    "If the server is ready when asked from elsewhere, look at the client's node, NetworkPolicies and sidecars: kubectl get --raw /readyz",
  examples: [
    {
      text: 'The connection to the server 192.0.2.9:6443 was refused - did you specify the right host or port?',
      facts: { address: '192.0.2.9:6443' },
    },
    'Unable to connect to the server: EOF',
    'Kubernetes cluster unreachable',
    {
      text: 'Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500": dial tcp 10.43.0.1:443: connect: connection refused',
      facts: { address: '10.43.0.1:443' },
    },
    'panic: Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500": dial tcp 10.43.0.1:443: connect: connection refused',
    { text: 'failed to list *v1.Pod: connection refused', facts: { wording: 'refused' } },
    'failed to watch *v1.Pod: read tcp 10.42.0.7:51234->10.43.0.1:443: read: connection reset by peer',
    'failed to watch *v1.Pod: read tcp 10.42.0.7:51234->10.43.0.1:443: read: no route to host',
    'failed to watch *v1.Pod: write tcp 10.42.0.7:51234->10.43.0.1:443: write: network is unreachable',
    { text: 'lookup kubernetes.default.svc on 10.43.0.10:53: no such host', facts: { wording: 'no such host' } },
    'failed to watch *v1.Pod: read tcp 10.42.0.7:51234->10.43.0.1:443: i/o timeout',
    'Get "https://10.43.0.1:443/version": net/http: TLS handshake timeout',
    'watch of *v1.Pod ended with: an error on the server ("unable to decode an event from the watch stream: http2: client connection lost")',
    'Get "https://10.43.0.1:443/api?timeout=32s": net/http: request canceled (Client.Timeout exceeded while awaiting headers)',
    'Get "https://10.43.0.1:443/api?timeout=32s": net/http: request canceled while waiting for connection',
    'error retrieving resource lock ops/backup: Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500": context deadline exceeded',
    'Failed to update lock: context deadline exceeded',
    'Get "https://10.43.0.1:443/api?timeout=32s": unexpected EOF',
    'unable to retrieve the complete list of server APIs: apps/v1: Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500": EOF',
    'Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500": the tunnel has closed',
    {
      text: "HTTPSConnectionPool(host='kube.example.com', port=6443): Max retries exceeded (Failed to establish a new connection: [Errno 113])",
      facts: { address: 'kube.example.com:6443' },
    },
    "HTTPConnectionPool(host='localhost', port=80): Max retries exceeded with url: /version (Failed to establish a new connection)",
    "Cannot connect to host 10.43.0.1:443 ssl:default [Connect call failed ('10.43.0.1', 443)]",
    'io.fabric8.kubernetes.client.KubernetesClientException: connect timed out',
    "urllib3.exceptions.ReadTimeoutError: HTTPSConnectionPool(host='10.43.0.1', port=443): Read timed out.",
    'java.net.UnknownHostException: kubernetes.default.svc',
    'connect ECONNREFUSED 10.43.0.1:443',
    'Kubernetes API at https://10.43.0.1:443/api: Timed out connecting to server',
    'failed to contact the API server',
    'watch of *v1.Pod ended with: http2: server sent GOAWAY and closed the connection',
    'the Kubernetes API server is not reachable',
  ],
};

export const etcdTrouble: LogClass = {
  code: 'etcd-trouble',
  rank: 290,
  severity: ({ reason = '' }) => (/leader changed|took too long|on time|slow/.test(reason) ? 'warning' : 'error'),
  patterns: [
    /etcdserver: (?<reason>(?:mvcc: )?database space exceeded|request timed out|leader changed|no leader|too many requests|no space|corrupt cluster|unhealthy cluster|server stopped|not capable|not leader)/,
    /etcd cluster is (?<reason>unavailable)/,
    /apply request (?<reason>took too long)/,
    /(?<reason>took too long) \([\d.]{1,20}m?s\) to execute/,
    /failed to send out heartbeat (?<reason>on time)/,
    /(?<reason>timed out) waiting for read index response/,
    /waiting for ReadIndex response (?<reason>took too long)/,
    /(?<reason>slow) fdatasync/,
    /\[-\]etcd failed/,
  ],
  identity: ['reason'],
  title: 'etcd is in trouble',
  message: ({ reason = 'not healthy' }) =>
    `etcd, the cluster's database, is failing requests (${reason}). Check its disks, its size and its members.`,
  meaning: 'The API server could not read or write its storage, and passed the error on.',
  cause: ({ reason = '' }) =>
    reason.includes('space')
      ? 'The database has reached its quota, and refuses writes until its alarm is cleared.'
      : 'Slow disks, an overloaded control plane, or a member that is restarting. One such entry during an upgrade is normal.',
  nextStep: ({ reason = '' }) =>
    reason.includes('space')
      ? 'Delete what piles up, compact and defragment etcd, then run etcdctl alarm disarm.'
      : "Look at etcd's fsync latency and leader changes, and at the API server's own check: kubectl get --raw /readyz/etcd",
  docs: { meaning: 'etcd is slow, full or without a leader.', nextStep: 'Check its disks, size and members.' },
  examples: [
    'etcdserver: mvcc: database space exceeded',
    'error retrieving resource lock ops/backup: etcdserver: no leader',
    'client: etcd cluster is unavailable or misconfigured',
    'apply request took too long',
    'read-only range request "key:/registry/pods/shop/web-0" with result "range_response_count:1 size:912" took too long (412.5ms) to execute',
    'failed to send out heartbeat on time (exceeded the 100ms timeout for 31ms)',
    'timed out waiting for read index response',
    'waiting for ReadIndex response took too long, retrying',
    'slow fdatasync',
    '[-]etcd failed: reason withheld',
  ],
};
