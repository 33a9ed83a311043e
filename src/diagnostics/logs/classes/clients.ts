// A client that has no way to the API server, and an API server that fails by itself.
import { statusExamples, statusPatterns } from '../matching/api-server';
import type { LogClass } from '../matching/log-class';

export const credentialPluginFailed: LogClass = {
  code: 'credential-plugin-failed',
  rank: 404,
  severity: 'error',
  patterns: [
    /getting credentials: (?:exec: executable (?<plugin>\S{1,200}) (?:failed|(?<wording>not found))|exec|decoding stdout)/,
    /exec plugin: invalid (?<wording>apiVersion)/,
    /exec plugin is configured to use API version/,
    /no Auth Provider found for name/,
    /auth plugin has been removed/,
    /(?<plugin>gke-gcloud-auth-plugin), which is needed for continued use of kubectl, was (?<wording>not found)/,
  ],
  factForms: { plugin: /^[\w/][\w./-]{0,199}$/ },
  identity: ['plugin'],
  title: 'The credential plugin failed',
  message: ({ plugin = "The kubeconfig's credential plugin", wording }) => {
    if (wording === 'not found')
      return `${plugin} is not installed, and the kubeconfig logs in with it. Put it on PATH.`;
    return wording
      ? 'The kubeconfig asks its credential plugin for a version that this client has dropped. Write the kubeconfig again with a current tool.'
      : `${plugin} gave no login. Log in to the cloud again, then retry.`;
  },
  meaning: 'The kubeconfig runs a program to get a token, and that failed, so no request was sent.',
  cause: "The cloud's own login has expired, the program is missing here, or it lacks its profile or environment.",
  nextStep: 'The doctor runs the plugin and shows its words: kube-triage doctor',
  examples: [
    {
      text: 'Unable to connect to the server: getting credentials: exec: executable aws failed with exit code 255',
      facts: { plugin: 'aws' },
    },
    'exec plugin: invalid apiVersion "client.authentication.k8s.io/v1alpha1"',
    'exec plugin is configured to use API version client.authentication.k8s.io/v1, plugin returned version client.authentication.k8s.io/v1beta1',
    'no Auth Provider found for name "oidc"',
    'The gcp auth plugin has been removed.',
    'gke-gcloud-auth-plugin, which is needed for continued use of kubectl, was not found or is not executable.',
  ],
};

export const noKubeconfig: LogClass = {
  code: 'no-kubeconfig',
  rank: 406,
  severity: 'error',
  patterns: [
    /The connection to the server localhost:8080 was refused/,
    /http:\/\/localhost(?::8080)?\/(?:apis?|version|openapi)\b[^ ]{0,600}: dial tcp (?:127\.0\.0\.1|\[::1\]):(?:80)?80: connect/,
    /no configuration has been provided/,
    /Invalid kube-config file/,
    /current-context (?<unset>is not set|must be set|must exist in order to minify)/,
    /no current context (?<unset>is set)/,
    /context was not found for specified context(?:: (?<context>[\w@:/.-]{1,253}))?/,
    /no context exists with the name(?:: "(?<context>[^"]{1,253})")?/,
    /cannot create (?:REST|discovery) client: no client config/,
    /Missing or incomplete configuration info/,
  ],
  complaintPatterns: [
    /KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT must be (?<wording>defined)/,
    /Service host\/port is not (?<wording>set)/,
    /kubernetes\.io\/serviceaccount\/(?<wording>token): no such file or directory/,
    /\bcontext "(?<context>[^"]{1,253})" does not exist/,
    /cannot locate context (?<context>[\w@:/.-]{1,253})/,
    /^error: context (?<context>\S{1,253}) not found$/,
    /cannot delete context (?<context>\S{1,253}), not in /,
    /cannot rename the context "(?<context>[^"]{1,253})", it's not in /,
    /valid KUBECONFIG/,
    /(?:\.kube\/config|kubeconfig)["']?: no such file or directory/,
    /invalid configuration: \[?(?:no server found|unable to read|context|cluster has no server)/,
    /no server found for (?<broken>cluster) "/,
    /cannot locate (?<broken>cluster) \S/,
    /auth info "(?<broken>[^"]{1,253})" does not exist/,
    /unable to read (?<broken>certificate-authority|client-cert|client-key) \S{1,600} for /,
    /error loading config file "[^"]{0,600}(?<broken>kube)[^"]{0,600}": /,
  ],
  errorPatterns: [
    /(?:annot|ould not|nable to|ailed to|rror) (?:load|get|find|read|build)(?:ing)? (?:the |a )?(?:[Kk]ube ?|Kubernetes (?:client )?|in-?cluster )config(?!.{0,600}(?:[Ss]ecret|permission denied|forbidden))/,
  ],
  facts: ({ wording, context, unset, broken }) => {
    if (wording) return { wording: wording === 'token' ? 'no token' : 'not in a pod' };
    return { context, wording: (unset && 'no context') ?? (broken && 'broken') };
  },
  factForms: { context: /^[\w@:/.-]{1,253}$/ },
  title: ({ context }) => (context ? 'No such context' : 'The client has no configuration'),
  message: ({ wording, context }) => {
    if (context)
      return `The kubeconfig has no context ${context}. Check its spelling, and which file KUBECONFIG names.`;
    if (wording === 'no context') return 'No context is chosen. Choose one with kubectl config use-context.';
    if (wording === 'broken')
      return 'The kubeconfig cannot be read, or names a cluster, a user or a file that is not there. Correct it, or have it written again.';
    return wording === 'no token'
      ? 'The pod has no ServiceAccount token. Set automountServiceAccountToken to true on the pod.'
      : 'The client has no kubeconfig, or none with that context. Set KUBECONFIG for the user who runs it.';
  },
  meaning: 'The client does not know which cluster to ask. Many then try localhost, and report a refused connection.',
  cause: ({ wording, context }) =>
    context !== undefined || wording === 'no context' || wording === 'broken'
      ? 'An entry of the kubeconfig was renamed, deleted or copied from another machine, or it is in another file.'
      : "~/.kube/config is missing for this user, as under sudo or in CI; or Terraform's provider is configured from a cluster that is not made yet.",
  nextStep: 'See what the client would use: kubectl config get-contexts',
  examples: [
    'The connection to the server localhost:8080 was refused - did you specify the right host or port?',
    'Get "http://localhost:8080/api?timeout=32s": dial tcp [::1]:8080: connect: connection refused',
    'Get "http://localhost/api/v1/namespaces/shop": dial tcp 127.0.0.1:80: connect: connection refused',
    'Kubernetes cluster unreachable: invalid configuration: no configuration has been provided',
    'kubernetes.config.config_exception.ConfigException: Invalid kube-config file. No configuration found.',
    'current-context is not set',
    'no current context is set',
    { text: 'context was not found for specified context: prod', facts: { context: 'prod' } },
    'cannot locate context prod',
    { text: 'error: context prod not found', facts: { context: 'prod' }, wholeLine: true },
    'cannot delete context prod, not in /home/kim/.kube/config',
    `cannot rename the context "prod", it's not in /home/kim/.kube/config`,
    'no server found for cluster "prod"',
    'cannot locate cluster prod',
    'auth info "kim" does not exist',
    'unable to read client-cert /home/kim/kim.crt for kim due to open /home/kim/kim.crt: no such file or directory',
    'error loading config file "/home/kim/.kube/config": yaml: line 1: did not find expected node content',
    'no context exists with the name: "prod"',
    'cannot create REST client: no client config',
    'unable to load in-cluster configuration, KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT must be defined',
    'kubernetes.config.config_exception.ConfigException: Service host/port is not set.',
    {
      text: 'open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory',
      facts: { wording: 'no token' },
    },
    'context "prod" does not exist',
    'Missing or incomplete configuration info. Please point to an existing, complete config file',
    'ensure a valid KUBECONFIG path has been set',
    'stat /home/kim/.kube/config: no such file or directory',
    'invalid configuration: no server found for cluster "prod"',
    'cannot load Kubernetes client config',
  ],
};

