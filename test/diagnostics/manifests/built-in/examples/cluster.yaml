apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data: { .app_settings-1.json: '{}' }
binaryData: { icon: AA== }
refusedWith:
  - data: { a/b: c }
  - data.icon: text
  - data.big: { repeat: x, times: 1100000 }
---
apiVersion: v1
kind: Secret
metadata: { name: tls }
type: kubernetes.io/tls
data: { tls.crt: '' }
stringData: { tls.key: key }
refusedWith:
  - type: kubernetes.io/basic-auth
  - type: kubernetes.io/ssh-auth
  - type: kubernetes.io/dockercfg
  - type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: Secret
metadata: { name: registry }
type: kubernetes.io/dockerconfigjson
stringData: { .dockerconfigjson: '{"auths": {}}' }
---
apiVersion: v1
kind: Namespace
metadata: { name: shop, labels: { kubernetes.io/metadata.name: to be replaced } }
spec: { finalizers: [kubernetes] }
refusedWith:
  - metadata: { generateName: shop.a- }
  - spec.finalizers: [keep]
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: shop.reports }
---
apiVersion: v1
kind: Node
metadata: { name: node-1 }
spec: { taints: [{ key: tier, value: web, effect: NoSchedule }] }
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: { name: leader }
spec: { leaseDurationSeconds: 15 }
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: high }
value: 1000
preemptionPolicy: Never
refusedWith:
  - metadata.name: system-high
  - value: 1000000001
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: { name: sandboxed }
handler: runsc
overhead: { podFixed: { cpu: 1 } }
scheduling: { nodeSelector: { sandbox: runsc }, tolerations: [{ key: sandbox, operator: Exists }] }
warnedWith:
  - scheduling.nodeSelector: { beta.kubernetes.io/os: linux }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: shop }
spec:
  hard: { pods: 10, requests.cpu: 4 }
  scopes: [NotTerminating]
  scopeSelector: { matchExpressions: [{ scopeName: PriorityClass, operator: In, values: [high] }] }
refusedWith:
  - spec.hard.deployments: 1
---
apiVersion: v1
kind: LimitRange
metadata: { name: shop }
spec:
  limits:
    - { type: Container, min: { cpu: 2 }, defaultRequest: { cpu: 4 }, default: { cpu: 6 }, max: { cpu: 8 } }
    - { type: Pod, min: { memory: 1024 }, max: { memory: 1Gi } }
refusedWith:
  - spec.limits.1.max.gpu: 1
  - spec.limits.1.default: { memory: 1Mi }
  - spec.limits.1.min.memory: 2Gi
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: 'shop:Reader' }
rules: [{ apiGroups: [''], resources: [pods], verbs: [get] }]
refusedWith:
  - rules.0: { nonResourceURLs: [/metrics], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: metrics }
aggregationRule: { clusterRoleSelectors: [{ matchLabels: { metrics: read } }] }
rules: [{ nonResourceURLs: [/metrics], verbs: [get] }]
refusedWith:
  - rules.0.apiGroups: ['']
  - rules.0.resources: [pods]
  - rules.0.resourceNames: [web]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: readers }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader }
subjects:
  - { kind: ServiceAccount, name: shop }
  - { kind: Group, name: Any Name, apiGroup: rbac.authorization.k8s.io }
refusedWith:
  - subjects.0.apiGroup: rbac.authorization.k8s.io
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: metrics, namespace: Ignored_Here }
roleRef: { kind: ClusterRole, name: metrics }
subjects: [{ kind: ServiceAccount, name: shop, namespace: shop }]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: { name: shop }
spec:
  matchingPrecedence: 900
  priorityLevelConfiguration: { name: shop }
  distinguisherMethod: { type: ByUser }
  rules:
    - subjects:
        - { kind: ServiceAccount, serviceAccount: { name: shop, namespace: shop } }
        - { kind: User, user: { name: clerk } }
      resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], clusterScope: true }]
    - subjects: [{ kind: Group, group: { name: clerks } }]
      nonResourceRules: [{ verbs: ['*'], nonResourceURLs: ['*'] }]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: { name: shop }
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 5
    lendablePercent: 10
    borrowingLimitPercent: 10
    limitResponse: { type: Queue, queuing: { queues: 16, handSize: 4, queueLengthLimit: 50 } }
refusedWith:
  - spec.limited.limitResponse.type: Reject
