import type { Finding } from '../../model/finding';
import { checkedStep, skippedStep, type Step } from './diagnosis';
import { type CredentialInfo, describeCredential, expiredCredential } from './login';
import { describeServerCertificate, type ServerCertificate } from './network';

const STEPS = ['Kubeconfig', 'Credentials', 'Address', 'TLS', 'Kubernetes API', 'Identity'] as const;

type StepName = (typeof STEPS)[number];

/** What was learnt while connecting. The later fields are absent if an earlier step failed. */
export interface ConnectionInfo {
  readonly context: string;
  readonly namespace: string;
  /** The kubeconfig files. Empty when a pod's own ServiceAccount is used. */
  readonly files: readonly string[];
  /** What kubectl would refuse in them, though a connection can be made. */
  readonly kubectlRefusals: readonly Finding[];
  readonly server: string;
  readonly proxy?: string;
  readonly credentials: readonly CredentialInfo[];
  readonly certificate?: ServerCertificate;
  readonly version?: string;
  /** A sentence that says who the server takes the user for. */
  readonly identity?: string;
}

export function connectionSteps(info: ConnectionInfo | undefined, failure: Finding | undefined, now: number): Step[] {
  const failedAt = failure ? STEPS.indexOf(stepOf(failure)) : STEPS.length;
  // A credential holds its own expiry date, so that is reported even when the server is down.
  const expired = failure && info && expiredCredential(info.credentials, now);
  return STEPS.map((name, index): Step => {
    if (name === 'Credentials' && expired) return checkedStep(name, { evidence: [], findings: [expired] });
    if (index === failedAt && failure) {
      if (!failure.facts?.expired) return checkedStep(name, { evidence: [], findings: [failure] });
      return { name, outcome: 'failed', evidence: ['The server refused the expired credential.'], findings: [] };
    }
    if (index > failedAt || !info) return skippedStep(name, notReached(failure));
    if (name === 'TLS' && !info.server.startsWith('https:')) return skippedStep(name, 'The address is plain HTTP.');
    const findings = name === 'Kubeconfig' ? info.kubectlRefusals : [];
    return checkedStep(name, { evidence: evidenceOf(name, info, now), findings });
  });
}

export function notReached(failure: Finding | undefined): string {
  return `Not reached: the ${failure ? stepOf(failure) : STEPS[0]} step failed.`;
}

function stepOf({ code, facts }: Finding): StepName {
  if (code === 'no-kubeconfig' || code === 'kubeconfig-invalid') return 'Kubeconfig';
  if (code === 'credential-plugin-failed') return 'Credentials';
  // Only a connection that ended without an answer has a network error.
  if (facts?.error) return code === 'apiserver-unreachable' ? 'Address' : 'TLS';
  return code === 'unauthorized' ? 'Identity' : 'Kubernetes API';
}

function evidenceOf(name: StepName, info: ConnectionInfo, now: number): string[] {
  const { context, namespace, files, server, proxy, credentials, certificate, version, identity } = info;
  switch (name) {
    case 'Kubeconfig':
      return [`Context ${context}, namespace ${namespace}, from ${files.join(', ') || "this pod's ServiceAccount"}.`];
    case 'Credentials':
      return credentials.length ? credentials.map((one) => describeCredential(one, now)) : ['None is sent.'];
    case 'Address':
      return [`${server} accepts connections${proxy ? ` through the proxy ${proxy}` : ''}.`];
    case 'TLS':
      return [certificate ? describeServerCertificate(certificate) : 'The handshake succeeded.'];
    case 'Kubernetes API':
      return [version ? `It is Kubernetes ${version}.` : 'It answers as an API server does.'];
    case 'Identity':
      return [identity ?? 'The server accepts the login, and does not say whose it is.'];
  }
}
