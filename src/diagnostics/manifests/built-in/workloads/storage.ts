import { atLeastOne, atMostOne, between, must, oneOf, optionalOneOf, required, unique } from '../engine/checks';
import { deprecated, has, lacks, when, where } from '../engine/conditions';
import { fieldAt } from '../engine/paths';
import { at, each, eachKey, eachValue, type KindRules, type Rules, since, type Table } from '../engine/rules';
import { currentDriver, currentNodeLabel, replacedBy } from '../fields/deprecations';
import { anyCaseQualifiedName, dnsLabel, noBackstep, qualifiedName, subdomain } from '../fields/formats';
import { namedAsSubdomain, subdomainName } from '../fields/metadata';
import { positiveQuantity, wholeBytes } from '../fields/quantities';
import { nodeSelector } from '../fields/scheduling';
import { labelSelector } from '../fields/selectors';
import { storageSources } from './volume-sources';

const access: Table = {
  accessModes: [
    required,
    each(optionalOneOf('ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod')),
    must('not combine ReadWriteOncePod with another mode', ({ items }) => {
      const modes = new Set(items.filter((item) => item.isSet).map((item) => item.text));
      return modes.has('ReadWriteOncePod') && modes.size > 1;
    }),
  ],
  storageClassName: subdomain,
  volumeAttributesClassName: since(34, subdomain),
  volumeMode: optionalOneOf('Filesystem', 'Block'),
};

const sameAsDataSource = must('be the same as in dataSource', (field) => {
  const source = fieldAt(field, '^.^.dataSource');
  const isKept = source.get('kind').value === 'PersistentVolumeClaim' && source.get('apiGroup').isUnset;
  const other = source.get(String(field.key));
  return (
    isKept &&
    field.isSet &&
    other.isSet &&
    field.value !== undefined &&
    other.text !== undefined &&
    field.value !== other.value
  );
});

/** The server drops a `dataSource` that it does not support, and by default a `dataSourceRef` with a namespace. */
export const claimSpec: Rules = [
  access,
  at('resources.requests.storage', required, positiveQuantity, wholeBytes),
  {
    selector: labelSelector,
    dataSourceRef: since(
      24,
      where(
        lacks('namespace').holds,
        { name: [required, sameAsDataSource], kind: required },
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
  currentDriver,
  at('capacity.storage', required),
  {
    capacity: [eachKey(oneOf('storage')), eachValue(positiveQuantity)],
    persistentVolumeReclaimPolicy: [
      oneOf('Retain', 'Delete', 'Recycle'),
      deprecated('It is deprecated.', replacedBy({ Recycle: 'Retain or Delete' })),
    ],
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
      each({ key: [required, qualifiedName, currentNodeLabel], values: [required, unique('[]')] }),
      unique('[].key'),
    ],
  }),
};

const csiDriverSpec: Table = {
  fsGroupPolicy: oneOf('ReadWriteOnceWithFSType', 'File', 'None'),
  volumeLifecycleModes: each(oneOf('Persistent', 'Ephemeral')),
  tokenRequests: [each({ expirationSeconds: between(600, 2 ** 32) }), unique('[].audience')],
};

const classAnnotation = at(
  'metadata.annotations',
  eachKey(
    deprecated('It is deprecated.', replacedBy({ 'volume.beta.kubernetes.io/storage-class': 'spec.storageClassName' })),
  ),
);

export const STORAGE_KINDS: KindRules = {
  'v1 PersistentVolumeClaim': [namedAsSubdomain, classAnnotation, { spec: [required, claimSpec] }],
  'v1 PersistentVolume': [namedAsSubdomain, classAnnotation, { spec: [required, volumeSpec] }],
  'storage.k8s.io/v1 StorageClass': [namedAsSubdomain, storageClass],
  'storage.k8s.io/v1 VolumeAttributesClass': [
    namedAsSubdomain,
    { driverName: [required, anyCaseQualifiedName], parameters: required },
  ],
  'storage.k8s.io/v1 CSIDriver': [subdomainName, { spec: csiDriverSpec }],
};
