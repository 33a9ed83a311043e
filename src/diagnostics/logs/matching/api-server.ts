import type { Facts } from '../../../model/finding';
import { capture } from './facts';

/** Other servers have an /api/v1 too, so such a path counts as Kubernetes' only with one of these resources. */
export const CORE_RESOURCES =
  'namespaces|nodes|pods|services|endpoints|configmaps|secrets|events|serviceaccounts|persistentvolumes|persistentvolumeclaims|replicationcontrollers|resourcequotas|limitranges|componentstatuses';

/** A path that only a Kubernetes API server has. */
export const API_PATH = String.raw`/(?:api/v1/(?:watch/)?(?:${CORE_RESOURCES})\b|apis/(?:apps|batch|policy|autoscaling|extensions|[a-z\d-]{1,63}\.[a-z\d.-]{1,200})/v\d)`;

const API_SERVER_SIGNS = new RegExp(
  [
    API_PATH,
    // client-go's discovery and health requests
    /\/(?:apis?|api\/v1|version|healthz|readyz|livez|openapi\/v[23])\/?\?timeout=\d/.source,
    /https:\/\/[\d.]{7,15}(?::8?443)?\/(?:api|version)"?: |\/apis(?:"?: |\/?\?)|(?:[Ss]erver|[Kk]ubernetes) version: /
      .source,
    // The same requests from the Python client
    /with url: \/(?:version|apis)\/? /.source,
    // The usual addresses: the secure port, and the first of a Service range
    /(?::|port=)1?644[34]\b|kubernetes\.default\b|\b(?:10|100|172|192|198)\.\d{1,3}\.\d{1,3}\.1(?:\]?:|', port=)443\b/
      .source,
    /\.(?:eks\.amazonaws\.com|azmk8s\.io|k8s\.ondigitalocean\.com)\b/.source,
    // What only a Kubernetes client says
    /[Uu]nable to connect to the server:|[Kk]ubernetes cluster unreachable|(?:[Ff]ailed to (?:list|watch)|watch of) \*\w{1,30}\.[A-Z]/
      .source,
    /resource lock|update lock|server API group list|get server groups|get API [Gg]roup[ -][Rr]esources|download openapi/
      .source,
    /\b(?:reflector|memcache|leaderelection)\.go:|X-Kubernetes-Pf|'Audit-Id'|WatchConnectionManager|Exec Failure: HTTP |"kind": ?"Status"/
      .source,
    /\bkubernetes(?:_asyncio)?\.(?:client|dynamic)\.|KubernetesClientException|io\.kubernetes\.client|kopf\.(?:_cogs\.)?clients|pykube\.|kube_(?:client|runtime)::/
      .source,
    /\b(?:[Kk]ubernetes|[Kk]8s|[Kk]ube)[ -]?(?:API|api(?:server)?)\b(?![./-])|\b(?:to|contact|reach) (?:the )?(?:apiserver|API server)/
      .source,
  ].join('|'),
);

/** Calls to etcd, kubelets and Services fail in the same words, as do probes and a server's own connections. */
const OTHER_PEER =
  /:(?:2379|10250)\b|error dialing backend|error trying to reach service|probe failed|TLS handshake error from/;

/** Whether the failed call in this entry went to a Kubernetes API server, not to a database or a cloud. */
export function namesApiServer(entry: string): boolean {
  return API_SERVER_SIGNS.test(entry) && !OTHER_PEER.test(entry);
}

/** How the Python and Java clients report an HTTP status without its body. `unless` is a lookahead for each. */
export function statusPatterns(code: number, reason: string, unless = ''): RegExp[] {
  return [
    String.raw`ApiException: (?:\(${code}\)|${reason}\b)`,
    String.raw`Exception when calling \w{1,63}Api->\w{1,100}: \(${code}\)`,
    String.raw`Exec Failure: HTTP ${code}\b`,
    String.raw`Failure executing: .{1,600}? Message: ${reason}\b`,
  ].map((source) => new RegExp(source + unless));
}

/** One example for each of `statusPatterns`. */
export function statusExamples(code: number, reason: string): string[] {
  return [
    `kubernetes.client.exceptions.ApiException: (${code})`,
    `Exception when calling BatchV1Api->create_namespaced_job: (${code})`,
    `Exec Failure: HTTP ${code}, Status: ${code} - ${reason}`,
    `Failure executing: POST at: https://10.43.0.1/apis/batch/v1/namespaces/shop/jobs. Message: ${reason}.`,
  ];
}

const ADDRESS =
  /(?:(?:Get|Put|Post|Patch|Delete|at:) "?https?:\/\/|dial tcp |connection to the server )(?<address>[\w.:[\]-]{1,260}[\w\]])/;

export function addressIn(entry: string): Facts {
  const { address } = capture(ADDRESS, entry);
  if (address) return { address };
  const { host, port } = capture(/host='(?<host>[\w.-]{1,253})', port=(?<port>\d{1,5})/, entry);
  return { address: host && port && `${host}:${port}` };
}

/** The object that a refusal names. */
export const REFUSED_OBJECT = /(?<![\w.-])(?<qualified>[a-z][a-z\d.-]{0,320}) (?:"(?<name>[^"]{1,253})" )?is forbidden/;
