import type { Finding } from '../../model/finding';
import { connectionFinding, excerpt } from './problem';

/** What came back for `GET /api`, which every API server answers with its versions. */
export interface WebAnswer {
  readonly status: number;
  readonly contentType?: string;
  readonly software?: string;
  readonly location?: string;
  readonly text: string;
}

export function notKubernetes(server: string, answer: WebAnswer): Finding {
  if (/HTTP request (to an|was sent to) HTTPS/i.test(answer.text)) {
    return connectionFinding('not-kubernetes', {
      title: 'Plain HTTP to a TLS port',
      fact: `${server} answered GET /api with ${describeAnswer(answer)}.`,
      cause: 'The address in the kubeconfig starts with http://, or has no scheme.',
      nextStep: 'Start it with https://.',
      facts: { server },
    });
  }
  const wantsLogin =
    answer.status === 401 || /log ?-?in|sign[ _-]?in|oauth|type="password"/i.test(answer.location ?? answer.text);
  return connectionFinding('not-kubernetes', {
    title: wantsLogin ? 'A login page, not Kubernetes' : 'Not a Kubernetes API server',
    fact: `${server} is not a Kubernetes API server: it answered GET /api with ${describeAnswer(answer)}.`,
    cause: wantsLogin
      ? "The address is a web console's, or a gateway or captive portal stands in the way."
      : 'The host, port or path in the kubeconfig belongs to another web server.',
    nextStep: "Correct the cluster's server in the kubeconfig. API servers usually listen on port 6443 or 443.",
    facts: { server, status: String(answer.status) },
  });
}

/** For 429 and 5xx, whether from the API server or from a load balancer with nothing behind it. */
export function serverFailing(server: string, answer: WebAnswer): Finding {
  const busy = answer.status === 429;
  return connectionFinding('apiserver-unreachable', {
    title: busy ? 'API server overloaded' : 'API server failing',
    fact: `${server} answered GET /api with ${describeAnswer(answer)}.`,
    cause: busy
      ? 'The server, or a gateway before it, is turning requests away to protect itself.'
      : 'The API server is starting or has lost etcd, or its load balancer has no healthy backend.',
    nextStep: "Wait a moment. If it lasts, read the API server's own log.",
    facts: { server, status: String(answer.status) },
  });
}

/** As in: 404 (text/html, from nginx): "Not Found". */
export function describeAnswer({ status, contentType, software, location, text }: WebAnswer): string {
  // A redirect's query can hold a session's state.
  const traits = [
    contentType?.split(';')[0],
    software && `from ${software}`,
    location && `to ${location.split('?')[0] ?? ''}`,
  ];
  const described = excerpt(traits.filter(Boolean).join(', '));
  const words = excerpt(/<title[^<>]*>([^<]+)/i.exec(text)?.[1] ?? text.replace(/<[^<>]*>/g, ' '));
  return `${status}${described && ` (${described})`}${words && `: "${words}"`}`;
}
