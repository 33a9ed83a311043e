import type { CodeText } from './code-text';

export const CONNECTION_TEXTS: readonly CodeText[] = [
  {
    code: 'no-kubeconfig',
    meaning:
      'There is no kubeconfig. kubectl then tries `localhost:8080`, and reports whatever answers there as if it were the cluster.',
    nextStep: 'Set `KUBECONFIG`, or create `~/.kube/config`.',
  },
  {
    code: 'kubeconfig-invalid',
    meaning:
      'The kubeconfig cannot be parsed, names a context, cluster, user or file that is missing, or is refused by kubectl.',
    nextStep: 'Mend the entry that the message names, or select another context.',
    facts: '`context`, `cluster`, `user` or `file`',
  },
  {
    code: 'credential-plugin-failed',
    meaning: 'The program that gets your credentials is missing, failed or hung, or your kuberc does not allow it.',
    nextStep: 'Run it in a terminal, log in, then use **Refresh**.',
    facts: '`command`',
  },
  {
    code: 'apiserver-unreachable',
    meaning: 'The connection to the API server was refused or timed out, or its name did not resolve.',
    nextStep: 'Check that the server is up, and the VPN, proxy, NetworkPolicy or node network on the way.',
    facts: '`server`, `error`',
  },
  {
    code: 'tls-untrusted',
    meaning: "The API server's certificate has expired, is for another name, or is from an unknown authority.",
    nextStep: 'Fetch a fresh kubeconfig, connect by a listed name, or renew the certificate.',
    facts: '`server`, `error`',
  },
  {
    code: 'not-kubernetes',
    meaning: 'Another web server answered a Kubernetes path.',
    nextStep: "Point the client at the API server's own host and port.",
    facts: '`server` (its address), `status`',
  },
  {
    code: 'unauthorized',
    meaning: 'The API server refused the credentials. No role can mend that.',
    nextStep: 'Log in again. Restart a pod, so that it gets a fresh token.',
    facts: '`expired`, where the credential says',
  },
  {
    code: 'apiservice-unavailable',
    meaning:
      'An aggregated API is down or not registered. One that is down leaves discovery incomplete. Metrics that were never installed may be harmless.',
    nextStep: 'Mend the pods behind the APIService, or delete it if its add-on is gone.',
    facts: '`apiVersion`',
  },
  {
    code: 'crd-not-established',
    meaning: 'A CRD exists, but its kind is not served, usually because another CRD has one of its names.',
    nextStep: 'Read its conditions, and mend the conflict.',
  },
  {
    code: 'stale-discovery-cache',
    meaning: "kubectl's cache disagrees with what the server serves, so kubectl can refuse a kind that exists.",
    nextStep: 'Delete the folder that the message names.',
    facts: '`folder`',
  },
  {
    code: 'webhook-unavailable',
    meaning: 'The API server cannot call a webhook, so the requests that it handles fail.',
    nextStep: 'Check its pods, Service and certificate. If it was uninstalled, delete its configuration.',
    facts: '`webhook`, `service`, `serviceNamespace`',
  },
  {
    code: 'unschedulable',
    meaning: 'No node fits the pod, so it stays Pending.',
    nextStep: 'The reason says what ruled each node out: resources, taints, affinity or volumes.',
    facts: '`reason`, `pod`, `namespace`',
  },
  {
    code: 'node-not-ready',
    meaning: 'A node is not ready, so new pods are not scheduled on it.',
    nextStep: "In a new cluster, install a network plugin. Otherwise check the node's kubelet.",
  },
];
