import { X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import tls from 'node:tls';
import { invalidKubeconfig } from '../../../diagnostics/connection/kubeconfig';
import { ConnectionError } from '../../errors';
import type { Context } from './context';
import { readNamedFile } from './kubeconfig-file';

const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

/** PEM text that a kubeconfig gives as `FIELD-data` or in the file that `FIELD` names. */
export function readPem(field: string, data: string | undefined, file: string | undefined): string | undefined {
  return data ? Buffer.from(data, 'base64').toString() : file && readNamedFile(field, file);
}

export function clusterAuthority({ name, caData, caFile }: Context['cluster']): string | undefined {
  const pem = readPem('certificate-authority', caData, caFile);
  if (pem === undefined || readCertificate(pem)) return pem;
  throw new ConnectionError(
    invalidKubeconfig(`The certificate-authority of cluster "${name}"`, 'holds no certificate'),
  );
}

/** kubectl trusts the system's authorities, where Node alone would trust only those that it ships with. */
export function systemAuthorities(env: NodeJS.ProcessEnv): string[] {
  const bundle = [env.SSL_CERT_FILE, ...SYSTEM_BUNDLES].find((file) => file && existsSync(file));
  const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] };
  return [
    ...tls.rootCertificates,
    ...(getCACertificates?.('system') ?? []),
    ...(bundle ? [readNamedFile('certificate bundle', bundle)] : []),
  ];
}

/** Undefined unless the text is a certificate. */
export function readCertificate(pem: string): { expires: number; subject?: string } | undefined {
  try {
    const { validTo, subject } = new X509Certificate(pem);
    return { expires: Date.parse(validTo), subject: /^CN=(.*)/m.exec(subject)?.[1] };
  } catch (error) {
    assertOpenSslError(error);
    return undefined;
  }
}

export function isKeyPair(cert: string | undefined, key: string | undefined): boolean {
  try {
    tls.createSecureContext({ cert, key });
    return Boolean(cert && key);
  } catch (error) {
    assertOpenSslError(error);
    return false;
  }
}

/** OpenSSL's refusals arrive as plain errors, not always with a code. A TypeError and its like are bugs. */
function assertOpenSslError(error: unknown): void {
  if (!(error instanceof Error && error.name === 'Error')) throw error;
}
