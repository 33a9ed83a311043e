import { addressIn, API_PATH, statusPatterns } from '../matching/api-server';
import { capture } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

export const tlsUntrusted: LogClass = {
  code: 'tls-untrusted',
  severity: 'error',
  patterns: [/server uses a certificate signed by (?:an )?unknown authority/],
  clientPatterns: [
    /(?:x509: |verify )certificate(?! request)/,
    /cannot validate certificate for /,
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
  facts: (_, entry) => ({
    ...addressIn(entry),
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
};

export const unauthorized: LogClass = {
  code: 'unauthorized',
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
};

const AFTER_URL = /https?:\/\/[^ ]{1,600}/.source;

export const apiserverUnreachable: LogClass = {
  code: 'apiserver-unreachable',
  severity: 'error',
  patterns: [
    /The connection to the server \S{1,300} was refused/,
    /nable to connect to the server(?!: getting credentials| \w)/,
    /Kubernetes cluster unreachable(?!: invalid configuration)/,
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
    // Go puts the URL only before an error of the transport, whatever its words.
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
  ],
  facts: (_, entry) => ({
    ...addressIn(entry),
    ...capture(/(?<wording>refused|no such host|Name or service not known)/, entry),
  }),
  title: 'The API server cannot be reached',
  message: ({ address }) =>
    isFallback(address)
      ? 'The client tried localhost:8080, which it does when it has no kubeconfig. Give it one.'
      : `The API server${address ? ` at ${address}` : ''} cannot be reached. Check that it is up, and the network on the way to it.`,
  meaning:
    'The connection failed before the server could answer. An operator in this state does no work, even if its pod is Ready.',
  cause: ({ address, wording }) => {
    if (isFallback(address))
      return 'KUBECONFIG is unset and ~/.kube/config is missing for this user, as under sudo or in CI.';
    if (wording === 'refused')
      return "The API server is down or restarting. In a pod that has just started, a mesh's sidecar may not be ready yet.";
    return wording
      ? 'Its name does not resolve: DNS or the VPN is down, or the cluster no longer exists.'
      : 'A NetworkPolicy, firewall or proxy is in the way, kube-proxy or the network plugin is broken on that node, or the server is overloaded.';
  },
  nextStep: ({ address }) =>
    isFallback(address)
      ? 'Set KUBECONFIG for the user who runs the client, then check: kubectl config current-context'
      : "If the server is ready when asked from elsewhere, look at the client's node, NetworkPolicies and sidecars: kubectl get --raw /readyz",
};

function isFallback(address: string | undefined): boolean {
  return /^(?:localhost|127\.0\.0\.1|\[::1\]):8080$/.test(address ?? '');
}

export const etcdTrouble: LogClass = {
  code: 'etcd-trouble',
  severity: ({ reason = '' }) => (/leader changed|took too long|on time|slow/.test(reason) ? 'warning' : 'error'),
  patterns: [
    /etcdserver: (?<reason>request is too large|(?:mvcc: )?database space exceeded|request timed out|leader changed|no leader|too many requests|no space|corrupt cluster|unhealthy cluster|server stopped|not capable|not leader)/,
    /trying to send message (?<reason>larger than max) \(\d{1,20} vs\. 2097152\)/,
    /etcd cluster is (?<reason>unavailable)/,
    /apply request (?<reason>took too long)/,
    /(?<reason>took too long) \([\d.]{1,20}m?s\) to execute/,
    /failed to send out heartbeat (?<reason>on time)/,
    /(?<reason>timed out) waiting for read index response/,
    /waiting for ReadIndex response (?<reason>took too long)/,
    /(?<reason>slow) fdatasync/,
    /Request entity (?<reason>too large): limit is 3145728/,
    /\[-\]etcd failed/,
  ],
  identity: ['reason'],
  title: ({ reason }) => (isTooLarge(reason) ? 'An object is too large for etcd' : 'etcd is in trouble'),
  message: ({ reason = 'not healthy' }) =>
    isTooLarge(reason)
      ? 'The object is larger than etcd takes, 1.5 MiB by default. Make it smaller.'
      : `etcd, the cluster's database, is failing requests (${reason}). Check its disks, its size and its members.`,
  meaning: 'The API server could not read or write its storage, and passed the error on.',
  cause: ({ reason = '' }) => {
    if (isTooLarge(reason)) return 'A status, an annotation or embedded data has grown without bound.';
    return reason.includes('space')
      ? 'The database has reached its quota, and refuses writes until its alarm is cleared.'
      : 'Slow disks, an overloaded control plane, or a member that is restarting. One such entry during an upgrade is normal.';
  },
  nextStep: ({ reason = '' }) => {
    if (isTooLarge(reason)) return 'Split the object, or keep its bulk outside the API.';
    return reason.includes('space')
      ? 'Delete what piles up, compact and defragment etcd, then run etcdctl alarm disarm.'
      : "Look at etcd's fsync latency and leader changes, and at the API server's own check: kubectl get --raw /readyz/etcd";
  },
};

function isTooLarge(reason: string | undefined): boolean {
  return reason?.includes('large') ?? false;
}
