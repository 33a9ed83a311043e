import type { ComparedField } from './compared-field';
import { amountOf, compareAmounts, differencesIn } from './differences';
import { type Frozen, frozenFields, isBefore, type UpdateRule } from './frozen';

const NEW_CLAIM = 'make a claim with a new name and copy the data, since deleting this one may delete its volume';
const NEW_VOLUME = 'make a PersistentVolume with a new name';
const CLASS_ANNOTATION = 'volume.beta.kubernetes.io/storage-class';

const VOLUME_SOURCES = [
  ...['awsElasticBlockStore', 'azureDisk', 'azureFile', 'cephfs', 'cinder', 'csi', 'fc', 'flexVolume', 'flocker'],
  ...['gcePersistentDisk', 'glusterfs', 'hostPath', 'iscsi', 'local', 'nfs', 'photonPersistentDisk'],
  ...['portworxVolume', 'quobyte', 'rbd', 'scaleIO', 'storageos', 'vsphereVolume'],
];

export const claim: UpdateRule = (object, minorVersion) => {
  const spec = object.get('spec');
  // These can be set once.
  const unset = ['volumeName', 'storageClassName'].filter((key) => spec.get(key).live === undefined);
  const except = [...unset, 'volumeAttributesClassName', 'resources.requests.storage'].map((path) => `spec.${path}`);
  return [
    {
      differences: [
        ...differencesIn(spec, { except, minorVersion }),
        ...differencesIn(object.at('metadata.annotations').get(CLASS_ANNOTATION)).filter(
          ({ how }) => how !== 'removed',
        ),
      ],
      rule: "little but the size can change in a claim's spec",
      advice: NEW_CLAIM,
    },
    ...resizing(object, minorVersion),
  ];
};

/** It ignores what was last applied: a claim that was expanded in the cluster refuses its old manifest. */
function resizing(object: ComparedField, minorVersion: number | undefined): Frozen[] {
  const at = object.at('spec.resources.requests.storage');
  const [size, liveSize] = [amountOf(at.field.value), amountOf(at.live)];
  if (size === undefined || liveSize === undefined || compareAmounts(size, liveSize) === 0) return [];
  const differences = [{ at, how: 'changed' } as const];
  if (object.at('status.phase').live === 'Pending') {
    return [{ differences, rule: 'a claim cannot be resized until it is bound', advice: 'delete the claim first' }];
  }
  // From 1.32 on, an expansion that has not happened can be taken back, to any size above the volume's.
  const capacity = amountOf(object.at('status.capacity.storage').live) ?? 0;
  const shrinks = size < liveSize && (isBefore(32, minorVersion) || compareAmounts(size, capacity) <= 0);
  return shrinks ? [{ differences, rule: 'a claim cannot shrink', advice: NEW_CLAIM }] : [];
}

export const volume: UpdateRule = (object, minorVersion) => {
  const spec = object.get('spec');
  // A secret for expansion can be added later, as can a node affinity. Beta labels in that can be renamed.
  const except = ['controllerExpandSecretRef', 'nodeExpandSecretRef'].map((key) => `spec.csi.${key}`);
  const affinity = spec.get('nodeAffinity').live;
  const keepsAffinity =
    affinity !== undefined && isBefore(35, minorVersion) && !JSON.stringify(affinity).includes('beta.kubernetes.io/');
  const paths = ['spec.volumeMode', ...(keepsAffinity ? ['spec.nodeAffinity'] : [])];
  return [
    {
      differences: VOLUME_SOURCES.flatMap((source) => differencesIn(spec.get(source), { except, minorVersion })),
      rule: "a PersistentVolume's source cannot change",
      advice: NEW_VOLUME,
    },
    ...frozenFields('a PersistentVolume', paths, NEW_VOLUME)(object, minorVersion),
  ];
};

export const storageClass = frozenFields(
  'a StorageClass',
  ['provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode'],
  'delete the StorageClass and apply it again, which leaves its volumes as they are',
);

export const csiDriver: UpdateRule = (object, minorVersion) => {
  const paths = ['spec.attachRequired', 'spec.volumeLifecycleModes'];
  if (isBefore(30, minorVersion)) paths.push('spec.podInfoOnMount', 'spec.fsGroupPolicy');
  return frozenFields('a CSIDriver', paths, 'delete the CSIDriver and apply it again')(object, minorVersion);
};
