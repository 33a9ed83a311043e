import type { Finding } from '../../model/finding';
import { connectionFinding, excerpt, someOf } from './problem';

/** The names of the checks that `/readyz` lists as failed. */
export function failedChecks(readyz: string): string[] {
  return [...readyz.matchAll(/^\[-\](\S+)/gm)].map(([, name = '']) => name);
}

export function lacksStorage(failed: readonly string[]): boolean {
  return failed.some((name) => name.startsWith('etcd'));
}

export function serverNotReady(failed: readonly string[]): Finding {
  const storage = lacksStorage(failed);
  return connectionFinding('apiserver-unreachable', {
    severity: storage ? 'error' : 'warning',
    title: storage ? 'API server has lost etcd' : 'API server not ready',
    fact: `The API server answers but is not ready. These checks fail: ${someOf(failed)}.`,
    cause: storage ? 'etcd is down, or has lost its quorum.' : 'The API server is starting or shutting down.',
    nextStep: storage
      ? "Read etcd's log on the control plane nodes."
      : "Wait a moment. If it lasts, read the API server's own log.",
  });
}

/** One of the doctor's own requests failed on a server that otherwise answers. */
export function requestFailed(subject: string, words: string, severity: Finding['severity']): Finding {
  return connectionFinding('apiserver-unreachable', {
    severity,
    title: `Could not read ${subject}`,
    fact: `The API server answers, but reading ${subject} failed: "${excerpt(words)}".`,
    cause: 'The API server or etcd is overloaded, or a gateway before it cuts requests short.',
    nextStep: "Try again. If it lasts, read the API server's own log.",
  });
}
