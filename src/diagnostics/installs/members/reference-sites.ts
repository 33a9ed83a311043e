// The fields in which one object names another.
import { splitApiVersion } from '../../../model/target/discovery';
import type { GroupKind } from '../../../model/target/held-objects';
import { nodeAt, stringAt, type YamlNode } from '../../../yaml/tree';

/** A map that names an object. */
export interface Site {
  readonly at: string;
  /** Undefined where the map names something that is no object. */
  readonly type: GroupKind | ((map: YamlNode) => GroupKind | undefined);
  readonly otherwise: string;
  /** The key of the name, if it is not `name`. */
  readonly name?: string;
  /** The object that refers comes up without it. */
  readonly need?: 'helpful';
  readonly keys?: string;
  readonly ports?: readonly string[];
  readonly defaultPort?: number;
}

const GATEWAY_API = 'gateway.networking.k8s.io';
const RBAC = 'rbac.authorization.k8s.io';
const core = (kind: string): GroupKind => ({ group: '', kind });
const [CONFIG_MAP, SECRET, SERVICE] = [core('ConfigMap'), core('Secret'), core('Service')];

/** For a map with a `kind` of its own, and a `group`, an `apiGroup` or an `apiVersion`. */
const typed =
  (usual: GroupKind, only?: readonly string[]) =>
  (map: YamlNode): GroupKind | undefined => {
    const kind = nodeAt(map, 'kind') ? stringAt(map, 'kind') : usual.kind;
    const apiVersion = stringAt(map, 'apiVersion');
    const group = apiVersion ? splitApiVersion(apiVersion).group : (stringAt(map, 'group') ?? usual.group);
    return kind && (only?.includes(kind) ?? true) ? { group, kind } : undefined;
  };

const NO_START = 'the container will not start';
const NO_MOUNT = 'the pod will wait for its volume';
const NO_POD = 'the pods will be refused';
const NO_ROUTE = 'requests will get an error';

export const IN_CONTAINER: readonly Site[] = [
  { at: 'env.*.valueFrom.configMapKeyRef', type: CONFIG_MAP, keys: 'key', otherwise: NO_START },
  { at: 'env.*.valueFrom.secretKeyRef', type: SECRET, keys: 'key', otherwise: NO_START },
  { at: 'envFrom.*.configMapRef', type: CONFIG_MAP, otherwise: NO_START },
  { at: 'envFrom.*.secretRef', type: SECRET, otherwise: NO_START },
];

const storageClass = (at: string): Site => ({
  at,
  name: 'storageClassName',
  // A claim that picks its volume by name or label gets none made.
  type: (spec) =>
    (nodeAt(spec, 'volumeName') ?? nodeAt(spec, 'selector'))
      ? undefined
      : { group: 'storage.k8s.io', kind: 'StorageClass' },
  otherwise: 'the claim will stay Pending',
});

export const IN_POD: readonly Site[] = [
  { at: '', name: 'serviceAccountName', type: core('ServiceAccount'), otherwise: NO_POD },
  {
    at: '',
    name: 'serviceAccount',
    type: (spec) => (nodeAt(spec, 'serviceAccountName') ? undefined : core('ServiceAccount')),
    otherwise: NO_POD,
  },
  { at: '', name: 'priorityClassName', type: { group: 'scheduling.k8s.io', kind: 'PriorityClass' }, otherwise: NO_POD },
  { at: '', name: 'runtimeClassName', type: { group: 'node.k8s.io', kind: 'RuntimeClass' }, otherwise: NO_POD },
  { at: 'imagePullSecrets.*', type: SECRET, otherwise: 'images will be pulled without it' },
  { at: 'volumes.*.configMap', type: CONFIG_MAP, keys: 'items.*.key', otherwise: NO_MOUNT },
  { at: 'volumes.*.secret', name: 'secretName', type: SECRET, keys: 'items.*.key', otherwise: NO_MOUNT },
  { at: 'volumes.*.projected.sources.*.configMap', type: CONFIG_MAP, keys: 'items.*.key', otherwise: NO_MOUNT },
  { at: 'volumes.*.projected.sources.*.secret', type: SECRET, keys: 'items.*.key', otherwise: NO_MOUNT },
  { at: 'volumes.*.csi.nodePublishSecretRef', type: SECRET, otherwise: NO_MOUNT },
  {
    at: 'volumes.*.persistentVolumeClaim',
    name: 'claimName',
    type: core('PersistentVolumeClaim'),
    otherwise: 'the pod will stay Pending',
  },
  storageClass('volumes.*.ephemeral.volumeClaimTemplate.spec'),
  ...['ResourceClaim', 'ResourceClaimTemplate'].map((kind) => ({
    at: 'resourceClaims.*',
    name: `r${kind.slice(1)}Name`,
    type: { group: 'resource.k8s.io', kind },
    otherwise: 'the pod will stay Pending',
  })),
];

