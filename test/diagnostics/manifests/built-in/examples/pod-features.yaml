apiVersion: v1
kind: Pod
metadata: { name: devices }
spec:
  resourceClaims:
    - { name: gpu, resourceClaimTemplateName: one-gpu }
    - { name: network, resourceClaimName: fast }
  containers:
    - name: train
      image: train
      resources:
        claims: [{ name: gpu, request: first }, { name: gpu, request: second }]
        limits: { cpu: 1, hugepages-2Mi: 4Mi }
refusedWith:
  - spec.resourceClaims.0.resourceClaimName: fast
  - spec.containers.0.resources.claims.0.name: gpus
---
apiVersion: v1
kind: Pod
metadata: { name: budget }
spec:
  resources: { requests: { cpu: 3, memory: 160Mi }, limits: { cpu: 4 } }
  initContainers:
    - { name: setup, image: setup, resources: { requests: { cpu: 3 } } }
    - { name: proxy, image: proxy, restartPolicy: Always, resources: { requests: { cpu: 1, memory: 80Mi } } }
  containers:
    - { name: web, image: web, resources: { requests: { cpu: 2 }, limits: { cpu: 4, memory: 80Mi } } }
refusedWith:
  - spec.resources.requests.memory: 159Mi
  - spec.resources: { limits: { memory: 159Mi } }
  - spec.resources.limits.cpu: 3
  - spec.resources.requests.cpu: 5
  - spec.resources.limits.ephemeral-storage: 1Gi
  - spec.resources.claims: [{ name: gpu }]
  - spec.initContainers.2: { name: migrate, image: migrate, resources: { requests: { cpu: 2001m } } }
---
# A template's requests do not default to its limits.
apiVersion: v1
kind: PodTemplate
metadata: { name: budget }
template:
  spec:
    resources: { requests: { memory: 1Mi } }
    containers: [{ name: web, image: web, resources: { limits: { memory: 80Mi } } }]
slips: false
refusedWith:
  - template.spec.resources.requests.memory: -1
  - template.spec.resources: { limits: { hugepages-2Mi: 2Mi } }
  - template.spec.resources: { limits: { cpu: 1, hugepages-2Mi: 3Mi } }
  - template.spec.resources: { requests: { cpu: 1, hugepages-2Mi: 2Mi }, limits: { hugepages-2Mi: 4Mi } }
  - template.spec.resources: { limits: { cpu: 1, hugepages-2Mi: 2Mi } }
    template.spec.containers:
      - { name: a, image: a, resources: { limits: { cpu: 100m, hugepages-2Mi: 2Mi } } }
      - { name: b, image: b, resources: { limits: { cpu: 100m, hugepages-2Mi: 2Mi } } }
---
# A Pod takes over its containers' cpu, so its huge pages are not alone.
apiVersion: v1
kind: Pod
metadata: { name: huge-pages }
spec:
  resources: { limits: { hugepages-2Mi: 2Mi } }
  containers: [{ name: web, image: web, resources: { requests: { cpu: 1 } } }]
slips: false
refusedWith:
  - spec.containers.0: { name: web, image: web }
  - spec.resources: { requests: { cpu: 1, hugepages-2Mi: 2Mi } }
  - metadata.annotations: { kubernetes.io/config.mirror: a }
warnedWith:
  - metadata.annotations: { container.apparmor.security.beta.kubernetes.io/web: unconfined }
    spec.securityContext: { appArmorProfile: { type: RuntimeDefault } }
  - spec.containers.0.ports: [{ containerPort: 80, hostPort: 81 }, { containerPort: 80 }]
  - spec.containers.0.ports: [{ containerPort: 80, hostPort: 81 }, { containerPort: 80, hostPort: 81, hostIP: 192.0.2.1 }]
  - spec.containers.0.resources.requests.memory: 1.1Gi
---
apiVersion: v1
kind: Pod
metadata: { name: user-namespace }
spec:
  hostUsers: false
  hostNetwork: false
  hostPID: false
  hostIPC: false
  containers: [{ name: build, image: build, securityContext: { procMount: Unmasked } }]
---
apiVersion: v1
kind: Pod
metadata: { name: windows }
spec:
  os: { name: windows }
  hostPID: false
  hostIPC: false
  securityContext: { runAsNonRoot: true, windowsOptions: { runAsUserName: 'NT AUTHORITY\SYSTEM', gmsaCredentialSpec: a } }
  containers: [{ name: iis, image: iis, securityContext: { runAsNonRoot: true } }]
