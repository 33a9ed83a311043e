// What the everyday kinds start as, in the syntax of LSP's snippets. The first tab stop is the object's name.

/** The app that a new object is for. Each field is snippet text. */
export interface App {
  /** Lines of `key: value`. */
  readonly labels: string;
  readonly kind: string;
  readonly port: string;
  readonly isUdp?: boolean;
}

export const NEW_APP: App = { labels: 'app.kubernetes.io/name: $1', kind: 'Deployment', port: '8080' };

const below = (key: string, ...blocks: string[]): string => `${key}:\n${blocks.join('\n').replace(/^/gm, '  ')}`;

const CONTAINER = `containers:
  - name: $1
    image: \${2:image}`;

const SERVER = `${CONTAINER}
    ports:
      - name: http
        containerPort: \${3:8080}`;

const WORKLOAD = [
  below('selector', below('matchLabels', NEW_APP.labels)),
  below('template', below('metadata', below('labels', NEW_APP.labels)), below('spec', SERVER)),
];

const JOB = below('spec', below('template', below('spec', 'restartPolicy: Never', CONTAINER)));

const RULES = `rules:
  - apiGroups: [\${2:""}]
    resources: [\${3:pods}]
    verbs: [\${4:get, list, watch}]`;

const binding = (role: string): string => `roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ${role}
  name: \${2:$1}
subjects:
  - kind: ServiceAccount
    name: \${3:$1}
    namespace: \${4:default}`;

/** All that follows the metadata, by apiVersion and kind. */
export const STARTERS = new Map<string, (app: App) => string>([
  ['apps/v1 Deployment', () => below('spec', ...WORKLOAD)],
  [
    'v1 Service',
    ({ labels, port, isUdp }) =>
      below(
        'spec',
        below('selector', labels),
        below('ports', `- port: \${2:80}\n  targetPort: \${3:${port}}`, ...(isUdp ? ['  protocol: UDP'] : [])),
      ),
  ],
  ['v1 ConfigMap', () => below('data', '${2:key}: ${3:value}')],
  ['v1 Secret', () => below('stringData', '${2:key}: ${3:value}')],
  [
    'networking.k8s.io/v1 Ingress',
    () => `spec:
  rules:
    - host: \${2:example.com}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: \${3:$1}
                port:
                  number: \${4:80}`,
  ],
  ['apps/v1 StatefulSet', () => below('spec', 'serviceName: $1', ...WORKLOAD)],
  ['apps/v1 DaemonSet', () => below('spec', ...WORKLOAD)],
  ['batch/v1 Job', () => JOB],
  ['batch/v1 CronJob', () => below('spec', below('jobTemplate', JOB), 'schedule: "${3:0 * * * *}"')],
  ['v1 Pod', () => below('spec', CONTAINER)],
  [
    'v1 PersistentVolumeClaim',
    () =>
      below('spec', 'accessModes: [${2:ReadWriteOnce}]', below('resources', below('requests', 'storage: ${3:1Gi}'))),
  ],
  [
    'autoscaling/v2 HorizontalPodAutoscaler',
    ({ kind }) =>
      below('spec', below('scaleTargetRef', 'apiVersion: apps/v1', `kind: ${kind}`, 'name: $1'), 'maxReplicas: ${2:5}'),
  ],
  [
    'policy/v1 PodDisruptionBudget',
    ({ labels }) => below('spec', 'maxUnavailable: ${2:1}', below('selector', below('matchLabels', labels))),
  ],
  ['rbac.authorization.k8s.io/v1 Role', () => RULES],
  ['rbac.authorization.k8s.io/v1 ClusterRole', () => RULES],
  ['rbac.authorization.k8s.io/v1 RoleBinding', () => binding('Role')],
  ['rbac.authorization.k8s.io/v1 ClusterRoleBinding', () => binding('ClusterRole')],
]);
