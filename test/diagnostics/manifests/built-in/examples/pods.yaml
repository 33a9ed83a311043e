apiVersion: v1
kind: Pod
metadata:
  name: containers
  namespace: default
  labels: { app.kubernetes.io/name: shop }
  annotations: { Example.com/Note: any text at all! }
  finalizers: [example.com/keep]
  ownerReferences: [{ apiVersion: v1, kind: ConfigMap, name: owner, uid: '1', controller: true }]
spec:
  restartPolicy: OnFailure
  activeDeadlineSeconds: 60
  serviceAccountName: shop
  volumes: [{ name: data }, { name: disk, persistentVolumeClaim: { claimName: disk } }]
  initContainers:
    - { name: setup, image: setup }
  containers:
    - name: web
      image: web
      imagePullPolicy: Always
      terminationMessagePolicy: File
      ports:
        - { name: http, containerPort: 80 }
        - { containerPort: 53, hostPort: 53, protocol: UDP }
        - { containerPort: 53, hostPort: 53 }
      resources:
        requests: { cpu: 4.03, memory: 1G, example.com/gpu: 1 }
        limits: { cpu: 4030m, memory: 1Gi, example.com/gpu: 1, ephemeral-storage: 5 }
      resizePolicy: [{ resourceName: cpu, restartPolicy: NotRequired }]
      volumeMounts:
        - { name: data, mountPath: /data, subPath: a, mountPropagation: None, recursiveReadOnly: Disabled }
        - { name: data, mountPath: relative, subPathExpr: b }
      volumeDevices: [{ name: disk, devicePath: /dev/disk }]
      livenessProbe:
        httpGet: { port: http, scheme: HTTP, httpHeaders: [{ name: X-Probe, value: live }] }
        initialDelaySeconds: 1
        timeoutSeconds: 1
        periodSeconds: 1
        failureThreshold: 1
        successThreshold: 1
        terminationGracePeriodSeconds: 5
      readinessProbe: { tcpSocket: { port: 80 }, successThreshold: 2 }
      lifecycle: { postStart: { exec: { command: [start] } } }
refusedWith:
  - metadata.name: a/b
  - metadata.annotations: { 'a b': c }
  - metadata.annotations.big: { repeat: x, times: 270000 }
  - metadata.ownerReferences.1: { apiVersion: v1, kind: ConfigMap, name: other, uid: '2', controller: true }
  - spec.containers.0.image: ' web'
  - spec.containers.0.resources.limits: { example.com/gpu: 2 }
  - spec.containers.0.resources: { limits: { example.com/gpu: 0.5 } }
  - spec.containers.0.resources: { limits: { gpu: 1 } }
  - spec.containers.0.volumeMounts.0.subPathExpr: b
  - spec.containers.0.volumeMounts.0.mountPropagation: Bidirectional
  - spec.containers.0.readinessProbe.exec: { command: [ready] }
  - spec.containers.0.readinessProbe.terminationGracePeriodSeconds: 5
  - spec.containers.0.lifecycle.postStart.tcpSocket: { port: 80 }
  - spec.initContainers.0.livenessProbe: { tcpSocket: { port: 80 } }
  - spec.initContainers.0.readinessProbe: { tcpSocket: { port: 80 } }
  - spec.initContainers.0.startupProbe: { tcpSocket: { port: 80 } }
  - spec.initContainers.0.lifecycle: { preStop: { exec: { command: [stop] } } }
  - spec.ephemeralContainers: [{ name: debug, image: debug }]
  - { spec.hostNetwork: true, spec.containers.0.ports.0.hostPort: 81 }
  - { spec.hostPID: true, spec.shareProcessNamespace: true }
  - spec.volumes.1.emptyDir: {}
  - spec.volumes.1: { name: disk, emptyDir: {} }
  - spec.containers.0.volumeMounts.1.name: disk
  - spec.containers.0.volumeDevices.0.devicePath: /data
  - spec.containers.0.volumeDevices.1: { name: disk, devicePath: /dev/other }
  - spec.containers.0.volumeMounts.0.recursiveReadOnly: Enabled
  - spec.containers.0.volumeMounts.0: { name: data, mountPath: /a, recursiveReadOnly: Enabled, readOnly: false }
  - spec.containers.0.volumeMounts.0:
      { name: data, mountPath: /a, recursiveReadOnly: IfPossible, readOnly: true, mountPropagation: HostToContainer }
  - { spec.restartPolicy: Never, spec.containers.0.resizePolicy.0.restartPolicy: RestartContainer }
  - spec.initContainers.0.image: ' setup'
  - spec.initContainers.0.ports: [{ containerPort: 1, hostPort: 1 }, { containerPort: 2, hostPort: 1 }]
  - spec.containers.0.resources: { limits: { hugepages-2Mi: 2Mi } }
  - spec.containers.0.resources: { limits: { cpu: 1, hugepages-2Mi: 3Mi } }
  - spec.hostUsers: false