export const apiserverError: LogClass = {
  code: 'apiserver-error',
  rank: 464,
  severity: 'error',
  patterns: [
    /server was unable to return a response in the time allotted/,
    /Timeout: request did not complete within/,
    /has prevented the request from succeeding/,
    /server is currently unable to handle the request/,
    /Error from server \((?:InternalError|Timeout|ServerTimeout|ServiceUnavailable)\)(?!.{0,600}(?:dial|x509))/,
    /apiserver (?:is shutting down|not ready)/,
    /Internal error occurred: (?!.{0,600}(?:dial|x509|error executing command))/,
    ...statusPatterns(500, 'Internal Server Error'),
    ...statusPatterns(503, 'Service Unavailable'),
    ...statusPatterns(504, 'Gateway Timeout'),
    /Error from server: (?!.{0,600}dialing backend).{0,600}?rpc error: code = (?:Unavailable|DeadlineExceeded)/,
  ],
  clientPatterns: [/http: Handler timeout/],
  errorPatterns: [
    /imeout or abort while handling/,
    /error when reading response body.{0,200}?(?:Timeout|deadline|INTERNAL_ERROR)/,
  ],
  givesReason: true,
  title: 'The API server is failing',
  message: ({ reason }) => `The API server failed, or ran out of time${reason ? `: ${reason}` : '.'}`,
  meaning: 'The request reached the API server, which answered with an error of its own. The client did nothing wrong.',
  cause: 'It is restarting or overloaded, etcd is slow, or a webhook takes up the whole time of the request.',
  nextStep: "See which of the server's own checks fail: kubectl get --raw '/readyz?verbose'",
  examples: [
    'the server was unable to return a response in the time allotted, but may still be processing the request (get pods)',
    'Timeout: request did not complete within requested timeout - context deadline exceeded',
    'an error on the server ("") has prevented the request from succeeding (get pods)',
    'the server is currently unable to handle the request (get pods)',
    'Error from server (InternalError): error when creating "web.yaml"',
    'failed to list *v1.Pod: apiserver not ready',
    'Internal error occurred: resource quota evaluation timed out',
    ...statusExamples(500, 'Internal Server Error'),
    ...statusExamples(503, 'Service Unavailable'),
    ...statusExamples(504, 'Gateway Timeout'),
    'apiserver was unable to write a JSON response for /api/v1/pods: http: Handler timeout',
    'Error from server: rpc error: code = Unavailable desc = transport is closing',
    'timeout or abort while handling: method=GET URI="/api/v1/pods"',
    'unexpected error when reading response body. Please retry. Original error: context deadline exceeded',
  ],
};
