import type { ConnectionCode } from '../../model/codes';
import type { Finding } from '../../model/finding';
import { idOf } from '../../model/id';
import { plural } from '../text/plural';
import { maskSecrets } from '../text/secrets';

const MAX_QUOTE = 400;

const MEANINGS: Record<ConnectionCode, string> = {
  'no-kubeconfig': 'Nothing on this machine says which cluster to use.',
  'kubeconfig-invalid': 'The kubeconfig does not lead to a server and a login, so nothing was sent.',
  'credential-plugin-failed': 'The program that the kubeconfig names for logging in gave no credential.',
  'apiserver-unreachable': 'The API server gives no usable answer, so nothing is known of what it serves.',
  'tls-untrusted': 'The server did not prove that it is the one in the kubeconfig, so no credential was sent to it.',
  'not-kubernetes':
    'Another program answers at this address. kubectl reports that as "the server could not find the requested ' +
    'resource" or "the server doesn\'t have a resource type".',
  unauthorized:
    'The server does not accept this login. kubectl may report that as "the server doesn\'t have a resource type", ' +
    'although the type is served.',
  'apiservice-unavailable':
    'An aggregated API is registered but does not answer. Its kinds are unknown to clients, and namespaces cannot ' +
    'finish deleting.',
  'crd-not-established': 'The CRD exists, but the server does not serve its kind.',
  'crd-outdated': 'A version cannot be removed from a CRD while status.storedVersions lists it.',
  'stale-discovery-cache': 'kubectl maps kinds to URLs from a cache on this machine, which is behind the server.',
  'webhook-unavailable': 'The API server must call this webhook, and cannot.',
  unschedulable: 'A pod that the cluster itself needs has not started.',
  'node-not-ready': 'No new pod starts on this node, and those on it may be evicted.',
};

export interface ConnectionProblem extends Partial<Pick<Finding, 'severity' | 'object' | 'facts' | 'evidence'>> {
  readonly title: string;
  /**
   * What the id is made from, with the code. By default it is `object`, or else the title. It must not hold a time, a
   * count or another program's words, which change between two runs on the same fault.
   */
  readonly key?: string;
  /** What was seen. */
  readonly fact: string;
  /** By default, what the code means. */
  readonly meaning?: string;
  readonly cause: string;
  readonly nextStep: string;
}

export function connectionFinding(code: ConnectionCode, problem: ConnectionProblem): Finding {
  const { key, fact, meaning = MEANINGS[code], cause, nextStep, ...rest } = problem;
  const explanation = { meaning, cause, nextStep };
  return {
    id: idOf(code, key ?? problem.object ?? problem.title),
    code,
    severity: 'error',
    message: fact,
    explanation,
    ...rest,
  };
}

/** Makes another program's text fit to quote: credentials masked, on one line, and short. */
export function excerpt(text: string): string {
  const line = maskSecrets(text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  // The end is kept too, since that is where a stack trace gives its reason.
  return line.length > MAX_QUOTE ? `${line.slice(0, MAX_QUOTE / 2)} … ${line.slice(-MAX_QUOTE / 2)}` : line;
}

/** "a, b, c and 4 more". */
export function someOf(names: readonly string[], most = 5): string {
  const shown = names.slice(0, most).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

export function describeDate(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** "2 of 3 nodes are ready." */
export function tally(all: number, failing: number, noun: string, state: string): string {
  if (all === 0) return `There is no ${noun}.`;
  return `${all - failing} of ${plural(all, noun)} ${all - failing === 1 || all === 1 ? 'is' : 'are'} ${state}.`;
}
