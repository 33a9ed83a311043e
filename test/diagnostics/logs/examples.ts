import type { LogCode } from '../../../src/model/codes';

type Example = [message: string, facts?: Record<string, string>];

const API = 'Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500"';
const BACKUP = 'system:serviceaccount:ops:backup';

export const REFUSAL = `secrets is forbidden: User "${BACKUP}" cannot list resource "secrets" in API group "" in the namespace "shop"`;
export const UNREACHABLE = `${API}: dial tcp 10.43.0.1:443: connect: connection refused`;
export const FINALIZERS = `pods "nightly-0" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil>`;
export const CONFLICT = `Operation cannot be fulfilled on backups.example.com "nightly": the object has been modified; please apply your changes to the latest version and try again`;

/** Errors as their sources word them, with some of the facts that each must give. */
export const EXAMPLES: Record<LogCode, Example[]> = {
  'kind-not-served': [
    [
      'no matches for kind "Backup" in version "example.com/v1beta1"',
      { kind: 'Backup', apiVersion: 'example.com/v1beta1' },
    ],
    ['no matches for kind "Backup" in group "example.com"', { kind: 'Backup', group: 'example.com' }],
    ['no matches for example.com/, Kind=Backup', { kind: 'Backup', group: 'example.com' }],
    [
      'unable to retrieve the complete list of server APIs: example.com/v1: no matches for example.com/v1, Resource=',
      { apiVersion: 'example.com/v1' },
    ],
    [
      'pods "a" is forbidden: cannot set blockOwnerDeletion in this case because cannot find RESTMapping for APIVersion example.com/v1 Kind Backup: gone',
      { kind: 'Backup' },
    ],
    [
      'The Kubernetes API could not find version "v1beta1" of batch/CronJob for requested resource shop/report',
      { kind: 'CronJob', apiVersion: 'batch/v1beta1' },
    ],
    [
      'Failed to find exact match for example.com/v1.Backup by [kind, name, singularName, shortNames]',
      { kind: 'Backup', apiVersion: 'example.com/v1' },
    ],
  ],
  'resource-type-unknown': [[`the server doesn't have a resource type "backups"`, { resource: 'backups' }]],
  'resource-not-served': [
    ['Exec Failure: HTTP 404, Status: 404 - 404 page not found'],
    [
      'the server could not find the requested resource (get backups.example.com)',
      { resource: 'backups', group: 'example.com' },
    ],
    [
      'failed to get API group resources: unable to retrieve the complete list of server APIs: example.com/v1: the server could not find the requested resource',
    ],
  ],
  'not-kubernetes': [
    ['django.request: Not Found: /apis/apps/v1/deployments', { server: 'Django', path: '/apis/apps/v1/deployments' }],
    [
      'an error on the server ("<html><title>Sign in to Jenkins</title></html>") has prevented the request from succeeding',
      { server: 'Jenkins' },
    ],
    [
      `Kubernetes cluster unreachable: unable to parse the server version: invalid character '<' looking for beginning of value`,
    ],
    [`${API}: http: server gave HTTP response to HTTPS client`],
  ],
  'apiservice-unavailable': [
    [
      'unable to retrieve the complete list of server APIs: tap.example.com/v1: the server is currently unable to handle the request',
      { apiVersion: 'tap.example.com/v1' },
    ],
    [
      `couldn't get resource list for tap.example.com/v1: the server could not find the requested resource`,
      { group: 'tap.example.com' },
    ],
    [
      'v1.tap.example.com failed with: failing or missing response from https://10.1.2.3:8443/apis/tap.example.com/v1: dial tcp 10.1.2.3:8443: i/o timeout',
      { apiVersion: 'tap.example.com/v1' },
    ],
    ['v1.tap.example.com failed with: Get https://10.1.2.3:443: i/o timeout', { apiVersion: 'tap.example.com/v1' }],
    ['the server is currently unable to handle the request (get pods.metrics.k8s.io)', { group: 'metrics.k8s.io' }],
    [
      'apiservices.apiregistration.k8s.io "v1.tap.example.com" not found',
      { apiVersion: 'tap.example.com/v1', wording: 'not registered' },
    ],
  ],
  'apiserver-unreachable': [
    [UNREACHABLE, { address: '10.43.0.1:443' }],
    [
      'The connection to the server localhost:8080 was refused - did you specify the right host or port?',
      { address: 'localhost:8080' },
    ],
    [`error retrieving resource lock ops/backup: ${API}: context deadline exceeded`],
    [`unable to retrieve the complete list of server APIs: apps/v1: ${API}: EOF`],
    [
      `HTTPSConnectionPool(host='kube.example.com', port=6443): Max retries exceeded (Failed to establish a new connection: [Errno 113])`,
      { address: 'kube.example.com:6443' },
    ],
    [`panic: ${UNREACHABLE}`],
    [`${API}: the tunnel has closed`],
    [
      "HTTPConnectionPool(host='localhost', port=80): Max retries exceeded with url: /version (Failed to establish a new connection)",
    ],
    ['Failed to update lock: context deadline exceeded'],
  ],
  'tls-untrusted': [
    [`${API}: tls: failed to verify certificate: x509: certificate signed by unknown authority`],
    ['Unable to connect to the server: x509: certificate is valid for 10.0.0.5, not 192.0.2.9', { wording: 'name' }],
    ['io.fabric8.kubernetes.client.KubernetesClientException: PKIX path building failed'],
  ],
  unauthorized: [
    ['Kubernetes cluster unreachable: the server has asked for the client to provide credentials'],
    ['failed to list *v1.Pod: Unauthorized'],
    ['could not update the status: Unauthorized'],
  ],
  'rbac-forbidden': [
    [REFUSAL, { user: BACKUP, verb: 'list', resource: 'secrets', group: '', namespace: 'shop' }],
    [`Failed to watch *v1.Secret: failed to list *v1.Secret: ${REFUSAL}`, { informer: 'true' }],
    [
      'jobs.batch "a" is forbidden: User "kim@example.com" cannot patch resource "jobs/status" in API group "batch" at the cluster scope',
      { user: 'kim@example.com', resource: 'jobs/status', group: 'batch', name: 'a' },
    ],
    [
      'User "kim" cannot update deployments.apps/scale in the namespace "shop"',
      { resource: 'deployments/scale', group: 'apps' },
    ],
    ['User "kim" cannot list all pods in the cluster', { verb: 'list', resource: 'pods', group: '' }],
    ['forbidden: User "system:anonymous" cannot get path "/healthz"', { verb: 'get', nonResourceURL: '/healthz' }],
    ['Forbidden (user=kim, verb=get, resource=nodes, subresource(s)=[metrics])', { resource: 'nodes/metrics' }],
    ['Failed to watch *v1.Secret: unknown (get secrets)', { kind: 'Secret', informer: 'true' }],
    ['Failure executing: GET at: https://10.43.0.1/api/v1/pods. Message: Forbidden.'],
  ],
  'rbac-escalation': [
    [
      `roles.rbac.authorization.k8s.io "a" is forbidden: user "${BACKUP}" (groups=["system:authenticated"]) is attempting to grant RBAC permissions not currently held:`,
      { user: BACKUP },
    ],
  ],
  'finalizers-forbidden': [
    [FINALIZERS, { wording: 'blockOwnerDeletion', resource: 'pods', group: '' }],
    [
      `"Event occurred" object="shop/web" fieldPath="" kind="ReplicaSet" apiVersion="apps/v1" message="${FINALIZERS}"`,
      { ownerKind: 'ReplicaSet', ownerApiVersion: 'apps/v1', namespace: 'shop' },
    ],
    [
      `${FINALIZERS} {"controllerGroup": "example.com", "controllerKind": "Backup"}`,
      { ownerKind: 'Backup', ownerGroup: 'example.com' },
    ],
    [
      `${FINALIZERS} User "kim" cannot update backups/finalizers.example.com in project "shop"`,
      { ownerResource: 'backups', ownerGroup: 'example.com', user: 'kim' },
    ],
    [
      `jobs.batch "a" is forbidden: cannot set an ownerRef on a resource you can't delete: , <nil>`,
      { wording: 'ownerRef', resource: 'jobs', group: 'batch' },
    ],
  ],
  'webhook-unavailable': [
    [
      'failed calling webhook "check.example.com": failed to call webhook: Post "https://check.ops.svc:443/v?timeout=10s": dial tcp 10.43.0.9:443: connect: connection refused',
      { webhook: 'check.example.com', service: 'check', serviceNamespace: 'ops', reason: 'refused' },
    ],
    [
      'Failed to list *v1.Backup: conversion webhook for example.com/v1beta1, Kind=Backup failed: x509: certificate has expired',
      { kind: 'Backup', reason: 'tls' },
    ],
  ],
  'admission-denied': [
    ['admission webhook "check.example.com" denied the request: field is immutable', { webhook: 'check.example.com' }],
    [
      `jobs.batch "a" is forbidden: ValidatingAdmissionPolicy 'owners' with binding 'all' denied request: no owner`,
      { policy: 'owners' },
    ],
  ],
  'pod-security': [
    [
      'pods "a" is forbidden: violates PodSecurity "restricted:latest": runAsNonRoot != true',
      { policy: 'restricted:latest' },
    ],
    ['pods "a" is forbidden: unable to validate against any security context constraint: []'],
  ],
  'quota-exceeded': [
    [
      'pods "a" is forbidden: exceeded quota: team, requested: pods=1, used: pods=5, limited: pods=5',
      { quota: 'team' },
    ],
    ['pods "a" is forbidden: maximum memory usage per Container is 1Gi, but limit is 2Gi'],
  ],
  'invalid-object': [
    [
      'Service "web" is invalid: spec.ports[0].port: Invalid value: 0: must be between 1 and 65535',
      { kind: 'Service', field: 'spec.ports[0].port' },
    ],
    [
      'Job in version "v1" cannot be handled as a Job: strict decoding error: unknown field "spec.tempalte"',
      { kind: 'Job' },
    ],
  ],
  'immutable-field': [
    [
      'Job.batch "a" is invalid: spec.template: Invalid value: core.PodTemplateSpec{}: field is immutable',
      { kind: 'Job', field: 'spec.template' },
    ],
    ['RoleBinding.rbac.authorization.k8s.io "a" is invalid: roleRef: Invalid value: {}: cannot change roleRef'],
  ],
  'namespace-terminating': [
    [
      'Operation cannot be fulfilled on namespaces "shop": The system is ensuring all content is removed',
      { namespace: 'shop' },
    ],
    [
      'pods "a" is forbidden: unable to create new content in namespace shop because it is being terminated',
      { namespace: 'shop' },
    ],
  ],
  conflict: [
    [CONFLICT, { resource: 'backups', group: 'example.com', name: 'nightly' }],
    ['io.kubernetes.client.openapi.ApiException: Conflict'],
    ['Apply failed with 2 conflicts: conflicts with "helm"'],
  ],
  'already-exists': [['jobs.batch "nightly" already exists', { resource: 'jobs', group: 'batch' }]],
  'object-not-found': [
    ['Backup.example.com "nightly" not found', { name: 'nightly' }],
    [
      'pods "a" is forbidden: error looking up service account shop/web: serviceaccount "web" not found',
      { resource: 'serviceaccount' },
    ],
    ['secret shop/tls not found'],
    ['cannot scale: HorizontalPodAutoscaler "web" not found', { name: 'web' }],
  ],
  'watch-expired': [['watch of *v1.Pod ended with: too old resource version: 10 (25)']],
  throttled: [
    [
      'Waited for 1.2s due to client-side throttling, not priority and fairness, request: GET:https://10.43.0.1:443/apis',
      { wording: 'client' },
    ],
    [
      '"Waited before sending request" delay="1.2s" reason="client-side throttling, not priority and fairness"',
      { wording: 'client' },
    ],
    ['the server has received too many requests and has asked us to try again later', { wording: 'server' }],
  ],
  'api-deprecated': [
    [
      'batch/v1beta1 CronJob is deprecated in v1.21+, unavailable in v1.25+; use batch/v1 CronJob',
      { apiVersion: 'batch/v1beta1', kind: 'CronJob', removedIn: 'v1.25', replacement: 'batch/v1' },
    ],
  ],
  'leader-election-lost': [
    ['failed to renew lease ops/backup: context deadline exceeded'],
    ['leader election lost'],
    ['No longer leader; exiting'],
  ],
  'cache-sync-timeout': [
    ['failed to sync *v1.Service: context deadline exceeded'],
    [
      'failed to wait for backup caches to sync: timed out waiting for cache to be synced for Kind *v1.Secret',
      { kind: 'Secret' },
    ],
  ],
  'scheme-not-registered': [
    ['no kind is registered for the type v1.Backup in scheme "main.go:20"', { kind: 'Backup' }],
  ],
  'etcd-trouble': [
    ['etcdserver: mvcc: database space exceeded'],
    ['timed out waiting for read index response'],
    ['Request entity too large: limit is 3145728'],
    ['error retrieving resource lock ops/backup: etcdserver: no leader'],
  ],
  panic: [
    ['Observed a panic in reconciler: runtime error: index out of range [2] with length 1'],
    ['panic: secrets "tls" not found'],
  ],
  'image-pull': [
    [
      'Failed to pull image "registry.example.com/web:9": x509: certificate signed by unknown authority',
      { image: 'registry.example.com/web:9' },
    ],
  ],
  unschedulable: [
    ['Pod shop/web-0 is unschedulable'],
    [
      'pod="shop/web-0" 0/3 nodes are available: 3 Insufficient cpu. preemption: 0/3 nodes are available',
      { reason: '3 Insufficient cpu', pod: 'web-0', namespace: 'shop' },
    ],
  ],
  'crash-loop': [
    [
      'back-off 40s restarting failed container=web pod=web-0_shop(1f)',
      { container: 'web', pod: 'web-0', namespace: 'shop' },
    ],
  ],
  'other-error': [
    ['dial tcp 10.4.0.7:5432: connect: connection refused'],
    ['Get "http://prometheus:9090/api/v1/query": dial tcp 10.43.0.8:9090: i/o timeout'],
    ['Get "https://vault.example.com/v1/sys/health": x509: certificate signed by unknown authority'],
    ['Get "https://node-1:10250/containerLogs/shop/web/web": error dialing backend: dial tcp: i/o timeout'],
    [`googleapi: Error 403: Quota 'CPUS' exceeded. Limit: 24.0, quotaExceeded`],
    ['AccessDenied: User: arn:aws:iam::1:user/ci is not authorized to perform: s3:PutObject, status code: 403'],
    ['failed to renew lease database/creds/shop/1f: permission denied'],
    ['Liveness probe failed: Get "https://10.1.2.3:9443/healthz?timeout=5s": net/http: TLS handshake timeout'],
    ['Unable to connect to the server kafka:9092'],
    ["Parameter 'name' is invalid: must be lower case"],
    [`${API}: context canceled`],
    ['registry answered 401 Unauthorized'],
    ['bucket "archive" already exists'],
    ['chart "web" not found in the repository'],
    ['the server is currently unable to handle the request (get pods)'],
  ],
};
