import type { Finding } from '../../model/finding';
import { connectionFinding, describeDate, excerpt } from './problem';

/** A connection that ended without an answer. */
export interface NetworkFault {
  /** Node's or OpenSSL's error code. */
  readonly code: string;
  readonly message: string;
  readonly server: string;
  readonly proxy?: string;
  /** The name that the server's certificate had to carry. */
  readonly expectedName: string;
  /** The names that the certificate does carry. */
  readonly certificateNames?: string;
}

interface FaultKind {
  readonly codes: RegExp;
  readonly code: 'apiserver-unreachable' | 'tls-untrusted' | 'not-kubernetes' | 'unauthorized';
  readonly title: string;
  /** The rest of a sentence whose subject is the server. */
  readonly fact: (fault: NetworkFault) => string;
  /** The fault lies with the first machine that is dialled, so the subject is the proxy if there is one. */
  readonly firstHop?: true;
  readonly cause: string;
  readonly nextStep: string;
}

const BROKEN: FaultKind = {
  codes: /./,
  code: 'apiserver-unreachable',
  title: 'Connection broken',
  fact: ({ message }) => `gave no complete answer (${excerpt(message)})`,
  cause: 'The API server is restarting, or a load balancer, tunnel or proxy before it has nothing behind it.',
  nextStep: 'Check that the API server is running, and whatever stands between it and this machine.',
};

const KINDS: readonly FaultKind[] = [
  {
    codes: /^ECONNREFUSED$/,
    code: 'apiserver-unreachable',
    title: 'Connection refused',
    fact: () => 'refused the connection',
    firstHop: true,
    cause: 'Nothing listens on that port: the cluster or its tunnel is stopped, or it came back on another port.',
    nextStep: 'Start it, or correct its address.',
  },
  {
    codes: /^ETIMEDOUT$/,
    code: 'apiserver-unreachable',
    title: 'Connection timed out',
    fact: () => 'timed out without a complete answer',
    cause: 'A firewall drops the traffic, the VPN is down, or the server is too busy to answer.',
    nextStep: "Connect to the cluster's network, and check that it admits this machine's address.",
  },
  {
    codes: /^(ENOTFOUND|EAI_\w+)$/,
    code: 'apiserver-unreachable',
    title: 'Unknown host name',
    fact: ({ code }) => `has a host name that does not resolve (${code})`,
    firstHop: true,
    cause: "The cluster was deleted, or its name is known only to a private network's DNS.",
    nextStep: 'Connect to that network, or correct the name.',
  },
  {
    codes: /^E(HOST|NET)(UNREACH|DOWN)$/,
    code: 'apiserver-unreachable',
    title: 'No route to the server',
    fact: ({ code }) => `cannot be reached from this network (${code})`,
    firstHop: true,
    cause: 'This machine is offline or off the VPN, or the other one is shut down.',
    nextStep: "Connect to the cluster's network, or start its machine.",
  },
  {
    codes: /^PROXY_REFUSED$/,
    code: 'apiserver-unreachable',
    title: 'Proxy refused the tunnel',
    fact: ({ message }) => `was not reached: the proxy answered ${excerpt(message)}`,
    cause: 'The proxy wants a login, forbids this address, or cannot reach it either.',
    nextStep: 'Correct proxy-url or HTTPS_PROXY, or list the server in NO_PROXY.',
  },
  {
    codes: /^ERR_TLS_CERT_ALTNAME_INVALID$/,
    code: 'tls-untrusted',
    title: 'Certificate for another host name',
    fact: ({ certificateNames, expectedName }) =>
      `has a certificate for ${excerpt(certificateNames ?? 'no host name')}, not for ${expectedName}`,
    cause: 'The server is reached through a tunnel or a new address that its certificate does not list.',
    nextStep: "Use one of those names as the server's address, or as tls-server-name in the kubeconfig.",
  },
  {
    codes: /^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/,
    code: 'tls-untrusted',
    title: 'Server certificate out of date',
    fact: ({ code }) => `has a certificate that ${code === 'CERT_HAS_EXPIRED' ? 'has expired' : 'is not valid yet'}`,
    cause: "The control plane's certificates were not renewed, or a clock is wrong.",
    nextStep: "Check this machine's clock, then renew them (with kubeadm: kubeadm certs renew all).",
  },
  {
    codes: /^ERR_SSL_.*ALERT_.*(CERTIFICATE|UNKNOWN_CA)/,
    code: 'unauthorized',
    title: 'Client certificate refused',
    fact: ({ code }) => `ended the TLS handshake over the client certificate (${code})`,
    cause: 'A gateway before the API server wants a client certificate, and this one is absent, expired or foreign.',
    nextStep: 'Fetch a new kubeconfig from whoever runs the cluster.',
  },
  {
    codes: /SELF_SIGNED|^UNABLE_TO_|^CERT_|^INVALID_(CA|PURPOSE)$/,
    code: 'tls-untrusted',
    title: 'Unknown certificate authority',
    fact: ({ code }) => `has a certificate from an authority that the kubeconfig does not trust (${code})`,
    cause: 'The cluster was rebuilt with a new authority, another server has this address, or a proxy intercepts TLS.',
    nextStep: "Fetch a new kubeconfig, or put the cluster's authority in certificate-authority.",
  },
  {
    codes: /^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/,
    code: 'not-kubernetes',
    title: 'Not a TLS server',
    fact: () => 'answers without TLS, which an API server never does',
    cause: 'The port belongs to another program, or to kubectl proxy, which speaks plain HTTP.',
    nextStep: "Correct the server's port in the kubeconfig, or use http:// for kubectl proxy.",
  },
];

export function networkFinding(fault: NetworkFault): Finding {
  const { code, title, fact, firstHop, cause, nextStep } = KINDS.find(({ codes }) => codes.test(fault.code)) ?? BROKEN;
  const { server, proxy } = fault;
  const viaProxy = firstHop ? `The proxy ${proxy ?? ''} for ${server}` : `${server}, through the proxy ${proxy ?? ''},`;
  const subject = proxy ? viaProxy : server;
  return connectionFinding(code, {
    title,
    fact: `${subject} ${fact(fault)}.`,
    cause,
    nextStep,
    facts: { server, error: fault.code },
  });
}

/** The certificate of a server that was reached. */
export interface ServerCertificate {
  readonly issuer: string;
  readonly expires: number;
  readonly verified: boolean;
}

export function describeServerCertificate({ issuer, expires, verified }: ServerCertificate): string {
  const origin = `was issued by ${excerpt(issuer)} and ends on ${describeDate(expires)}`;
  return verified
    ? `The server's certificate is trusted. It ${origin}.`
    : `The server's certificate ${origin}. It was not checked: the kubeconfig sets insecure-skip-tls-verify.`;
}
