// One object for each way in which a removed version differs from its successor.
import { loadBundledCatalog } from '../../../../../src/cluster/targets/saved/releases';
import { checkApiVersion } from '../../../../../src/diagnostics/manifests/api-version/check';
import { applyFix, findingsOf, targetOf } from '../../../../support/screen';

export const facts = targetOf({ discovery: (await loadBundledCatalog()).discovery });

/** The text after its first fix, if it has one. */
export function migrated(text) {
  const [finding] = findingsOf(checkApiVersion, facts, text);
  return finding ? applyFix(text, finding.fixes[0]) : text;
}

const object = (apiVersion, kind, body, name = 'sample') => ({ apiVersion, kind, metadata: { name }, ...body });
const pod = { containers: [{ name: 'web', image: 'nginx' }] };
const template = { metadata: { labels: { app: 'web', tier: '1' } }, spec: pod };
const service = { namespace: 'default', name: 'hooks' };
const backend = (servicePort) => ({ serviceName: 'web', servicePort });
const ingress = {
  backend: backend('http'),
  rules: [{ host: 'a.example', http: { paths: [{ path: '/', backend: backend(80) }, { backend: backend('81') }] } }],
};
const webhooks = [
  { name: 'a.example.com', clientConfig: { service } },
  { name: 'b.example.com', clientConfig: { service }, sideEffects: 'Unknown', failurePolicy: 'Fail' },
];
const autoscaler = (metrics) => ({
  spec: {
    scaleTargetRef: { apiVersion: 'extensions/v1beta1', kind: 'Deployment', name: 'web' },
    maxReplicas: 3,
    metrics,
  },
});
const selector = { matchLabels: { queue: 'mail' } };
const job = { schedule: '@daily', jobTemplate: { spec: { template: { spec: { ...pod, restartPolicy: 'Never' } } } } };
const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' };

export const definition = (group, spec) =>
  object(
    'apiextensions.k8s.io/v1beta1',
    'CustomResourceDefinition',
    { spec: { group, names: { kind: 'Job', plural: 'jobs' }, ...spec } },
    `jobs.${group}`,
  );

const column = { name: 'Size', type: 'integer', JSONPath: '.spec.size' };
const twoVersions = (first = {}) => [
  { name: 'v1', served: true, storage: true, ...first },
  { name: 'v2', served: true, storage: false },
];
const port = { properties: { port: { type: 'integer' }, protocol: { type: 'string' } }, required: ['port'] };

/** Breaks every rule of a structural schema. */
export const LOOSE_SCHEMA = {
  properties: {
    kind: { description: 'Always Job.' },
    metadata: { description: 'Standard.', properties: { name: { maxLength: 20 }, labels: { type: 'object' } } },
    spec: {
      oneOf: [{ required: ['size'] }, { required: ['tags'] }],
      properties: {
        size: { minimum: 1 },
        anything: null,
        tags: { type: 'array' },
        limits: { additionalProperties: { anyOf: [{ type: 'string' }, { type: 'integer' }] } },
        source: { oneOf: [{ type: 'string' }, { type: 'object' }] },
        workers: { items: { properties: { replicas: { type: 'integer' } } } },
        ports: { items: port, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['port', 'protocol'] },
      },
    },
  },
};

