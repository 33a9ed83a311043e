import type { X509Certificate } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import tls from 'node:tls';
import { clusterAuthority, parseCertificate } from '../kubeconfig/certificates';
import type { Context } from '../kubeconfig/context';

/** Where Linux distributions keep their authorities. As in Go, the first bundle that exists is read, and all folders. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/pki/tls/cacert.pem',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs'];

const PEM_BLOCK = /-----BEGIN ((?:TRUSTED |X509 )?CERTIFICATE)-----[^-]+-----END \1-----/g;
/** OpenSSL's trust settings, in DER, that say: trusted to identify servers (1.3.6.1.5.5.7.3.1). */
const TRUSTED_FOR_SERVERS = Buffer.from('300c300a06082b06010505070301', 'hex');

/** The extended key usages serverAuth and any. */
const SERVER_USAGES = ['1.3.6.1.5.5.7.3.1', '2.5.29.37.0'];

/** The certificates that a server's chain may end at: the kubeconfig's, or else the system's. */
export function trustedAuthorities({ cluster, env }: Context): string[] | undefined {
  const own = clusterAuthority(cluster);
  if (own !== undefined) return anchorsIn([own]);
  if (cluster.skipTLSVerify) return undefined;
  // Node alone would trust only the authorities that it ships with.
  const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] };
  return [...anchorsIn(systemFiles(env)), ...tls.rootCertificates, ...(getCACertificates?.('system') ?? [])];
}

/** The text of each file that Go would read. */
function systemFiles({ SSL_CERT_FILE, SSL_CERT_DIR }: NodeJS.ProcessEnv): string[] {
  const bundle = [SSL_CERT_FILE, ...BUNDLES].find((file) => file && existsSync(file));
  const inFolders = (SSL_CERT_DIR ? SSL_CERT_DIR.split(delimiter) : FOLDERS).flatMap((folder) =>
    ifReadable(() => readdirSync(folder).map((name) => join(folder, name))),
  );
  // Such a folder links to each certificate under several names.
  const files = [...(bundle ? [bundle] : []), ...inFolders].flatMap((file) => ifReadable(() => [realpathSync(file)]));
  return [...new Set(files)].flatMap((file) =>
    ifReadable(() => (statSync(file).isFile() ? [readFileSync(file, 'latin1')] : [])),
  );
}

function ifReadable(read: () => string[]): string[] {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === undefined) throw error;
    return [];
  }
}

/** Each certificate by itself, since Node stops reading a bundle at the first damaged one. */
function anchorsIn(texts: readonly string[]): string[] {
  return [...new Set(texts.flatMap((text) => text.match(PEM_BLOCK) ?? []))].flatMap((pem) => {
    const certificate = parseCertificate(pem);
    if (!certificate) return [];
    const isIntermediate =
      certificate.ca && certificate.subject !== certificate.issuer && !pem.includes('TRUSTED CERTIFICATE');
    // The mark would override a limit that the certificate puts on its own use.
    const usages = certificate.keyUsage as string[] | undefined;
    const isForServers = usages?.some((usage) => SERVER_USAGES.includes(usage)) ?? true;
    return isIntermediate && isForServers ? [markedAsTrusted(certificate), pem] : [pem];
  });
}

/**
 * Go lets a chain end at an intermediate authority. OpenSSL does so for one that carries trust settings, and that needs
 * no `allowPartialTrustChain`, which the Node of VS Code 1.94 and older lacks.
 */
function markedAsTrusted({ raw }: X509Certificate): string {
  const lines = Buffer.concat([raw, TRUSTED_FOR_SERVERS])
    .toString('base64')
    .replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN TRUSTED CERTIFICATE-----\n${lines}-----END TRUSTED CERTIFICATE-----\n`;
}
