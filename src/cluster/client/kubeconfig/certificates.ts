import { X509Certificate } from 'node:crypto';
import tls from 'node:tls';
import { invalidKubeconfig } from '../../../diagnostics/connection/kubeconfig';
import { ConnectionError } from '../../errors';
import type { Context } from './context';
import { readNamedFile } from './kubeconfig-file';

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

/** Undefined unless the text is a certificate. */
export function readCertificate(pem: string): { expires: number; subject?: string } | undefined {
  const certificate = parseCertificate(pem);
  return (
    certificate && { expires: Date.parse(certificate.validTo), subject: /^CN=(.*)/m.exec(certificate.subject)?.[1] }
  );
}

export function parseCertificate(pem: string): X509Certificate | undefined {
  try {
    return new X509Certificate(pem);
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
