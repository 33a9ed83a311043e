import type { Finding } from '../../model/finding';
import { shellWord } from '../text/shell';
import { connectionFinding, describeDate, excerpt } from './problem';

/** What may be said of a credential without giving it away. */
export interface CredentialInfo {
  readonly kind: 'token' | 'client certificate' | 'password';
  /** Where it came from, as words that follow its kind: "in /path/to/token". */
  readonly location: string;
  readonly expires?: number;
  /** A token's `sub` claim, or a certificate's common name. */
  readonly subject?: string;
  /** How the user gets a new one, where that is not by fetching a new kubeconfig. */
  readonly renewal?: string;
}

export type PluginFault =
  | { readonly kind: 'missing'; readonly installHint?: string }
  /** `why` is the rest of a sentence whose subject is the kuberc file. */
  | { readonly kind: 'forbidden'; readonly kuberc: string; readonly why: string }
  | { readonly kind: 'hung'; readonly seconds: number; readonly words: string }
  | { readonly kind: 'failed'; readonly how: string; readonly words: string };

const NEW_KUBECONFIG = 'Log in again, or fetch a new kubeconfig from whoever runs the cluster.';

export function describeCredential({ kind, location, expires }: CredentialInfo, now: number): string {
  if (expires === undefined) return `A ${kind} ${location}.`;
  return `A ${kind} ${location}, ${expires < now ? 'which expired on' : 'valid until'} ${describeDate(expires)}.`;
}

export function expiredCredential(credentials: readonly CredentialInfo[], now: number): Finding | undefined {
  const expired = credentials.find(({ expires = Infinity }) => expires < now);
  if (expired?.expires === undefined) return undefined;
  const { kind, location, expires, renewal = NEW_KUBECONFIG } = expired;
  return connectionFinding('unauthorized', {
    title: `Expired ${kind}`,
    fact: `The ${kind} ${location} expired on ${describeDate(expires)}.`,
    cause: `The ${kind} was not renewed in time.`,
    nextStep: renewal,
    facts: { expired: new Date(expires).toISOString() },
  });
}

/** `answer` describes what a gateway said, where it was not the API server that refused. */
export function loginRefused(
  server: string,
  credentials: readonly CredentialInfo[],
  now: number,
  answer?: string,
): Finding {
  const [credential] = credentials;
  if (!credential) {
    return connectionFinding('unauthorized', {
      title: 'Not logged in',
      fact: `${server} wants a login, and none was sent.`,
      cause: server.startsWith('http:')
        ? 'Like kubectl, Kube Triage sends no credential to an http:// address.'
        : "The context's user has no token, client certificate or credential plugin.",
      nextStep: NEW_KUBECONFIG,
    });
  }
  const { kind, location, renewal = NEW_KUBECONFIG } = credential;
  return (
    expiredCredential(credentials, now) ??
    connectionFinding('unauthorized', {
      title: 'Login refused',
      fact: `${server} refused the ${kind} ${location}.${answer ? ` It answered ${answer}.` : ''}`,
      cause: `The ${kind} has expired or was revoked, or it is for another cluster, such as one since rebuilt.`,
      nextStep: renewal,
    })
  );
}

export function discoveryForbidden(server: string, words: string): Finding {
  return connectionFinding('unauthorized', {
    title: 'Access denied',
    fact: `${server} does not let this user ask what it serves: "${excerpt(words)}".`,
    cause:
      'Every logged-in user may normally read discovery. So the server took the request as anonymous, the user may ' +
      'not impersonate as the kubeconfig asks, or the binding system:discovery is gone.',
    nextStep: NEW_KUBECONFIG,
  });
}

export function pluginFailed(command: string, fault: PluginFault): Finding {
  const again = 'then run Diagnose Cluster or Refresh: it does not run again by itself.';
  const plugin = `The credential plugin ${shellWord(command)}`;
  if (fault.kind === 'missing') {
    const hint = fault.installHint ? ` The kubeconfig says: "${excerpt(fault.installHint)}".` : '';
    return connectionFinding('credential-plugin-failed', {
      title: 'Credential plugin not found',
      fact: `${plugin} was not found.${hint}`,
      cause: "It is not installed, or not on this program's PATH, which can be shorter in an editor than in a shell.",
      nextStep: `Install it or give its full path in the kubeconfig, ${again}`,
      facts: { command },
    });
  }
  if (fault.kind === 'forbidden') {
    return connectionFinding('credential-plugin-failed', {
      title: 'Credential plugin not allowed',
      fact: `${plugin} was not run: the kuberc ${fault.kuberc} ${fault.why}.`,
      cause: 'A kuberc limits the programs that a kubeconfig may run. One with a mistake in its policy allows none.',
      nextStep: `If you trust the plugin, correct the kuberc so that it is allowed, ${again}`,
      facts: { command, file: fault.kuberc },
    });
  }
  const words = fault.words.trim() ? ` It said: "${excerpt(fault.words)}".` : '';
  const hung = fault.kind === 'hung';
  return connectionFinding('credential-plugin-failed', {
    title: hung ? 'Credential plugin timed out' : 'Credential plugin failed',
    fact: `${plugin} ${hung ? `gave no answer in ${fault.seconds} s and was stopped` : fault.how}.${words}`,
    cause: hung
      ? 'It was waiting for a login in a browser, or for a network that it cannot reach.'
      : 'The session with the identity provider has ended, or the plugin is set up for another account.',
    nextStep: `Log in at a terminal, where kubectl version runs the same plugin, ${again}`,
    facts: { command },
  });
}
