// A database, a cloud, a registry or git with which TLS fails.
import { merged } from '../../matching/facts';
import type { LogClass } from '../../matching/log-class';
import { peerIn, withKnownPeer } from '../../matching/peers';

export const serviceTls: LogClass = {
  code: 'service-tls',
  rank: 476,
  severity: 'error',
  followsLevel: true,
  patterns: [],
  complaintPatterns: [
    /x509: (?:certificate|cannot validate certificate)/,
    /failed to verify certificate/,
    /tls: (?:bad certificate|handshake failure|unknown certificate|certificate required|expired certificate|protocol version|internal error|unrecognized name)/,
    /(?<wording>first record) does not look like a TLS handshake/,
    /server gave (?<wording>HTTP) response to HTTPS client/,
    /lient sent an (?<wording>HTTP) request to an HTTPS server/,
    /(?<wording>WRONG)_VERSION_NUMBER/,
    /(?<wording>wrong) version number/,
    /certificate verify failed/,
    /CERTIFICATE_VERIFY_FAILED/,
    /PKIX path (?:building|validation) failed/,
    /SSL(?:Handshake|PeerUnverified)Exception/,
    /self.signed certificate(?: in certificate chain|(?<=: self.signed certificate)|["']|$)/,
    /unable to (?:get local issuer|verify the first) certificate/,
    /server certificate verification failed/,
    /SSL certificate problem/,
    /SSL is not enabled on the (?<wording>server)/,
    /(?<wording>unexpected) TLS packet was received/,
    /Unsupported or (?<wording>unrecognized) SSL message/,
    /The certificate of \S{1,260} is not trusted/,
    /unable to find valid certification path/,
    /alert (?:bad certificate|unknown ca|certificate \w{1,10}|handshake failure)/,
    /invalid peer certificate/,
    /authentication handshake failed/,
    /certificate has expired/,
    /does not match certificate's altnames/,
  ],
  errorPatterns: [
    /\btls: (?:failed to parse certificate from|oversized record|no cipher suite|client didn't provide|client offered only|server selected unsupported)/,
    /(?:TLS|SSL|tls|ssl) handshake (?:error|fail)(?!.{0,100}(?:EOF|timeout|reset by peer))/,
    /certificate signed by unknown authority/,
    /SSL routines:/,
    /remote certificate (?:is invalid|was rejected)/,
    /Received fatal alert: /,
    /\bSSLError\b/,
    /certificate is not valid for /,
  ],
  facts: ({ wording }, entry) =>
    merged(peerIn(entry), {
      wording: wording
        ? 'protocol'
        : entry.includes('expired')
          ? 'expired'
          : /is valid for|not valid for any|IP SANs|[Hh]ostname|subject alternative|Common Name/.test(entry)
            ? 'name'
            : undefined,
    }),
  identity: ['address', 'wording'],
  partOf: withKnownPeer,
  title: ({ address = 'a service' }) => `TLS with ${address} fails`,
  message: ({ address = 'the other side', wording }) => {
    if (wording === 'protocol')
      return `Only one of the client and ${address} speaks TLS. Make the scheme and the port agree.`;
    if (wording === 'expired') return `The certificate of ${address} has expired, or a clock is wrong. Renew it.`;
    return wording === 'name'
      ? `The certificate of ${address} is for another name. Connect by a name that it lists, or reissue it.`
      : `The TLS handshake with ${address} failed. Give each side the authority that signed the other's certificate.`;
  },
  meaning: 'The connection was made, and then broken off in the TLS handshake.',
  cause:
    'A private authority that the image does not trust, a certificate that was not renewed, or a proxy that intercepts TLS.',
  nextStep: ({ address = 'HOST:PORT' }) =>
    `See the certificate's issuer, names and dates: openssl s_client -connect ${address.includes(':') ? address : `${address}:443`}`,
  docs: { facts: { wording: '`expired`, `name` or `protocol`' } },
  examples: [
    {
      text: 'Get "https://vault.example.com/v1/sys/health": x509: certificate signed by unknown authority',
      facts: { address: 'vault.example.com' },
    },
    { text: 'x509: certificate is valid for db, not db.shop.svc', facts: { wording: 'name' } },
    'tls: failed to verify certificate: the chain is empty',
    'remote error: tls: bad certificate',
    { text: 'tls: first record does not look like a TLS handshake', facts: { wording: 'protocol' } },
    'Get "https://minio:9000/": http: server gave HTTP response to HTTPS client',
    'Client sent an HTTP request to an HTTPS server.',
    'ssl.SSLError: [SSL: WRONG_VERSION_NUMBER]',
    'SSL routines:ssl3_get_record:wrong version number',
    'SSL routines::certificate verify failed',
    'TLS_error: OPENSSL_internal:CERTIFICATE_VERIFY_FAILED',
    'sun.security.validator.ValidatorException: PKIX path building failed',
    'javax.net.ssl.SSLHandshakeException: Received fatal alert: handshake_failure',
    'request failed, reason: self-signed certificate in certificate chain',
    'request failed, reason: unable to get local issuer certificate',
    "unable to access 'https://git.example.com/a.git/': server certificate verification failed. CAfile: none",
    'curl: (60) SSL certificate problem: certificate has expired',
    'pq: SSL is not enabled on the server',
    'gnutls_handshake() failed: An unexpected TLS packet was received.',
    'javax.net.ssl.SSLException: Unsupported or unrecognized SSL message',
    "The certificate of 'git.example.com' is not trusted.",
    'unable to find valid certification path to requested target',
    'SSL routines::tlsv1 alert unknown ca',
    'error trying to connect: invalid peer certificate: UnknownIssuer',
    'transport: authentication handshake failed: EOF',
    'request failed, reason: certificate has expired',
    "Hostname/IP does not match certificate's altnames",
    'tls: oversized record received with length 20527',
    'SSL handshake failed',
    'the login stopped: certificate signed by unknown authority',
    'error:0A000126:SSL routines::unexpected eof while reading',
    'The remote certificate is invalid according to the validation procedure.',
    'Received fatal alert: certificate_unknown',
    'requests.exceptions.SSLError: bad handshake',
    "Hostname mismatch, certificate is not valid for 'db'",
  ],
};