refusedWith:
  - spec.hostUsers: true
  - spec.shareProcessNamespace: false
  - spec.resources: { limits: { cpu: 1 } }
  - spec.securityContext.runAsUser: 1000
  - spec.securityContext.runAsGroup: 0
  - spec.securityContext.seLinuxOptions: {}
  - spec.securityContext.seccompProfile: { type: RuntimeDefault }
  - spec.securityContext.appArmorProfile: { type: RuntimeDefault }
  - spec.securityContext.fsGroup: 1
  - spec.securityContext.fsGroupChangePolicy: Always
  - spec.securityContext.sysctls: [{ name: kernel.sem, value: '1' }]
  - spec.securityContext.supplementalGroups: [1]
  - spec.securityContext.supplementalGroups: []
  - spec.securityContext.supplementalGroupsPolicy: Merge
  - spec.securityContext.seLinuxChangePolicy: Recursive
  - spec.containers.0.securityContext.runAsUser: 0
  - spec.containers.0.securityContext.capabilities: { drop: [ALL] }
  - spec.containers.0.securityContext.readOnlyRootFilesystem: false
  - spec.containers.0.securityContext.privileged: false
  - spec.containers.0.securityContext.allowPrivilegeEscalation: false
  - spec.containers.0.securityContext.procMount: Default
---
apiVersion: v1
kind: Pod
metadata: { name: host-process }
spec:
  hostNetwork: true
  securityContext: { windowsOptions: { hostProcess: true } }
  initContainers: [{ name: setup, image: setup }]
  containers: [{ name: agent, image: agent, securityContext: { windowsOptions: { hostProcess: true } } }]
refusedWith:
  - spec.hostNetwork: false
  - spec.securityContext: {}
  - spec.securityContext.windowsOptions.hostProcess: false
---
apiVersion: v1
kind: Pod
metadata: { name: label-keys, labels: { app: shop, version: v1 } }
spec:
  containers: [{ name: web, image: web }]
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: zone
      whenUnsatisfiable: DoNotSchedule
      labelSelector: { matchLabels: { app: shop } }
      matchLabelKeys: [version]
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - { topologyKey: zone, labelSelector: { matchLabels: { app: shop } }, matchLabelKeys: [version] }
        - { topologyKey: zone, labelSelector: {}, mismatchLabelKeys: [tenant] }
refusedWith:
  - spec.topologySpreadConstraints.0.matchLabelKeys: [app]
  - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.matchLabelKeys: [app]
  - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.1.matchLabelKeys: [tenant]
warnedWith:
  - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.0: { topologyKey: zone }
---
apiVersion: v1
kind: PodTemplate
metadata: { name: annotations }
template:
  metadata:
    annotations:
      controller.kubernetes.io/pod-deletion-cost: '-5'
      seccomp.security.alpha.kubernetes.io/pod: docker/default
      container.seccomp.security.alpha.kubernetes.io/web: localhost/web.json
      container.apparmor.security.beta.kubernetes.io/web: localhost/web
  spec:
    securityContext: { seccompProfile: { type: RuntimeDefault } }
    overhead: { cpu: 1 }
    containers:
      - name: web
        image: web
        securityContext:
          seccompProfile: { type: Localhost, localhostProfile: web.json }
          appArmorProfile: { type: Localhost, localhostProfile: web }
      - { name: cache, image: cache }
refusedWith:
  - template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/wep: unconfined }
  - template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/cache: default }
  - template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/web: unconfined }
  - template.metadata.annotations: { container.seccomp.security.alpha.kubernetes.io/cache: default }
  - template.metadata.annotations: { seccomp.security.alpha.kubernetes.io/pod: unconfined }
  - template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/cache: unconfined }
    template.spec.securityContext.appArmorProfile: { type: RuntimeDefault }
  - template.spec.securityContext.appArmorProfile: { type: Localhost, localhostProfile: '' }
  - template.spec.securityContext.appArmorProfile: { type: Localhost, localhostProfile: ' web' }
warnedWith:
  - template.metadata.annotations: { scheduler.alpha.kubernetes.io/critical-pod: '' }
  - template.metadata.annotations: { security.alpha.kubernetes.io/sysctls: kernel.sem=1 }
  - template.metadata.annotations: { container.seccomp.security.alpha.kubernetes.io/cache: unconfined }
  - template.metadata.annotations: { container.apparmor.security.beta.kubernetes.io/cache: unconfined }