const BINDING: readonly Site[] = [
  {
    at: 'roleRef',
    type: typed({ group: RBAC, kind: '' }, ['Role', 'ClusterRole']),
    otherwise: 'the binding grants nothing',
  },
  { at: 'subjects.*', type: typed(core(''), ['ServiceAccount']), otherwise: 'the role is granted to no one here' },
];
const calledService = (at: string, otherwise: string): Site => ({
  at,
  type: SERVICE,
  ports: ['port'],
  defaultPort: 443,
  otherwise,
});
const WEBHOOKS = [calledService('webhooks.*.clientConfig.service', 'the webhook cannot be called')];
const scaleTarget = (at: string): Site => ({
  at,
  type: typed({ group: 'apps', kind: 'Deployment' }),
  otherwise: 'nothing is scaled',
});
const ROUTE: readonly Site[] = [
  { at: 'spec.rules.*.backendRefs.*', type: typed(SERVICE, ['Service']), ports: ['port'], otherwise: NO_ROUTE },
  {
    at: 'spec.parentRefs.*',
    type: typed({ group: GATEWAY_API, kind: 'Gateway' }, ['Gateway']),
    need: 'helpful',
    otherwise: 'the route gets no traffic from it',
  },
];

/** By `Kind.group`. */
export const SITES = new Map<string, readonly Site[]>([
  ['PersistentVolumeClaim.', [storageClass('spec')]],
  [
    'ServiceAccount.',
    [{ at: 'imagePullSecrets.*', type: SECRET, need: 'helpful', otherwise: 'images will be pulled without it' }],
  ],
  [
    'StatefulSet.apps',
    [
      storageClass('spec.volumeClaimTemplates.*.spec'),
      { at: 'spec', name: 'serviceName', type: SERVICE, need: 'helpful', otherwise: 'the pods get no host names' },
    ],
  ],
  [`RoleBinding.${RBAC}`, BINDING],
  [`ClusterRoleBinding.${RBAC}`, BINDING],
  ['MutatingWebhookConfiguration.admissionregistration.k8s.io', WEBHOOKS],
  ['ValidatingWebhookConfiguration.admissionregistration.k8s.io', WEBHOOKS],
  ['APIService.apiregistration.k8s.io', [calledService('spec.service', 'the API will be unavailable')]],
  [
    'CustomResourceDefinition.apiextensions.k8s.io',
    [
      {
        ...calledService('spec.conversion.webhook.clientConfig.service', 'its versions cannot be converted'),
        need: 'helpful',
      },
    ],
  ],
  ['HorizontalPodAutoscaler.autoscaling', [scaleTarget('spec.scaleTargetRef')]],
  ['VerticalPodAutoscaler.autoscaling.k8s.io', [scaleTarget('spec.targetRef')]],
  ['ScaledObject.keda.sh', [scaleTarget('spec.scaleTargetRef')]],
  [
    'Ingress.networking.k8s.io',
    [
      {
        at: 'spec',
        name: 'ingressClassName',
        type: { group: 'networking.k8s.io', kind: 'IngressClass' },
        otherwise: 'no controller will serve the Ingress',
      },
      {
        at: 'spec.tls.*',
        name: 'secretName',
        type: SECRET,
        need: 'helpful',
        otherwise: 'a default certificate will be served',
      },
      ...['spec.defaultBackend.service', 'spec.rules.*.http.paths.*.backend.service'].map((at) => ({
        at,
        // The AWS controller takes such a name for an action in an annotation.
        type: (service: YamlNode) => (stringAt(service, 'port', 'name') === 'use-annotation' ? undefined : SERVICE),
        ports: ['port.number', 'port.name'],
        otherwise: NO_ROUTE,
      })),
    ],
  ],
  ...['HTTP', 'GRPC', 'TLS', 'TCP', 'UDP'].map((protocol) => [`${protocol}Route.${GATEWAY_API}`, ROUTE] as const),
  [
    `Gateway.${GATEWAY_API}`,
    [
      {
        at: 'spec',
        name: 'gatewayClassName',
        type: { group: GATEWAY_API, kind: 'GatewayClass' },
        otherwise: 'no controller will serve the Gateway',
      },
      {
        at: 'spec.listeners.*.tls.certificateRefs.*',
        type: typed(SECRET, ['Secret']),
        need: 'helpful',
        otherwise: 'the listener will not come up',
      },
    ],
  ],
  [
    'Route.route.openshift.io',
    ['spec.to', 'spec.alternateBackends.*'].map((at) => ({
      at,
      type: typed(SERVICE, ['Service']),
      otherwise: NO_ROUTE,
    })),
  ],
]);
