apiVersion: apps/v1
kind: Deployment
metadata: { name: shop }
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 60
  revisionHistoryLimit: 3
  strategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 0, maxSurge: 200% } }
  selector:
    matchLabels: { app: shop }
    matchExpressions: [{ key: tier, operator: In, values: [web] }]
  template:
    metadata: { labels: { app: shop, tier: web } }
    spec: { restartPolicy: Always, containers: [{ name: web, image: web }] }
refusedWith:
  - spec.strategy.type: Recreate
  - spec.strategy.rollingUpdate.maxSurge: 0%
  - spec.strategy.rollingUpdate.maxUnavailable: 101%
  - spec.selector: {}
  - { spec.progressDeadlineSeconds: null, spec.minReadySeconds: 600 }
  - spec.template.spec.activeDeadlineSeconds: 5
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: { name: shop }
spec:
  selector: { matchExpressions: [{ key: canary, operator: DoesNotExist }] }
  template: { spec: { containers: [{ name: web, image: web }] } }
refusedWith:
  - spec.template.metadata: { labels: { canary: '' } }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  minReadySeconds: 5
  revisionHistoryLimit: 3
  updateStrategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 1 } }
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec: { containers: [{ name: agent, image: agent }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  replicas: 3
  minReadySeconds: 5
  serviceName: db
  podManagementPolicy: Parallel
  ordinals: { start: 1 }
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete, whenScaled: Retain }
  updateStrategy: { type: RollingUpdate, rollingUpdate: { partition: 1 } }
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec:
      containers: [{ name: db, image: db, volumeMounts: [{ name: data, mountPath: /data }] }]
      volumes: [{ name: replaced, persistentVolumeClaim: {} }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: &claim { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
    - { metadata: { name: replaced }, spec: *claim }
    - { metadata: { name: spare }, spec: *claim }
refusedWith:
  - metadata.name: db.shop
  - spec.updateStrategy.type: OnDelete
warnedWith:
  - spec.revisionHistoryLimit: -1
---
apiVersion: v1
kind: ReplicationController
metadata: { name: shop }
spec:
  selector: { app: shop }
  template:
    metadata: { labels: { app: shop } }
    spec: { containers: [{ name: web, image: web }] }
refusedWith:
  - { spec.selector: null, spec.template.metadata: null }
---
apiVersion: batch/v1
kind: Job
metadata: { name: report }
spec:
  parallelism: 2
  completions: 4
  activeDeadlineSeconds: 60
  backoffLimit: 1
  ttlSecondsAfterFinished: 0
  completionMode: Indexed
  backoffLimitPerIndex: 1
  maxFailedIndexes: 1
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - { action: FailJob, onExitCodes: { containerName: report, operator: In, values: [1] } }
      - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: 'True' }] }
  template: { spec: { restartPolicy: Never, containers: [{ name: report, image: report }] } }
refusedWith:
  - metadata.name: { repeat: a, times: 64 }
  - spec.parallelism: 100001
  - spec.podReplacementPolicy: TerminatingOrFailed
  - spec.template.spec.restartPolicy: OnFailure
  - spec.podFailurePolicy.rules.0.onPodConditions: [{ type: DisruptionTarget }]
  - spec.podFailurePolicy.rules.0.onExitCodes.values: [2, 1]
  - spec.podFailurePolicy.rules: { repeat: [{ action: Ignore, onPodConditions: [{ type: Ready }] }], times: 21 }
  - spec.podFailurePolicy.rules.1.onPodConditions: { repeat: [{ type: Ready }], times: 21 }
  - { spec.podFailurePolicy.rules.0.action: FailIndex, spec.backoffLimitPerIndex: null, spec.maxFailedIndexes: null }
  - { spec.completions: 100001, spec.maxFailedIndexes: null }
  - { spec.completions: 100001, spec.maxFailedIndexes: 10001 }
  - { spec.completions: 100001, spec.parallelism: 10001 }
  - metadata.name: report.daily
  - metadata.name: { repeat: a, times: 64 }
    spec: { template: { spec: { restartPolicy: Never, containers: [{ name: a, image: a }] } } }
  - metadata.name: { repeat: a, times: 62 }
