// Objects, and changes to them that the server refuses or accepts. A change is `path: value` in YAML, with slashes in
// the path. Null takes the field out of the manifest.
import { parse } from 'yaml';

const TEMPLATE = `{metadata: {labels: {app: a, tier: b}}, spec: {containers: [{name: a, image: a}]}}`;
const SELECTOR = {
  refused: [
    '{spec/selector/matchLabels/app: c, spec/template/metadata/labels/app: c}',
    '{spec/selector/matchLabels/track: c, spec/template/metadata/labels/track: c}',
    'spec/selector/matchLabels/tier: null',
    'spec/selector/matchExpressions: [{key: app, operator: Exists}]',
  ],
  accepted: ['spec/template/metadata/labels/track: c', 'spec/selector/matchExpressions: []'],
};
const CONTAINER = `{
  name: a, image: "a:1", args: [x, z], imagePullPolicy: IfNotPresent, workingDir: /w, stdin: false,
  env: [{name: A, value: "1"}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}],
  ports: [{containerPort: 80, protocol: TCP}], volumeMounts: [{name: v, mountPath: /v, readOnly: false}],
  resources: {requests: {cpu: 0.5, memory: 1.1Gi}, limits: {cpu: "1"}},
  readinessProbe: {httpGet: {port: 80}, periodSeconds: 10, timeoutSeconds: 5}}`;
const POD_SPEC = `{
  restartPolicy: Never, serviceAccountName: s, dnsPolicy: ClusterFirst, nodeSelector: {disk: ssd},
  tolerations: [{key: k, operator: Exists}], volumes: [{name: v, configMap: {name: c, defaultMode: 420}}],
  containers: [${CONTAINER}]}`;

/** What a Job's template and a Pod have in common. */
function podChanges(spec) {
  const under = (path, changes) => changes.map((change) => `${path}/${change}`);
  return {
    refused: [
      ...under(spec, ['restartPolicy: OnFailure', 'nodeSelector: null', 'nodeSelector/zone: a', 'hostPID: true']),
      ...under(spec, ['serviceAccountName: t', 'automountServiceAccountToken: false', 'securityContext/runAsUser: 0']),
      ...under(spec, ['initContainers: [{name: i, image: i}]', 'volumes/0: {name: v, emptyDir: {}}']),
      ...under(`${spec}/containers/0`, [
        ...['name: b', 'args: [x]', 'args: [z, x]', 'args: null', 'args: []', 'command: [sh]', 'workingDir: ""'],
        ...['env/0/value: "2"', 'env/0/value: null', 'env/2: {name: C}', 'env: [{name: A, value: "1"}]', 'env: null'],
        'env: [{name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: A, value: "1"}]',
        ...['resources/requests/cpu: 501m', 'resources/limits: null', 'imagePullPolicy: Always'],
        ...['readinessProbe/timeoutSeconds: null', 'readinessProbe: null', 'volumeMounts/0/readOnly: true'],
      ]),
    ],
    accepted: [
      ...under(spec, ['dnsPolicy: null', 'schedulerName: default-scheduler', 'hostPID: false', 'securityContext: {}']),
      ...under(spec, ['serviceAccountName: null', 'serviceAccount: t', 'initContainers: []', 'hostname: ""']),
      ...under(spec, ['volumes/0/configMap/defaultMode: null', 'volumes/1: {name: i, image: {reference: r}}']),
      ...under(`${spec}/containers/0`, [
        ...['imagePullPolicy: null', 'imagePullPolicy: ""', 'stdin: null', 'tty: false', 'ports/0/protocol: null'],
        ...['resources/requests/cpu: 500m', 'resources/requests/memory: 1126.4Mi', 'resources/limits/cpu: 1'],
        ...['readinessProbe/periodSeconds: null', 'readinessProbe/failureThreshold: 0', 'command: []'],
        ...['readinessProbe/httpGet/path: /', 'volumeMounts/0/readOnly: null', 'resources/requests/cpu: 499.5m'],
      ]),
    ],
  };
}

const job = podChanges('spec/template/spec');
const pod = podChanges('spec');
const SMALL_JOB = 'template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}';
const CLAIM = 'accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}';
const SIZE = 'spec/resources/requests/storage';
const PORTS = 'ports: [{port: 80}]';

const FROZEN = 'x-kubernetes-validations: [{rule: self == oldSelf}]';

