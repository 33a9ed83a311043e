import type { Finding } from '../../model/finding';
import { closestSpelling } from '../text/spelling';
import { connectionFinding, someOf } from './problem';

const LOCALHOST_TRAP =
  'kubectl then talks to localhost:8080 without saying so, and reports whatever answers there as if it were a cluster.';
const INVALID_CAUSE = 'The kubeconfig was edited by hand, merged badly, or written for an older kubectl.';

export function noKubeconfig(lookedIn: readonly string[], existing: readonly string[]): Finding {
  const states = lookedIn.map((path) => `${path} ${existing.includes(path) ? 'holds no context' : 'does not exist'}`);
  return connectionFinding('no-kubeconfig', {
    title: 'No kubeconfig',
    fact: `There is no kubeconfig: ${states.join(', ') || 'KUBECONFIG names no file'}. ${LOCALHOST_TRAP}`,
    cause:
      'It was never copied to this machine, or it belongs to another user: sudo changes HOME and drops KUBECONFIG.',
    nextStep:
      "Put the cluster's kubeconfig in ~/.kube/config or name it in KUBECONFIG. kubeadm writes one to " +
      '/etc/kubernetes/admin.conf.',
  });
}

export function noCurrentContext(contexts: readonly string[]): Finding {
  return connectionFinding('kubeconfig-invalid', {
    title: 'No current context',
    fact: `The kubeconfig sets no current-context. ${LOCALHOST_TRAP}`,
    cause: 'The current context was unset or deleted, or the file was written without one.',
    nextStep: `Choose one with kubectl config use-context: ${someOf(contexts)}.`,
  });
}

export function missingEntry(kind: 'context' | 'cluster' | 'user', name: string, known: readonly string[]): Finding {
  const closest = closestSpelling(name, known);
  const choice = known.length ? `Name one that it has (${someOf(known)}), or add` : 'Add';
  return connectionFinding('kubeconfig-invalid', {
    title: `No ${kind} ${name}`,
    fact: `The kubeconfig has no ${kind} named "${name}".`,
    cause: `The ${kind} was renamed or deleted, or it is in a file that KUBECONFIG does not list.`,
    nextStep: closest ? `Did you mean "${closest}"?` : `${choice} the file that defines it to KUBECONFIG.`,
    facts: { [kind]: name },
  });
}

/** `role` is what the file is for, as in "client-key". `code` is the system's error code. */
export function unreadableFile(role: string, path: string, code: string): Finding {
  const missing = code === 'ENOENT';
  return connectionFinding('kubeconfig-invalid', {
    title: `${missing ? 'Missing' : 'Unreadable'} ${role} file`,
    fact: `The ${role} file ${path} ${missing ? 'does not exist' : `cannot be read (${code})`}.`,
    cause: missing
      ? 'It was moved, or the kubeconfig was copied without it. Paths in a kubeconfig are relative to its own folder.'
      : 'It belongs to another user, or is no ordinary file.',
    nextStep: missing
      ? 'Restore the file or correct its path.'
      : 'Make it readable for this user, or correct its path.',
    facts: { file: path },
  });
}

/** `fault` must never quote a value, which could be a credential. */
export function invalidKubeconfig(subject: string, fault: string, nextStep?: string): Finding {
  return connectionFinding('kubeconfig-invalid', {
    title: 'Invalid kubeconfig',
    key: subject,
    fact: `${subject} ${fault}.`,
    cause: INVALID_CAUSE,
    nextStep: nextStep ?? 'Correct it, or fetch a new kubeconfig from whoever runs the cluster.',
  });
}

/** For a fault that stops kubectl, though it is clear enough what was meant. `fault` must never quote a value. */
export function refusedByKubectl(subject: string, fault: string, nextStep = 'Correct it.'): Finding {
  return connectionFinding('kubeconfig-invalid', {
    title: 'kubectl refuses the kubeconfig',
    key: `${subject} ${fault}`,
    fact: `${subject} ${fault}, so kubectl refuses it.`,
    meaning: 'Kube Triage can read this kubeconfig, but kubectl and other programs built on client-go stop at it.',
    cause: INVALID_CAUSE,
    nextStep,
  });
}
