import type { Facts } from '../../../model/finding';
import { API_PATH, CORE_RESOURCES } from '../matching/api-server';
import { capture, qualifiedResource, splitResource } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

export const kindNotServed: LogClass = {
  code: 'kind-not-served',
  severity: 'error',
  patterns: [
    /no matches for kind ["']?(?<kind>[\w-]+)["']? in versions? \[?["']?(?<apiVersion>[\w./-]*[\w])?/,
    /no matches for kind ["']?(?<kind>[\w-]+)["']?(?: in group "(?<group>[^"]{0,253})")?/,
    /REST mapping for GroupVersionKind\(\/?(?<apiVersion>[\w./-]+), Kind=(?<kind>\w+)\): no matches/,
    /no matches for (?<group>[\w.-]*)\/(?<version>\w*), (?:Kind=(?<kind>\w+)|Resource=)/,
    /cannot find RESTMapping for APIVersion (?<apiVersion>\S+) Kind (?<kind>\w+)/,
    /failed to find API group "(?<group>[^"]{1,253})"/,
    // Argo CD, Terraform, and the dynamic clients of Ansible and Python
    /The Kubernetes API could not find (?:version "(?<version>\w+)" of )?(?<group>[\w.-]*)\/(?<kind>\w+)/,
    /API did not recognize GroupVersionKind/,
    /Failed to find exact match for (?<apiVersion>[\w./-]{1,320})\.(?<kind>[A-Z]\w*) by/,
    /No matches found for \{'api_version': '(?<apiVersion>[^']{1,320})', 'kind': '(?<kind>\w+)/,
    /apiVersion "(?<apiVersion>[^"]{1,320})" in \S{1,300} is not available/,
    /resource mapping not found for name/,
    /ensure CRDs are installed first/,
  ],
  facts: ({ kind, apiVersion, group, version }) =>
    version ? { kind, apiVersion: group ? `${group}/${version}` : version } : { kind, apiVersion, group },
  identity: ['kind', 'apiVersion', 'group'],
  title: ({ kind = 'A kind', apiVersion }) => `${kind} is not served${apiVersion ? ` as ${apiVersion}` : ''}`,
  message: ({ kind = 'such kind', apiVersion = 'the version asked for' }) =>
    `The client found no ${kind} in ${apiVersion}. Switch to a version that is served, or install its CRD.`,
  meaning: 'The client looked the kind up in its list of what the cluster serves, and it was not there.',
  cause:
    'The version was removed or is not served, or the CRD is not installed yet. If the cluster does serve it, the client has a stale discovery cache or used another cluster.',
  nextStep: ({ kind = 'KIND' }) => `See which version is served: kubectl api-resources | grep -w ${kind}`,
};

const IN_EVERY_CLUSTER = new RegExp(
  `^(?:${CORE_RESOURCES.replace(/s(?=\||$)/g, 's?')}|po|no|ns|svc|cm|sa|pvc?|ep|cs)$`,
);
const BUILT_IN =
  /^(?:(?:apiservice|crd|customresourcedefinition|deployment|daemonset|statefulset|replicaset|(?:cron)?job|(?:cluster)?role(?:binding)?|lease|csr|hpa|pdb|(?:mutating|validating)webhookconfiguration)s?|(?:ingress|storageclass)(?:es)?|networkpolic(?:y|ies)|deploy|ds|sts|rs|ing|sc)$/;

/** Picks the sentence that fits how widely the resource is served. */
function byReach(sentences: Record<'core' | 'builtIn' | 'custom', (resource: string) => string>) {
  return (facts: Facts): string => {
    const name = facts.resource?.toLowerCase() ?? '';
    const custom = facts.group?.includes('.') === true && !facts.group.endsWith('.k8s.io');
    const reach = custom ? 'custom' : IN_EVERY_CLUSTER.test(name) ? 'core' : BUILT_IN.test(name) ? 'builtIn' : 'custom';
    return sentences[reach](qualifiedResource(facts) ?? facts.kind ?? 'the resource');
  };
}