warnedWith:
  - spec.containers.0.resources.requests.memory: 512m
  - spec.containers.0.resources.limits.memory: 1.1Gi
  - spec.containers.0.ports.3: { name: metrics, containerPort: 80 }
  - spec.containers.0.ports.0.hostIP: 127.0.0.1
  - spec.containers.1: { name: admin, image: admin, ports: [{ name: http, containerPort: 81 }] }
  - spec.imagePullSecrets: [{ name: registry }, { name: registry }]
  - spec.imagePullSecrets: [{ name: '' }]
---
apiVersion: v1
kind: Pod
metadata: { generateName: sidecar- }
spec:
  serviceAccount: shop
  os: { name: linux }
  schedulingGates: [{ name: example.com/wait }]
  initContainers:
    - { name: proxy, image: proxy, restartPolicy: Always, startupProbe: { grpc: { port: 9000 } } }
  containers:
    - name: web
      image: web
      lifecycle: { preStop: { sleep: { seconds: 5 } } }
      securityContext: { appArmorProfile: { type: RuntimeDefault } }
refusedWith:
  - spec.nodeName: node-1
  - spec.securityContext: { windowsOptions: {} }
---
apiVersion: v1
kind: Pod
metadata: { name: environment }
spec:
  containers:
    - name: web
      image: web
      env:
        - { name: TWICE, value: a }
        - { name: TWICE, value: '$(TWICE):b' }
        - { name: EMPTY }
        - { name: NODE, valueFrom: { fieldRef: { apiVersion: v1, fieldPath: spec.host } } }
        - { name: APP, valueFrom: { fieldRef: { fieldPath: "metadata.labels['app']" } } }
        - { name: CPU, valueFrom: { resourceFieldRef: { resource: limits.cpu, divisor: 1m } } }
        - { name: MODE, valueFrom: { configMapKeyRef: { name: settings, key: mode } } }
      envFrom:
        - { prefix: SHOP_, secretRef: { name: shop- } }
refusedWith:
  - spec.containers.0.env.0.name: A=B
  - spec.containers.0.env.3.value: both
  - spec.containers.0.env.3.valueFrom.secretKeyRef: { name: a, key: b }
  - spec.containers.0.env.5.valueFrom.resourceFieldRef.divisor: 1Mi
  - spec.containers.0.env.5.valueFrom.resourceFieldRef: { resource: limits.memory, divisor: 2Mi }
  - spec.containers.0.envFrom.0.prefix: A=
  - spec.containers.0.envFrom.0.configMapRef: { name: a }
warnedWith:
  - spec.containers.0.env.1.value: b
  - spec.containers.0.env.1.value: $(TWICE)
  - spec.containers.0.env.3.name: TWICE
  - spec.containers.0.env.5.valueFrom: { fileKeyRef: { volumeName: data, path: a, key: b } }
---
apiVersion: v1
kind: PodTemplate
metadata: { name: security }
template:
  spec:
    securityContext:
      runAsUser: 1000
      runAsGroup: 0
      fsGroup: 2000
      supplementalGroups: [5]
      fsGroupChangePolicy: Always
      supplementalGroupsPolicy: Merge
      seLinuxChangePolicy: Recursive
      seccompProfile: { type: Localhost, localhostProfile: shop.json }
      sysctls: [{ name: net.core.somaxconn, value: '1024' }]
      windowsOptions: { gmsaCredentialSpecName: shop }
    containers:
      - name: web
        image: web
        securityContext:
          allowPrivilegeEscalation: false
          privileged: false
          procMount: Default
          capabilities: { add: [SYS_ADMIN] }
