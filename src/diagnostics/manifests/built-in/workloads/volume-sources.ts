import { isSubdomain } from '../../formats/names';
import { between, exactlyOne, oneOf, required, startsWith, textMust } from '../engine/checks';
import { has, is, when } from '../engine/conditions';
import { UNSET } from '../engine/field';
import type { Table } from '../engine/rules';
import { absolutePath, dnsLabel, noBackstep } from '../fields/formats';

const csiDriverName = textMust(
  'be a DNS name of at most 63 characters, such as disk.example.com',
  (name) => name.length <= 63 && isSubdomain(name.toLowerCase()),
);

const partition = between(0, 255);

/** The sources that a pod's volume and a PersistentVolume have in common. */
export const storageSources: Table = {
  hostPath: {
    path: [required, noBackstep],
    type: oneOf('DirectoryOrCreate', 'Directory', 'FileOrCreate', 'File', 'Socket', 'CharDevice', 'BlockDevice'),
  },
  nfs: { server: required, path: [required, absolutePath] },
  csi: { driver: [required, csiDriverName] },
  iscsi: [
    {
      targetPortal: required,
      iqn: [required, startsWith('iqn', 'eui', 'naa')],
      lun: between(0, 255),
    },
    when(is('chapAuthDiscovery', true), { secretRef: required }),
    when(is('chapAuthSession', true), { secretRef: required }),
  ],
  fc: [exactlyOne('targetWWNs', 'wwids'), when(has('targetWWNs'), { lun: [required, between(0, 255)] })],
  awsElasticBlockStore: { volumeID: required, partition },
  gcePersistentDisk: { pdName: required, partition },
  azureDisk: [
    {
      diskName: required,
      diskURI: required,
      cachingMode: oneOf('None', 'ReadOnly', 'ReadWrite'),
      kind: oneOf('Shared', 'Dedicated', 'Managed'),
    },
    when(is('kind', 'Managed'), { diskURI: startsWith('/subscriptions/') }),
    when(is('kind', 'Shared', 'Dedicated', UNSET), { diskURI: startsWith('https://') }),
  ],
  azureFile: { secretName: required, shareName: required },
  cephfs: { monitors: required },
  cinder: { volumeID: required },
  flexVolume: { driver: required },
  flocker: exactlyOne('datasetName', 'datasetUUID'),
  glusterfs: { endpoints: required, path: required },
  photonPersistentDisk: { pdID: required },
  portworxVolume: { volumeID: required },
  quobyte: {
    registry: [
      required,
      textMust('be host:port pairs with commas between them', (text) =>
        text.split(',').every((pair) => pair.includes(':')),
      ),
    ],
    volume: required,
  },
  rbd: { monitors: required, image: required },
  scaleIO: { gateway: required, system: required, volumeName: required },
  storageos: { volumeName: [required, dnsLabel], volumeNamespace: dnsLabel },
  vsphereVolume: { volumePath: required },
};