export const resourceTypeUnknown: LogClass = {
  code: 'resource-type-unknown',
  severity: 'error',
  patterns: [/server doesn'?t have a resource type(?: ["'](?<resource>[^"']{0,253})["'])?/],
  identity: ['resource'],
  title: ({ resource = 'of this name' }) => `No resource type ${resource}`,
  message: byReach({
    core: (resource) =>
      `kubectl found no resource type "${resource}", but every cluster has ${resource}. It is talking to something else, often localhost:8080 for want of a kubeconfig.`,
    builtIn: (resource) =>
      `kubectl found no resource type "${resource}", but ${resource} is built in, so suspect the login: it may have expired.`,
    custom: (resource) =>
      `The server has no resource type "${resource}". Check its spelling, and that its CRD is installed.`,
  }),
  meaning: 'The name is not in what kubectl discovered. When discovery fails, older versions say this of every name.',
  cause: byReach({
    core: () =>
      'kubectl has no kubeconfig and fell back to localhost:8080, where another program answers, or its login was refused.',
    builtIn: () =>
      'The login expired or was refused, so discovery came back empty. Or the address is not an API server.',
    custom: () => 'The name is misspelt, its CRD is not installed, or the context is that of another cluster.',
  }),
  nextStep: 'As the same user, see which server kubectl asks and what it answers: kubectl api-resources -v=6',
};

export const resourceNotServed: LogClass = {
  code: 'resource-not-served',
  severity: 'error',
  patterns: [
    /server could not find the requested resource(?: \([a-z]{1,20} (?<qualified>[\w.-]{1,320}))?/,
    // What Python's and Java's clients get for a path that nothing serves
    /HTTP response body: (?:b')?404 page not found/,
    /(?:Failure executing: .{1,600}? Message:|Exec Failure: HTTP 404, Status: 404 -) 404 page not found/,
  ],
  facts: ({ qualified }, entry) => ({
    ...splitResource(qualified),
    ...capture(/(?:[Ff]ailed to (?:list|watch) \*\w{1,30}\.|, Kind=)(?!Unstructured|PartialObject)(?<kind>\w+)/, entry),
  }),
  identity: ['resource', 'group', 'kind'],
  causedBy: ({ code, facts }, { resource = '' }) =>
    code === 'not-kubernetes' && (facts.path ?? '').includes(`/${resource}`),
  title: (facts) => `The server has no API for ${qualifiedResource(facts) ?? facts.kind ?? 'a resource'}`,
  message: byReach({
    core: (resource) =>
      `The server could not find ${resource}, which every cluster has. The client is talking to something else: check its endpoint.`,
    builtIn: (resource) =>
      `The server could not find ${resource} in the version asked for. Upgrade the client to one that knows this cluster's APIs.`,
    custom: (resource) =>
      `The server could not find ${resource}. Check that its CRD is installed and serves that version, and that the client is talking to the cluster, not to localhost:8080 for want of a kubeconfig.`,
  }),
  meaning: 'The server answered 404 for a whole API path, not for one object.',
  cause: byReach({
    core: () => 'The address or port belongs to another web server, or a proxy drops part of the path.',
    builtIn: () => 'The client asks for an API version that this Kubernetes release has removed, or does not have yet.',
    custom: () =>
      'The CRD is missing, or lacks the version or subresource asked for. If built-in kinds fail too, the address is wrong.',
  }),
  nextStep: 'With the same kubeconfig, see which server is asked and what it serves: kubectl api-resources -v=6',
};

const WEB_SERVERS = /(?<server>[Dd]jango|nginx|Apache|Jenkins|Tomcat|Jetty|[Ww]erkzeug|IIS|Express)\b/;
const PATH = new RegExp(`(?<path>${API_PATH}[\\w./-]{0,250})`);

export const notKubernetes: LogClass = {
  code: 'not-kubernetes',
  severity: 'error',
  patterns: [
    // The answering side: Django and Express
    new RegExp(`Not Found: (?=${API_PATH})`),
    new RegExp(`Cannot GET (?=${API_PATH})`),
    /an error on the server \("(?:<!DOCTYPE|<!doctype|<html|<HTML)(?![^)]{0,400}\b50[234]\b)/,
    /t get version\/kind; json parse error: invalid character '<'/,
    /serializer for text\/html/,
    /unable to parse the server version: invalid character/,
    /error: got '<(?:!DOCTYPE|!doctype|html)/,
    /unable to upgrade connection: <(?:!DOCTYPE|!doctype|html)/,
  ],
  clientPatterns: [
    /invalid character '<' looking for beginning of value/,
    /server gave HTTP response to HTTPS client/,
    /first record does not look like a TLS handshake/,
    /malformed HTTP response/,
  ],
  facts: (_, entry) => ({
    ...capture(PATH, entry),
    server: capture(WEB_SERVERS, entry).server?.replace(/^[dw]/, (letter) => letter.toUpperCase()),
  }),
  identity: ['server'],
  title: ({ server = 'Another web server' }) => `${server} answered, not Kubernetes`,
  message: ({ server = 'Another web server', path }) =>
    `${server} answered ${path ? `the Kubernetes path ${path}` : 'a Kubernetes request'}, so the client's endpoint is wrong. Point it at the API server.`,
  meaning: 'A request that was meant for the API server reached some other HTTP server.',
  cause:
    'The host or port is wrong, a proxy or login page is in the way, or a client with no kubeconfig fell back to localhost:8080.',
  nextStep:
    "Compare the client's endpoint (in a pod, KUBERNETES_SERVICE_HOST and its proxy variables) with the real one: kubectl cluster-info",
};
