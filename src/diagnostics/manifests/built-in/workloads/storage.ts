import { atLeastOne, atMostOne, between, must, oneOf, optionalOneOf, required, unique } from '../engine/checks';
import { has, lacks, when, where } from '../engine/conditions';
import { at, each, eachKey, eachValue, type KindRules, type Rules, since, type Table } from '../engine/rules';
import { anyCaseQualifiedName, dnsLabel, noBackstep, qualifiedName, subdomain } from '../fields/formats';
import { namedAsSubdomain, subdomainName } from '../fields/metadata';
import { positiveQuantity } from '../fields/quantities';
import { nodeSelector } from '../fields/scheduling';
import { labelSelector } from '../fields/selectors';
import { storageSources } from './volume-sources';

const access: Table = {
  accessModes: [
    required,
    each(oneOf('ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod')),
    must('not combine ReadWriteOncePod with another mode', ({ items }) => {
      const modes = new Set(items.filter((item) => item.isSet).map((item) => item.text));
      return modes.has('ReadWriteOncePod') && modes.size > 1;
    }),
  ],
  storageClassName: subdomain,
  volumeMode: optionalOneOf('Filesystem', 'Block'),
};

/** The server drops a `dataSource` that it does not support, and by default a `dataSourceRef` with a namespace. */
export const claimSpec: Rules = [
  access,
  at('resources.requests.storage', required, positiveQuantity),
  {
    selector: labelSelector,
    dataSourceRef: since(
      24,
      where(
        lacks('namespace').holds,
        { name: required, kind: required },
        when(lacks('apiGroup'), { kind: oneOf('PersistentVolumeClaim') }),
      ),
    ),
  },
];

const secretReference: Table = { name: [required, subdomain], namespace: [required, dnsLabel] };
const SOURCES = ['local', ...Object.keys(storageSources)];

const volumeSpec: Rules = [
  access,
  atLeastOne(...SOURCES),
  atMostOne(...SOURCES),
  storageSources,
  at('capacity.storage', required),
  {
    capacity: [eachKey(oneOf('storage')), eachValue(positiveQuantity)],
    persistentVolumeReclaimPolicy: oneOf('Retain', 'Delete', 'Recycle'),
    nodeAffinity: { required: [required, nodeSelector] },
    local: { path: [required, noBackstep] },
    csi: {
      volumeHandle: required,
      controllerPublishSecretRef: secretReference,
      controllerExpandSecretRef: secretReference,
      nodePublishSecretRef: secretReference,
    },
  },
  when(has('local'), { nodeAffinity: required }),
];

const storageClass: Table = {
  provisioner: [required, anyCaseQualifiedName],
  reclaimPolicy: oneOf('Delete', 'Retain'),
  volumeBindingMode: optionalOneOf('Immediate', 'WaitForFirstConsumer'),
  allowedTopologies: each({
    matchLabelExpressions: [
      each({ key: [required, qualifiedName], values: [required, unique('[]')] }),
      unique('[].key'),
    ],
  }),
};

const csiDriverSpec: Table = {
  fsGroupPolicy: oneOf('ReadWriteOnceWithFSType', 'File', 'None'),
  volumeLifecycleModes: each(oneOf('Persistent', 'Ephemeral')),
  tokenRequests: [each({ expirationSeconds: between(600, 2 ** 32) }), unique('[].audience')],
};

export const STORAGE_KINDS: KindRules = {
  'v1 PersistentVolumeClaim': [namedAsSubdomain, { spec: [required, claimSpec] }],
  'v1 PersistentVolume': [namedAsSubdomain, { spec: [required, volumeSpec] }],
  'storage.k8s.io/v1 StorageClass': [namedAsSubdomain, storageClass],
  'storage.k8s.io/v1 VolumeAttributesClass': [
    namedAsSubdomain,
    { driverName: [required, anyCaseQualifiedName], parameters: required },
  ],
  'storage.k8s.io/v1 CSIDriver': [subdomainName, { spec: csiDriverSpec }],
};
