// How the server merges, defaults and stores the immutable fields of built-in kinds. OpenAPI says little of it.
// A table names a field by its key or, where that is ambiguous, by its parent's key and its own.

type Keys = readonly string[];

/** A default that depends on other fields or on the cluster. */
export const VARIES = Symbol('varies');

const DEFAULTS = new Map<string, unknown>([
  ...Object.entries({
    completionMode: 'NonIndexed',
    'onPodConditions.status': 'True',
    podManagementPolicy: 'OrderedReady',
    revisionHistoryLimit: 10,
    dnsPolicy: 'ClusterFirst',
    enableServiceLinks: true,
    'spec.restartPolicy': 'Always',
    schedulerName: 'default-scheduler',
    'spec.terminationGracePeriodSeconds': 30,
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    protocol: 'TCP',
    failureThreshold: 3,
    periodSeconds: 10,
    successThreshold: 1,
    timeoutSeconds: 1,
    'httpGet.path': '/',
    'httpGet.scheme': 'HTTP',
    'fieldRef.apiVersion': 'v1',
    defaultMode: 0o644,
    expirationSeconds: 3600,
    volumeMode: 'Filesystem',
    reclaimPolicy: 'Delete',
    volumeBindingMode: 'Immediate',
    preemptionPolicy: 'PreemptLowerPriority',
    attachRequired: true,
    fsGroupPolicy: 'ReadWriteOnceWithFSType',
  }),
  ...[
    ...['completions', 'imagePullPolicy', 'hostPort', 'nodeName', 'priority', 'priorityClassName', 'resizePolicy'],
    ...['serviceAccountName', 'procMount', 'pullPolicy', 'dataSource', 'dataSourceRef', 'volumeLifecycleModes'],
    ...['roleRef.apiGroup', 'iscsiInterface', 'rbd.pool', 'rbd.user', 'rbd.keyring', 'scaleIO.storageMode'],
    ...['scaleIO.fsType', 'azureDisk.cachingMode', 'azureDisk.fsType', 'azureDisk.kind'],
  ].map((name) => [name, VARIES] as const),
]);

/** Go's pointers, for which false, 0 and the empty string are values. Elsewhere they mean that a field is left out. */
const POINTERS = new Set([
  ...['allowPrivilegeEscalation', 'automountServiceAccountToken', 'enableServiceLinks', 'privileged', 'optional'],
  ...['readOnlyRootFilesystem', 'runAsNonRoot', 'runAsUser', 'runAsGroup', 'fsGroup', 'shareProcessNamespace'],
  ...['terminationGracePeriodSeconds', 'completions', 'backoffLimitPerIndex', 'revisionHistoryLimit'],
  ...['storageClassName', 'attachRequired'],
]);

/** The first release that keeps the field by default. An earlier one drops it without a word. */
const KEPT_SINCE = new Map(
  Object.entries({
    podFailurePolicy: 26,
    schedulingGates: 27,
    nodeAffinityPolicy: 26,
    nodeTaintsPolicy: 26,
    nodeExpandSecretRef: 27,
    minDomains: 27,
    backoffLimitPerIndex: 29,
    'initContainers.restartPolicy': 29,
    appArmorProfile: 30,
    sleep: 30,
    matchLabelKeys: 31,
    mismatchLabelKeys: 31,
    successPolicy: 31,
    managedBy: 32,
    hostUsers: 33,
    procMount: 33,
    recursiveReadOnly: 33,
    resizePolicy: 33,
    seLinuxChangePolicy: 33,
    supplementalGroupsPolicy: 33,
    resourceClaims: 34,
    'resources.claims': 34,
    volumeAttributesClassName: 34,
  }),
);

/** Behind a feature gate in recent releases, or rewritten by the server. */
const MAY_BE_DROPPED = new Set([
  ...['clusterTrustBundle', 'podCertificate', 'volumes.image', 'fileKeyRef', 'hostnameOverride', 'stopSignal'],
  ...[
    'containers.restartPolicy',
    'restartPolicyRules',
    'workloadRef',
    'schedulingGroup',
    'dataSource',
    'dataSourceRef',
  ],
]);

/** Lists that merge item by item. Any other list is replaced whole. */
const MERGE_KEYS = new Map([
  ...['containers', 'initContainers', 'env', 'volumes', 'imagePullSecrets', 'resourceClaims', 'schedulingGates'].map(
    (list) => [list, 'name'] as const,
  ),
  ['ports', 'containerPort'],
  ['volumeMounts', 'mountPath'],
  ['volumeDevices', 'devicePath'],
  ['hostAliases', 'ip'],
  ['topologySpreadConstraints', 'topologyKey'],
]);

const RESOURCE_LISTS = ['limits', 'requests', 'overhead'];

/** Maps whose keys are the user's own. */
const FREE_MAPS = new Set([
  ...['labels', 'annotations', 'matchLabels', 'nodeSelector', 'data', 'binaryData', 'parameters', 'volumeAttributes'],
  ...['options', ...RESOURCE_LISTS],
]);

function isInFreeMap(keys: Keys): boolean {
  return FREE_MAPS.has(keys.at(-2) ?? '');
}

function namesOf(keys: Keys): string[] {
  return isInFreeMap(keys) ? [] : [keys.slice(-2).join('.'), keys.at(-1) ?? ''];
}

function lookUp<T>(table: ReadonlyMap<string, T>, keys: Keys): T | undefined {
  return namesOf(keys)
    .map((name) => table.get(name))
    .find((value) => value !== undefined);
}

export function defaultOf(keys: Keys): unknown {
  return lookUp(DEFAULTS, keys);
}

export function mergeKeyOf(keys: Keys): string | undefined {
  return lookUp(MERGE_KEYS, keys);
}

export function keepsZero(keys: Keys): boolean {
  return isInFreeMap(keys) || namesOf(keys).some((name) => POINTERS.has(name));
}

export function isQuantity(keys: Keys): boolean {
  return RESOURCE_LISTS.includes(keys.at(-2) ?? '') || namesOf(keys).some((name) => /^(sizeLimit|divisor)$/.test(name));
}

export function mayBeDropped(keys: Keys, minorVersion = 0): boolean {
  // A claim's resources are as old as claims. A pod's own came with 1.34.
  const isPodResources = /^spec(\.template\.spec)?\.resources\.\w+\.(?!storage$)/.test(keys.join('.'));
  const since = isPodResources ? 34 : (lookUp(KEPT_SINCE, keys) ?? 0);
  return minorVersion < since || namesOf(keys).some((name) => MAY_BE_DROPPED.has(name));
}