export const OUTDATED = [
  object('extensions/v1beta1', 'Deployment', { spec: { replicas: 2, rollbackTo: { revision: 1 }, template } }),
  object('extensions/v1beta1', 'Deployment', { spec: { strategy: { rollingUpdate: { maxSurge: 0 } }, template } }),
  object('extensions/v1beta1', 'DaemonSet', { spec: { template, templateGeneration: 1 } }),
  object('extensions/v1beta1', 'ReplicaSet', { spec: { selector: { app: 'web' }, template } }),
  object('apps/v1beta1', 'Deployment', { spec: { selector: {}, strategy: { type: 'Recreate' }, template } }),
  object('apps/v1beta1', 'StatefulSet', { spec: { serviceName: 'web', updateStrategy: {}, template } }),
  object('apps/v1beta2', 'DaemonSet', { spec: { selector: { matchLabels: { app: 'web' } }, template } }),
  object('extensions/v1beta1', 'NetworkPolicy', { spec: { podSelector: {} } }),
  object('extensions/v1beta1', 'Ingress', { spec: ingress }),
  object('networking.k8s.io/v1beta1', 'Ingress', { spec: ingress }),
  object('networking.k8s.io/v1beta1', 'IngressClass', { spec: { controller: 'example.com/edge' } }),
  object('admissionregistration.k8s.io/v1beta1', 'MutatingWebhookConfiguration', { webhooks }),
  object('admissionregistration.k8s.io/v1beta1', 'ValidatingWebhookConfiguration', { webhooks }),
  definition('bare.k8s.io', { version: 'v1' }),
  definition('loose.example.com', {
    version: 'v1',
    preserveUnknownFields: true,
    validation: { openAPIV3Schema: LOOSE_SCHEMA },
    subresources: { status: {} },
    additionalPrinterColumns: [column],
  }),
  definition('shared.example.com', {
    validation: { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object' } } } },
    version: 'v1',
    versions: twoVersions(),
    preserveUnknownFields: false,
    conversion: { strategy: 'Webhook', webhookClientConfig: { service } },
  }),
  definition('own.example.com', {
    versions: twoVersions({ schema: { openAPIV3Schema: { required: ['spec'] } }, additionalPrinterColumns: [column] }),
  }),
  object(
    'apiregistration.k8s.io/v1beta1',
    'APIService',
    { spec: { group: 'a.example', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1 } },
    'v1.a.example',
  ),
  object('authorization.k8s.io/v1beta1', 'SubjectAccessReview', {
    metadata: {},
    spec: { group: ['dev'], resourceAttributes: { verb: 'get' } },
  }),
  object(
    'autoscaling/v2beta1',
    'HorizontalPodAutoscaler',
    autoscaler([
      { type: 'Resource', resource: { name: 'cpu', targetAverageUtilization: 60 } },
      { type: 'ContainerResource', containerResource: { name: 'memory', container: 'web', targetAverageValue: '1Gi' } },
      { type: 'Pods', pods: { metricName: 'packets', selector, targetAverageValue: '1k' } },
      {
        type: 'Object',
        object: { target: { apiVersion: 'v1', kind: 'Service', name: 'web' }, metricName: 'hits', targetValue: 9 },
      },
      { type: 'External', external: { metricName: 'backlog', metricSelector: selector, targetValue: 30 } },
    ]),
  ),
  object('autoscaling/v2beta2', 'HorizontalPodAutoscaler', autoscaler([])),
  object('batch/v1beta1', 'CronJob', { spec: job }),
  object(
    'autoscaling/v2alpha1',
    'HorizontalPodAutoscaler',
    autoscaler([{ type: 'Pods', pods: { metricName: 'jobs', targetAverageValue: 2 } }]),
  ),
  object('extensions/v1beta1', 'HorizontalPodAutoscaler', {
    spec: {
      scaleRef: { kind: 'Deployment', name: 'web', subresource: 'scale' },
      maxReplicas: 3,
      cpuUtilization: { targetPercentage: 50 },
    },
  }),
  object('extensions/v1beta1', 'Job', {
    spec: {
      selector: { matchLabels: { app: 'web' } },
      template: { ...template, spec: { ...pod, restartPolicy: 'Never' } },
    },
  }),
  object('resource.k8s.io/v1beta1', 'ResourceClaimTemplate', {
    spec: { spec: { devices: { requests: [{ name: 'gpu', deviceClassName: 'gpu.example.com', count: 2 }] } } },
  }),
  object('batch/v2alpha1', 'CronJob', { spec: job }),
  object('coordination.k8s.io/v1beta1', 'Lease', { spec: { holderIdentity: 'web' } }),
  object('discovery.k8s.io/v1beta1', 'EndpointSlice', {
    addressType: 'IPv4',
    endpoints: [
      {
        addresses: ['192.0.2.1'],
        topology: { 'kubernetes.io/hostname': 'node-1', 'topology.kubernetes.io/zone': 'a' },
      },
    ],
  }),
  object('flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', {
    spec: { priorityLevelConfiguration: { name: 'low' } },
  }),
  object('flowcontrol.apiserver.k8s.io/v1beta1', 'PriorityLevelConfiguration', {
    spec: { type: 'Limited', limited: { assuredConcurrencyShares: 5, limitResponse: { type: 'Reject' } } },
  }),
  object('node.k8s.io/v1alpha1', 'RuntimeClass', {
    spec: { runtimeHandler: 'runsc', overhead: { podFixed: { cpu: '1' } } },
  }),
  object('policy/v1beta1', 'PodDisruptionBudget', { spec: { minAvailable: 1, selector: {} } }),
  object('rbac.authorization.k8s.io/v1alpha1', 'ClusterRoleBinding', {
    roleRef: { apiVersion: 'rbac.authorization.k8s.io/v1alpha1', kind: 'ClusterRole', name: 'view' },
    subjects: [{ apiVersion: 'v1', kind: 'User', name: '*' }],
  }),
  object('rbac.authorization.k8s.io/v1beta1', 'RoleBinding', { roleRef, subjects: [{ kind: 'Group', name: 'dev' }] }),
  object('scheduling.k8s.io/v1alpha1', 'PriorityClass', { value: 10 }),
  object('storage.k8s.io/v1beta1', 'StorageClass', { provisioner: 'example.com/disk' }),
  object('storage.k8s.io/v1beta1', 'CSIDriver', { spec: { attachRequired: false } }),
];