export const DEFINITION = parse(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: disks.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Disk, plural: disks}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations: [{rule: oldSelf.size == self.size}]
            properties:
              size: {type: integer}
              zone: {type: string, ${FROZEN}}
              pool: {type: string, ${FROZEN}}
              timeout: {type: string, format: duration, ${FROZEN}}
              tags: {type: array, maxItems: 9, items: {type: integer}, x-kubernetes-list-type: set, ${FROZEN}}
              order: {type: array, maxItems: 9, items: {type: integer}, ${FROZEN}}
              source:
                type: object
                ${FROZEN}
                properties: {name: {type: string}, shared: {type: boolean}, mode: {type: string, default: a}}
              parts:
                type: array
                maxItems: 9
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [id]
                items:
                  type: object
                  required: [id]
                  properties: {id: {type: integer}, start: {type: integer, ${FROZEN}}}
`);

/** `status` is written to the live object. `NAME` stands for a name of the case's own. */
export const OBJECTS = [
  ...['Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet'].map((kind) => ({
    type: `apps/v1 ${kind}`,
    body: `spec: {selector: {matchLabels: {app: a, tier: b}}, template: ${TEMPLATE}}`,
    ...SELECTOR,
  })),
  {
    type: 'apps/v1 StatefulSet',
    body: `spec: {serviceName: s, podManagementPolicy: OrderedReady, selector: {matchLabels: {app: a}},
      template: ${TEMPLATE}, volumeClaimTemplates: [
        {metadata: {name: d, labels: {chart: v1}}, spec: {${CLAIM}, storageClassName: c, volumeMode: Filesystem}}]}`,
    refused: [
      ...['spec/serviceName: t', 'spec/serviceName: null', 'spec/podManagementPolicy: Parallel'],
      ...['spec/volumeClaimTemplates: null', 'spec/volumeClaimTemplates: []'],
      `spec/volumeClaimTemplates/1: {metadata: {name: e}, spec: {${CLAIM}}}`,
      ...[`${SIZE}: 3Gi`, 'metadata/labels/chart: v2', 'spec/storageClassName: null', 'spec/storageClassName: ""'].map(
        (change) => `spec/volumeClaimTemplates/0/${change}`,
      ),
    ],
    accepted: [
      ...['spec/replicas: 3', 'spec/podManagementPolicy: null', 'spec/minReadySeconds: 3'],
      'spec/revisionHistoryLimit: 3',
      ...[`${SIZE}: 2048Mi`, 'spec/volumeMode: null', 'kind: PersistentVolumeClaim', 'metadata/annotations: {}'].map(
        (change) => `spec/volumeClaimTemplates/0/${change}`,
      ),
    ],
  },
  {
    type: 'batch/v1 Job',
    body: `spec: {template: {metadata: {labels: {app: a}}, spec: ${POD_SPEC}}}`,
    refused: [
      ...job.refused,
      ...['spec/template/spec/containers/0/image: b', 'spec/template/metadata/labels/app: b', 'spec/completions: 2'],
      ...['spec/template/spec/tolerations: null', 'spec/template/metadata/annotations/checksum: abc'],
      '{spec/completionMode: Indexed, spec/completions: 1}',
      'spec/podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}',
    ],
    accepted: [
      ...job.accepted,
      ...['spec/parallelism: 3', 'spec/completions: 1', 'spec/backoffLimit: 1', 'spec/completionMode: NonIndexed'],
      ...['spec/suspend: true', 'spec/template/metadata/labels/job-name: NAME'],
    ],
  },
  {
    type: 'batch/v1 Job',
    body: `spec: {suspend: true, ${SMALL_JOB}}`,
    refused: ['spec/template/spec/containers/0/image: b', 'spec/template/spec/containers/0/resources/limits/cpu: 1'],
    accepted: ['spec/template/spec/nodeSelector/zone: a', 'spec/template/metadata/labels/app: b'],
  },
  {
    type: 'batch/v1 Job',
    body: `spec: {suspend: true, ${SMALL_JOB}}`,
    status: 'startTime: "2025-01-01T00:00:00Z"',
    refused: ['spec/template/spec/nodeSelector/zone: a'],
    accepted: ['spec/suspend: false'],
  },
  {
    type: 'batch/v1 Job',
    body: `spec: {completionMode: Indexed, completions: 2, parallelism: 2, ${SMALL_JOB}}`,
    refused: ['spec/completions: 3', 'spec/completionMode: null', 'spec/backoffLimitPerIndex: 0'],
    accepted: ['{spec/completions: 3, spec/parallelism: 3}', '{spec/completions: 1, spec/parallelism: null}'],
  },
  {
    type: 'v1 Pod',
    body: `spec: ${POD_SPEC}`,
    refused: pod.refused,
    accepted: [
      ...pod.accepted,
      ...['spec/containers/0/image: b', 'spec/activeDeadlineSeconds: 9', 'spec/tolerations/1: {key: l, value: v}'],
    ],
  },
  {
    type: 'v1 Pod',
    body: `spec: {schedulingGates: [{name: g}],
      containers: [{name: a, image: a, resources: {requests: {cpu: 1}, limits: {cpu: 1}}}]}`,
    refused: ['spec/hostname: h'],
    accepted: [
      ...['spec/nodeSelector/zone: a', 'spec/schedulingGates: null', 'spec/containers/0/resources/requests: null'],
    ],
  },
  {
    type: 'v1 Service',
    body: `spec: {${PORTS}}`,
    refused: ['spec/clusterIP: None', 'spec/clusterIP: 127.1.0.9', '{spec/clusterIP: None, spec/clusterIPs: [None]}'],
    accepted: [
      ...['spec/clusterIP: ""', 'spec/type: NodePort', 'spec/ipFamilies: [IPv4]', 'spec/selector: {app: a}'],
      ...[
        '{spec/type: ExternalName, spec/externalName: a.test}',
        '{spec/type: LoadBalancer, spec/loadBalancerClass: c}',
      ],
    ],
  },
  {
    type: 'v1 Service',
    body: `spec: {clusterIP: None, ${PORTS}}`,
    refused: ['spec/clusterIP: 127.1.0.9', '{spec/type: LoadBalancer, spec/clusterIP: null}'],
    accepted: ['spec/clusterIP: null', '{spec/type: ExternalName, spec/externalName: a.test, spec/clusterIP: null}'],
  },
  {
    type: 'v1 Service',
    body: `spec: {type: ExternalName, externalName: a.test, ${PORTS}}`,
    refused: [],
    accepted: ['{spec/type: null, spec/externalName: null, spec/clusterIP: None}'],
  },
  {
    type: 'v1 Service',
    body: `spec: {type: LoadBalancer, loadBalancerClass: c, externalTrafficPolicy: Local, ${PORTS}}`,
    refused: ['spec/loadBalancerClass: d', 'spec/loadBalancerClass: null', 'spec/healthCheckNodePort: 30001'],
    accepted: ['{spec/type: NodePort, spec/loadBalancerClass: null}', 'spec/externalTrafficPolicy: Cluster'],
  },
  ...['RoleBinding', 'ClusterRoleBinding'].map((kind) => ({
    type: `rbac.authorization.k8s.io/v1 ${kind}`,
    body: 'roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: r}',
    refused: ['roleRef/name: view'],
    accepted: ['roleRef/apiGroup: ""', 'roleRef/apiGroup: null', 'subjects: [{kind: User, name: u}]'],
  })),
  {
    type: 'v1 PersistentVolumeClaim',
    body: `spec: {${CLAIM}}`,
    refused: [`${SIZE}: 3Gi`, 'spec/accessModes: [ReadWriteMany]', 'spec/volumeMode: Block'],
    accepted: [`${SIZE}: 2048Mi`, 'spec/storageClassName: c', 'spec/volumeName: v', 'spec/volumeMode: Filesystem'],
  },
  {
    type: 'v1 PersistentVolumeClaim',
    body: `spec: {${CLAIM}, storageClassName: expandable, volumeName: v}`,
    status: '{phase: Bound, capacity: {storage: 1Gi}}',
    refused: [`${SIZE}: 1Gi`, 'spec/storageClassName: d', 'spec/storageClassName: null', 'spec/volumeName: w'],
    accepted: [`${SIZE}: 3Gi`, `${SIZE}: 1.5Gi`, 'spec/volumeAttributesClassName: fast'],
  },
  {
    type: 'v1 PersistentVolume',
    body: `spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi},
      csi: {driver: d, volumeHandle: h, volumeAttributes: {share: a}},
      nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: k, operator: In, values: [a]}]}]}}}`,
    refused: [
      ...['spec/csi/volumeHandle: i', 'spec/csi/volumeAttributes/share: b', 'spec/volumeMode: Block'],
      ...['{spec/csi: null, spec/hostPath: {path: /a}}', 'spec/nodeAffinity: null'],
    ],
    accepted: [
      ...['spec/capacity/storage: 2Gi', 'spec/accessModes: [ReadWriteMany]', 'spec/csi/readOnly: false'],
      'spec/csi/controllerExpandSecretRef: {name: s, namespace: s}',
    ],
  },
  {
    type: 'storage.k8s.io/v1 StorageClass',
    body: '{provisioner: p, parameters: {type: a}, reclaimPolicy: Delete, volumeBindingMode: WaitForFirstConsumer}',
    refused: ['provisioner: q', 'parameters/type: b', 'parameters/iops: ""', 'volumeBindingMode: null'],
    accepted: ['reclaimPolicy: null', 'allowVolumeExpansion: true', 'mountOptions: [ro]'],
  },
  {
    type: 'storage.k8s.io/v1 CSIDriver',
    body: 'spec: {attachRequired: true}',
    refused: ['spec/attachRequired: false', 'spec/volumeLifecycleModes: [Ephemeral]'],
    accepted: ['spec/attachRequired: null', 'spec/podInfoOnMount: true', 'spec/volumeLifecycleModes: []'],
  },
  {
    type: 'storage.k8s.io/v1 VolumeAttributesClass',
    body: '{driverName: d, parameters: {iops: "1"}}',
    refused: ['driverName: e', 'parameters/iops: "2"'],
    accepted: [],
  },
  {
    type: 'scheduling.k8s.io/v1 PriorityClass',
    body: 'value: 5',
    refused: ['value: 6', 'value: 0', 'preemptionPolicy: Never'],
    accepted: ['description: d', 'preemptionPolicy: PreemptLowerPriority'],
  },
  {
    type: 'networking.k8s.io/v1 IngressClass',
    body: 'spec: {controller: a.test/a}',
    refused: ['spec/controller: a.test/b'],
    accepted: ['spec/parameters: {kind: K, name: p}'],
  },
  {
    type: 'node.k8s.io/v1 RuntimeClass',
    body: 'handler: a',
    refused: ['handler: b'],
    accepted: ['overhead/podFixed/cpu: 1'],
  },
  {
    type: 'discovery.k8s.io/v1 EndpointSlice',
    body: 'addressType: IPv4',
    refused: ['addressType: IPv6'],
    accepted: [],
  },
  {
    type: 'v1 ResourceQuota',
    body: 'spec: {hard: {pods: 1}, scopes: [Terminating, BestEffort]}',
    refused: ['spec/scopes: [Terminating]', 'spec/scopes: null'],
    accepted: ['spec/scopes: [BestEffort, Terminating]', 'spec/hard/pods: 2'],
  },
  {
    type: 'v1 ConfigMap',
    body: '{immutable: true, data: {a: b, c: d}, binaryData: {e: YWJjZGVm}}',
    refused: ['data/a: x', 'data/c: null', 'data/f: ""', 'binaryData/e: YQ==', 'immutable: false', 'immutable: null'],
    accepted: ['metadata/labels/app: a', 'binaryData/e: "YWJj\\nZGVm\\n"'],
  },
  { type: 'v1 ConfigMap', body: 'data: {a: b}', refused: [], accepted: ['{data/a: x, immutable: true}'] },
  {
    type: 'apiextensions.k8s.io/v1 CustomResourceDefinition',
    body: `{metadata: {name: things.NAME.test}, spec: {group: NAME.test, scope: Namespaced,
      names: {kind: Thing, plural: things},
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`,
    refused: ['spec/scope: Cluster', 'spec/names/kind: Item'],
    accepted: ['spec/names/shortNames: [th]'],
  },
  {
    type: 'example.com/v1 Disk',
    body: `spec: {size: 1, zone: a, timeout: 60s, tags: [1, 2], order: [1, 2], source: {name: s, mode: a},
      parts: [{id: 1, start: 1}, {id: 2, start: 2}]}`,
    refused: [
      ...['spec/size: 2', 'spec/zone: b', 'spec/tags: [1, 3]', 'spec/tags: [1]', 'spec/order: [2, 1]'],
      ...['spec/source/name: null', 'spec/source/shared: false', 'spec/parts/1/start: 3'],
    ],
    accepted: [
      ...['spec/zone: null', 'spec/pool: p', 'spec/timeout: 1m', 'spec/tags: [2, 1]', 'spec/source/mode: null'],
      ...['spec/source/pruned: a', 'spec/parts: [{id: 2, start: 2}, {id: 3, start: 3}]'],
    ],
  },
];
