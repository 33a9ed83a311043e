import type { Facts } from '../../../model/finding';
import { API_PATH, CORE_RESOURCES } from '../matching/api-server';
import { merged, PATH, qualifiedResource, splitResource } from '../matching/facts';
import type { LogClass } from '../matching/log-class';

export const kindNotServed: LogClass = {
  code: 'kind-not-served',
  rank: 200,
  severity: 'error',
  patterns: [
    /no matches for kind ["']?(?<kind>[\w-]*)["']? in versions? \[?["']?(?<apiVersion>[\w./-]*[\w])?/,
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
  errorPatterns: [
    /contains removed kubernetes api/,
    /it should be installed before calling Start(?!.{0,600}(?:dial|forbidden|failed to get|unable to retrieve))/,
    /(?:CRD|CustomResourceDefinition)s? (?:\S{1,255} )?(?:is|are) not installed/,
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
  docs: { facts: { group: 'where no version is named' } },
  examples: [
    {
      text: 'no matches for kind "Backup" in version "example.com/v1beta1"',
      facts: { kind: 'Backup', apiVersion: 'example.com/v1beta1' },
    },
    { text: 'no matches for kind "Backup" in group "example.com"', facts: { kind: 'Backup', group: 'example.com' } },
    {
      text: 'unable to get REST mapping for GroupVersionKind(example.com/v1, Kind=Backup): no matches for example.com/, Kind=Backup',
      facts: { kind: 'Backup', apiVersion: 'example.com/v1' },
    },
    { text: 'no matches for example.com/, Kind=Backup', facts: { kind: 'Backup', group: 'example.com' } },
    {
      text: 'unable to retrieve the complete list of server APIs: example.com/v1: no matches for example.com/v1, Resource=',
      facts: { apiVersion: 'example.com/v1' },
    },
    {
      text: 'pods "a" is forbidden: cannot set blockOwnerDeletion in this case because cannot find RESTMapping for APIVersion example.com/v1 Kind Backup: gone',
      facts: { kind: 'Backup' },
    },
    { text: 'failed to get restmapping: failed to find API group "example.com"', facts: { group: 'example.com' } },
    {
      text: 'The Kubernetes API could not find version "v1beta1" of batch/CronJob for requested resource shop/report',
      facts: { kind: 'CronJob', apiVersion: 'batch/v1beta1' },
    },
    'API did not recognize GroupVersionKind from manifest (CRD may not be installed)',
    {
      text: 'Failed to find exact match for example.com/v1.Backup by [kind, name, singularName, shortNames]',
      facts: { kind: 'Backup', apiVersion: 'example.com/v1' },
    },
    {
      text: "No matches found for {'api_version': 'example.com/v1', 'kind': 'Backup'}",
      facts: { kind: 'Backup', apiVersion: 'example.com/v1' },
    },
    {
      text: 'apiVersion "batch/v2alpha1" in shop/templates/report.yaml is not available',
      facts: { apiVersion: 'batch/v2alpha1' },
    },
    'resource mapping not found for name: "nightly" namespace: "shop" from "backup.yaml"',
    'ensure CRDs are installed first',
    'current release manifest contains removed kubernetes api(s) for this kubernetes version',
    'if kind is a CRD, it should be installed before calling Start',
    'the CRD "backups.example.com" is not installed',
  ],
};

const IN_EVERY_CLUSTER = new RegExp(
  `^(?:${CORE_RESOURCES.replace(/s(?=\||$)/g, 's?')}|po|no|ns|svc|cm|sa|pvc?|ep|cs)$`,
);
const BUILT_IN =
  /^(?:(?:apiservice|crd|customresourcedefinition|deployment|daemonset|statefulset|replicaset|(?:cron)?job|(?:cluster)?role(?:binding)?|lease|csr|hpa|pdb|(?:mutating|validating)webhookconfiguration)s?|(?:ingress|storageclass)(?:es)?|networkpolic(?:y|ies)|deploy|ds|sts|rs|ing|sc)$/;

/** Picks a sentence by whether the resource is of the core group, otherwise built in, or custom. */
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
  rank: 310,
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
  docs: {
    meaning: 'kubectl knows no resource type of this name.',
    nextStep:
      'For a custom type, check the spelling and the CRD. For a built-in one, discovery failed: check the login, and that kubectl has a kubeconfig.',
  },
  examples: [{ text: `the server doesn't have a resource type "backups"`, facts: { resource: 'backups' } }],
};

export const resourceNotServed: LogClass = {
  code: 'resource-not-served',
  rank: 460,
  severity: 'error',
  patterns: [
    /server could not find the requested resource(?: \([a-z]{1,20} (?<qualified>[\w.-]{1,320}))?/,
    // What Python's and Java's clients get for a path that nothing serves
    /HTTP response body: (?:b')?404 page not found/,
    /(?:Failure executing: .{1,600}? Message:|Exec Failure: HTTP 404, Status: 404 -) 404 page not found/,
    /Failure executing: GET at: \S{1,300}\/apis\/[\w.-]{1,253}\/\w{1,63}\/(?:namespaces\/[\w-]{1,63}\/)?\w{1,63}(?:\?\S{0,600})?\. Message: Not Found/,
  ],
  factPatterns: [/(?:[Ff]ailed to (?:list|watch) \*\w{1,30}\.|, Kind=)(?!Unstructured|PartialObject)(?<kind>\w+)/],
  facts: ({ qualified, kind }) => merged(splitResource(qualified), { kind }),
  identity: ['resource', 'group', 'kind'],
  causedBy: [
    {
      code: 'not-kubernetes',
      where: 'on the same path',
      holds: ({ path = '' }, { resource = '' }) => path.includes(`/${resource}`),
    },
  ],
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
  docs: {
    nextStep:
      "Install the CRD, or upgrade a client that asks for a removed version. If the resource is in every cluster, correct the client's endpoint.",
  },
  examples: [
    {
      text: 'the server could not find the requested resource (get backups.example.com)',
      facts: { resource: 'backups', group: 'example.com' },
    },
    'failed to get API group resources: unable to retrieve the complete list of server APIs: example.com/v1: the server could not find the requested resource',
    {
      text: 'failed to list *v1beta1.CronJob: the server could not find the requested resource',
      facts: { kind: 'CronJob' },
    },
    'HTTP response body: 404 page not found',
    'Exec Failure: HTTP 404, Status: 404 - 404 page not found',
    'Failure executing: GET at: https://10.43.0.1/apis/example.com/v1/backups?watch=true. Message: Not Found.',
  ],
};

export const notKubernetes: LogClass = {
  code: 'not-kubernetes',
  rank: 410,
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
  factPatterns: [
    new RegExp(`(?<path>${API_PATH}[\\w./-]{0,250})`),
    /(?<server>[Dd]jango|nginx|Apache|Jenkins|Tomcat|Jetty|[Ww]erkzeug|IIS|Express)\b/,
  ],
  facts: ({ path, server }) => ({ path, server: server?.replace(/^[dw]/, (letter) => letter.toUpperCase()) }),
  factForms: { path: PATH, server: /^[A-Za-z]{1,20}$/ },
  identity: ['server'],
  title: ({ server = 'Another web server' }) => `${server} answered, not Kubernetes`,
  message: ({ server = 'Another web server', path }) =>
    `${server} answered ${path ? `the Kubernetes path ${path}` : 'a Kubernetes request'}, so the client's endpoint is wrong. Point it at the API server.`,
  meaning: 'A request that was meant for the API server reached some other HTTP server.',
  cause:
    'The host or port is wrong, a proxy or login page is in the way, or a client with no kubeconfig fell back to localhost:8080.',
  nextStep:
    "Compare the client's endpoint (in a pod, KUBERNETES_SERVICE_HOST and its proxy variables) with the real one: kubectl cluster-info",
  docs: { facts: { server: 'the program that answered' } },
  examples: [
    {
      text: 'django.request: Not Found: /apis/apps/v1/deployments',
      facts: { server: 'Django', path: '/apis/apps/v1/deployments' },
    },
    { text: 'Cannot GET /api/v1/namespaces/shop/pods', facts: { path: '/api/v1/namespaces/shop/pods' } },
    {
      text: 'an error on the server ("<html><title>Sign in to Jenkins</title></html>") has prevented the request from succeeding',
      facts: { server: 'Jenkins' },
    },
    "couldn't get version/kind; json parse error: invalid character '<' looking for beginning of value",
    "serializer for text/html; charset=utf-8 doesn't exist",
    "Kubernetes cluster unreachable: unable to parse the server version: invalid character '<' looking for beginning of value",
    {
      text: "error: got '<html><head><title>Welcome to nginx!</title></head></html>': invalid character '<' looking for beginning of value",
      facts: { server: 'nginx' },
    },
    'unable to upgrade connection: <html><body><h1>400 Bad request</h1></body></html>',
    "couldn't get current server API group list: invalid character '<' looking for beginning of value",
    'Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500": http: server gave HTTP response to HTTPS client',
    'Unable to connect to the server: tls: first record does not look like a TLS handshake',
    'Unable to connect to the server: net/http: HTTP/1.x transport connection broken: malformed HTTP response "SSH-2.0-OpenSSH_9.6"',
  ],
};
