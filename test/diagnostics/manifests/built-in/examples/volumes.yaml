apiVersion: v1
kind: Pod
metadata: { name: files }
spec:
  serviceAccountName: shop
  containers: [{ name: web, image: web }]
  volumes:
    - { name: scratch, emptyDir: { sizeLimit: 1024 } }
    - { name: secret, secret: { secretName: Any_Name, defaultMode: 256 } }
    - { name: settings, configMap: { name: settings, defaultMode: 420, items: [{ key: a, path: a/b, mode: 256 }] } }
    - name: about
      downwardAPI:
        defaultMode: 420
        items:
          - { path: labels, mode: 256, fieldRef: { apiVersion: v1, fieldPath: metadata.labels } }
          - { path: memory, resourceFieldRef: { containerName: web, resource: requests.memory } }
    - name: all
      projected:
        defaultMode: 420
        sources:
          - secret: { name: secret, items: [{ key: a, path: a }] }
          - configMap: { name: settings }
          - serviceAccountToken: { path: token, expirationSeconds: 600 }
    - name: claim
      ephemeral:
        volumeClaimTemplate:
          spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
refusedWith:
  - spec.volumes.2.configMap.items.0.path: ..data
  - spec.volumes.3.downwardAPI.items.1.fieldRef: { fieldPath: metadata.name }
  - spec.volumes.4.projected.sources.1.secret: { name: secret }
  - spec.volumes.5.ephemeral.volumeClaimTemplate.metadata: { name: claim }
  - spec.volumes.5.ephemeral.volumeClaimTemplate.metadata: { namespace: default }
warnedWith:
  - spec.volumes.2.configMap.items.1: { key: b, path: a }
  - spec.volumes.4.projected.sources.2.serviceAccountToken.path: a/token
  - spec.volumes.4.projected.sources.1: {}
  - spec.volumes.0: { name: source, gitRepo: { repository: shop } }
  - spec.volumes.0: { name: old, cephfs: { monitors: [a] } }
  - spec.volumes.0: { name: old, flocker: { datasetName: a } }
  - spec.volumes.0: { name: old, glusterfs: { endpoints: a, path: b } }
  - spec.volumes.0: { name: old, photonPersistentDisk: { pdID: a } }
  - spec.volumes.0: { name: old, quobyte: { registry: 'disks:7861', volume: a } }
  - spec.volumes.0: { name: old, rbd: { monitors: [a], image: b } }
  - spec.volumes.0: { name: old, scaleIO: { gateway: a, system: b, volumeName: c } }
  - spec.volumes.0: { name: old, storageos: { volumeName: a } }
---
apiVersion: v1
kind: Pod
metadata: { name: disks }
spec:
  containers: [{ name: web, image: web }]
  volumes:
    - { name: host, hostPath: { path: /var/log, type: Directory } }
    - { name: nfs, nfs: { server: files, path: /shop } }
    - { name: csi, csi: { driver: Disk.example.com, nodePublishSecretRef: { name: a } } }
    - { name: iscsi, iscsi: { targetPortal: disks, iqn: 'iqn.2001-04.com.example:shop', lun: 0 } }
    - { name: fc, fc: { targetWWNs: [a], lun: 1 } }
    - { name: aws, awsElasticBlockStore: { volumeID: a, partition: 1 } }
    - { name: gce, gcePersistentDisk: { pdName: a, partition: 1 } }
    - { name: azure, azureDisk: { diskName: a, diskURI: /subscriptions/a, cachingMode: None, kind: Managed } }
    - { name: share, azureFile: { secretName: a, shareName: b } }
    - { name: ceph, cephfs: { monitors: [a] } }
    - { name: cinder, cinder: { volumeID: a } }
    - { name: flex, flexVolume: { driver: a } }
    - { name: flocker, flocker: { datasetName: a } }
    - { name: gluster, glusterfs: { endpoints: a, path: b } }
    - { name: photon, photonPersistentDisk: { pdID: a } }
    - { name: portworx, portworxVolume: { volumeID: a } }
    - { name: quobyte, quobyte: { registry: 'disks:7861', volume: a } }
    - { name: rbd, rbd: { monitors: [a], image: b } }
    - { name: scaleio, scaleIO: { gateway: a, system: b, volumeName: c, secretRef: { name: d } } }
    - { name: storageos, storageos: { volumeName: a, volumeNamespace: b } }
    - { name: vsphere, vsphereVolume: { volumePath: a } }
    - { name: source, gitRepo: { repository: shop, directory: . } }
warned: true
refusedWith:
  - spec.volumes.3.iscsi.chapAuthDiscovery: true
  - spec.volumes.3.iscsi.chapAuthSession: true
  - spec.volumes.4.fc.wwids: [a]
  - spec.volumes.7.azureDisk: { diskName: a, diskURI: 'https://disks.example/a', kind: managed }
  - spec.volumes.12.flocker.datasetUUID: a
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: data }
spec:
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  storageClassName: fast
  volumeMode: Block
  volumeAttributesClassName: silver
  resources: { requests: { storage: 1024 } }
  dataSourceRef: { kind: PersistentVolumeClaim, name: older }
refusedWith:
  - spec.accessModes.1: ReadWriteOncePod
  - spec.dataSource: { kind: PersistentVolumeClaim, name: other }
warnedWith:
  - spec.resources.requests.storage: 200m
  - metadata.annotations: { volume.beta.kubernetes.io/storage-class: fast }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: restored }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
  dataSourceRef: { kind: VolumeSnapshot, namespace: backups }
slips: false
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: { name: silver }
driverName: disk.example.com
parameters: { iops: '3000' }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: local }
spec:
  accessModes: [ReadWriteOnce]
  capacity: { storage: 1024 }
  persistentVolumeReclaimPolicy: Retain
  local: { path: /disks/1 }
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: disk, operator: Exists }] }] } }
refusedWith:
  - spec.capacity.cpu: 1
  - spec.hostPath: { path: /disks/1 }
warnedWith:
  - spec.persistentVolumeReclaimPolicy: Recycle
  - metadata.annotations: { volume.beta.kubernetes.io/storage-class: fast }
  - spec.nodeAffinity.required.nodeSelectorTerms.0.matchExpressions.0.key: beta.kubernetes.io/os
  - { spec.local: null, spec.rbd: { monitors: [a], image: b } }
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: csi }
spec:
  accessModes: [ReadWriteMany]
  capacity: { storage: 1Gi }
  csi: { driver: disk.example.com, volumeHandle: a, nodePublishSecretRef: { name: a, namespace: b } }
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: { name: fast }
provisioner: Example.com/Disk
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{ matchLabelExpressions: [{ key: zone, values: [a] }] }]
warnedWith:
  - allowedTopologies.0.matchLabelExpressions.0.key: failure-domain.beta.kubernetes.io/zone
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: disk.example.com }
spec:
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent]
  tokenRequests: [{ audience: disks, expirationSeconds: 600 }]