---
apiVersion: batch/v1
kind: Job
metadata: { name: search }
spec:
  completions: 6
  completionMode: Indexed
  managedBy: example.com/queue
  successPolicy: { rules: [{ succeededIndexes: '0,2-4', succeededCount: 4 }, { succeededCount: 6 }] }
  template:
    metadata: { labels: { job-name: search, batch.kubernetes.io/job-name: search } }
    spec: { restartPolicy: Never, containers: [{ name: search, image: search }] }
refusedWith:
  - spec.completionMode: NonIndexed
  - spec.managedBy: example.com/a-controller-with-a-name-that-is-longer-than-the-server-takes
  - spec.successPolicy.rules: { repeat: [{ succeededCount: 1 }], times: 21 }
  - spec.successPolicy.rules.0.succeededIndexes: 2-4,0
  - spec.successPolicy.rules.0.succeededIndexes: 0-6
  - spec.successPolicy.rules.0.succeededCount: 5
  - spec.template.metadata.labels: { controller-uid: '1' }
  - spec.template.metadata.labels: { batch.kubernetes.io/controller-uid: '1' }
warnedWith:
  - { spec.completions: 200000, spec.parallelism: 20000 }
---
apiVersion: batch/v1
kind: Job
metadata: { name: manual }
spec:
  manualSelector: true
  completions: 1
  podReplacementPolicy: TerminatingOrFailed
  selector: { matchLabels: { job: manual } }
  template:
    metadata: { labels: { job: manual } }
    spec: { restartPolicy: OnFailure, containers: [{ name: report, image: report }] }
refusedWith:
  - spec.selector.matchExpressions: [{ key: job, operator: DoesNotExist }]
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: report }
spec:
  schedule: '*/15 0-6,22 ? JAN-mar sun'
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 1
  jobTemplate:
    spec:
      template: { spec: { restartPolicy: Never, containers: [{ name: report, image: report }] } }
refusedWith:
  - metadata.name: { repeat: a, times: 53 }
  - spec.schedule: 0 0 * * 7
  - spec.schedule: 0 0 0 * * *
  - spec.schedule: '*/0 * * * *'
  - spec.schedule: '@every 5'
  - { spec.schedule: TZ=UTC 0 0 * * *, spec.timeZone: null }
  - spec.jobTemplate.spec.manualSelector: true
  - spec.jobTemplate.spec.selector: { matchLabels: { job: report } }
  - spec.jobTemplate.spec.completionMode: Indexed
suspectedWith:
  - spec.timeZone: Europe/Pariss
  - spec.timeZone: europe/paris
  - spec.timeZone: us/eastern
  - spec.timeZone: PST
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: linked-zone }
spec:
  schedule: '@daily'
  timeZone: US/Eastern
  jobTemplate: { spec: { template: { spec: { restartPolicy: Never, containers: [{ name: a, image: a }] } } } }
slips: false
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: { name: shop }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: shop }
  minReplicas: 2
  maxReplicas: 4
  targetCPUUtilizationPercentage: 200
refusedWith:
  - { spec.minReplicas: null, spec.maxReplicas: 0 }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: shop }
spec:
  scaleTargetRef: { kind: ReplicationController, name: shop }
  maxReplicas: 4
  metrics:
    - { type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 80 } } }
    - type: ContainerResource
      containerResource: { name: cpu, container: web, target: { type: AverageValue, averageValue: 1 } }
    - { type: Pods, pods: { metric: { name: orders }, target: { type: AverageValue, averageValue: 5 } } }
    - type: Object
      object:
        metric: { name: orders }
        describedObject: { apiVersion: v1, kind: Service, name: shop }
        target: { type: Value, value: 5 }
    - { type: External, external: { metric: { name: queue }, target: { type: Value, value: 5 } } }
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 60
      selectPolicy: Min
      policies: [{ type: Pods, value: 1, periodSeconds: 60 }]
refusedWith:
  - spec.metrics.0.resource.target.averageValue: 1
  - spec.metrics.4.external.target.averageValue: 1
  - spec.metrics.4.pods: { metric: { name: orders }, target: { type: AverageValue, averageValue: 5 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: 'Any:Name' }
spec: { minAvailable: 50%, unhealthyPodEvictionPolicy: AlwaysAllow, selector: { matchLabels: { app: shop } } }
refusedWith:
  - spec.maxUnavailable: 1
