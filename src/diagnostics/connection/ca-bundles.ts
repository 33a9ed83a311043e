import { X509Certificate } from 'node:crypto';
import type { Finding, ObjectReference } from '../../model/finding';
import { connectionFinding, describeDate } from './problem';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** What the API server calls over TLS, and the bundle by which it checks the answer. */
interface Callee {
  readonly code: 'webhook-unavailable' | 'apiservice-unavailable';
  /** As in `webhook policy.example.com`. */
  readonly what: string;
  readonly object: ObjectReference;
  /** In base64, as the API has it. */
  readonly caBundle: string | undefined;
  /** Its failures are ignored. */
  readonly isOptional?: boolean;
}

/** During a rotation a bundle holds the old authority beside the new, so only one with no valid certificate is a fault. */
export function checkCaBundle({ code, what, object, caBundle = '', isOptional }: Callee, now: number): Finding[] {
  const certificates = Buffer.from(caBundle, 'base64').toString('latin1').match(CERTIFICATE) ?? [];
  const lastDay = Math.max(...certificates.flatMap(expiryOf));
  if (!Number.isFinite(lastDay) || lastDay > now) return [];
  const finding = connectionFinding(code, {
    severity: isOptional ? 'warning' : 'error',
    key: `caBundle ${object.kind} ${object.name ?? ''}`,
    title: 'Expired caBundle',
    fact: `The caBundle of ${what} expired on ${describeDate(lastDay)}, so the API server cannot call it.`,
    cause: 'What made the certificate, such as a Helm hook or cert-manager, has not renewed it.',
    nextStep: `Renew its certificate and the caBundle in ${object.kind} ${object.name ?? ''}, often by upgrading its release.`,
    object,
  });
  return [finding];
}

/** The API server skips a certificate that it cannot read. */
function expiryOf(pem: string): number[] {
  try {
    return [Date.parse(new X509Certificate(pem).validTo)];
  } catch (error) {
    if (error instanceof Error && 'code' in error && String(error.code).startsWith('ERR_OSSL')) return [];
    throw error;
  }
}