refusedWith:
  - template.spec.securityContext.seccompProfile.type: Unconfined
  - template.spec.containers.0.securityContext.capabilities.add: [CAP_SYS_ADMIN]
  - template.spec.containers.0.securityContext.procMount: Unmasked
  - template.spec.hostNetwork: true
  - { template.spec.hostIPC: true, template.spec.securityContext.sysctls.0.name: kernel.shmmax }
warnedWith:
  - template.spec.securityContext.seLinuxChangePolicy: MountOption
---
apiVersion: v1
kind: PodTemplate
metadata: { name: placement }
template:
  spec:
    containers: [{ name: web, image: web }]
    nodeName: node-1
    nodeSelector: { kubernetes.io/os: linux }
    priorityClassName: high
    preemptionPolicy: Never
    runtimeClassName: sandboxed
    readinessGates: [{ conditionType: example.com/ready }]
    hostname: web
    subdomain: shop
    hostAliases: [{ ip: '::1', hostnames: [local.example] }]
    dnsPolicy: None
    dnsConfig: { nameservers: [192.0.2.1, 192.0.2.2, 192.0.2.3], searches: [example.com.], options: [{ name: edns0 }] }
    tolerations:
      - { operator: Exists }
      - { key: tier, operator: Equal, value: web, effect: NoSchedule }
      - { key: away, operator: Exists, effect: NoExecute, tolerationSeconds: 5 }
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: zone
        whenUnsatisfiable: DoNotSchedule
        minDomains: 2
        nodeAffinityPolicy: Honor
        nodeTaintsPolicy: Ignore
        matchLabelKeys: [version]
        labelSelector: { matchLabels: { app: shop } }
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions:
                - { key: zone, operator: In, values: [a] }
                - { key: cores, operator: Gt, values: ['4'] }
                - { key: gpu, operator: Exists }
              matchFields: [{ key: metadata.name, operator: In, values: [node-1] }]
        preferredDuringSchedulingIgnoredDuringExecution:
          - { weight: 1, preference: { matchExpressions: [{ key: ssd, operator: Exists }] } }
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm:
              topologyKey: zone
              namespaces: [shop]
              labelSelector: { matchExpressions: [{ key: app, operator: NotIn, values: [shop] }] }
refusedWith:
  - template.spec.dnsConfig.searches: { repeat: [example.com], times: 33 }
  - template.spec.dnsConfig.searches: { repeat: [a-long-name.of-a-department.in-a-region.of-a-company.that-is-large.example.com], times: 30 }
  - template.spec.tolerations.0.operator: Equal
  - template.spec.tolerations.0.value: any
  - template.spec.tolerations.1.tolerationSeconds: 5
  - template.spec.topologySpreadConstraints.0.whenUnsatisfiable: ScheduleAnyway
  - template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.0.preference.matchExpressions.0.values:
      [a]
warnedWith:
  - template.spec.nodeSelector: { beta.kubernetes.io/os: linux }
  - template.spec.nodeSelector: { beta.kubernetes.io/arch: arm64 }
  - template.spec.nodeSelector: { beta.kubernetes.io/instance-type: large }
  - template.spec.nodeSelector: { failure-domain.beta.kubernetes.io/region: north }
  - template.spec.nodeSelector: { node-role.kubernetes.io/master: '' }
  - template.spec.topologySpreadConstraints.0.topologyKey: failure-domain.beta.kubernetes.io/zone
  - template.spec.topologySpreadConstraints.0: { maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule }
  - template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.0.preference.matchExpressions:
      [{ key: disk, operator: In, values: [a b] }]
  - template.spec.hostAliases.1: { ip: '::1', hostnames: [other.example] }
  - template.spec.terminationGracePeriodSeconds: -1
  - template.spec.hostAliases.0.ip: 192.0.2.01
  - template.spec.dnsConfig.nameservers.0: '::ffff:192.0.2.1'
