import { deprecated } from '../engine/conditions';
import type { Field } from '../engine/field';
import { fieldsAt } from '../engine/paths';
import type { Check, Rules, Table } from '../engine/rules';

/** From a label's name in a node affinity term or a spread constraint, to those in the others of its list. */
const NEIGHBOURS = [
  '^.^.^.^.[].matchExpressions[].key',
  '^.^.^.^.^.[].preference.matchExpressions[].key',
  '^.^.[].topologyKey',
];

function isNamedBeside(field: Field, name: string): boolean {
  if (field.parent?.get(name).node) return true;
  return NEIGHBOURS.some((path) => fieldsAt(field, path).some(({ text }) => text === name));
}

/** For strings that have a successor. With `isDropIn`, the successor can be written in the same place. */
export function replacedBy(successors: Readonly<Record<string, string>>, isDropIn = false): Check {
  return (field) => {
    const successor = field.text && Object.hasOwn(successors, field.text) ? successors[field.text] : undefined;
    if (!successor) return undefined;
    const isFree = isDropIn && !isNamedBeside(field, successor);
    return { field, demand: `must give way to ${successor}`, replacement: isFree ? successor : undefined };
  };
}

export const currentNodeLabel: Rules = deprecated(
  'The label is deprecated, and nodes may lack it.',
  replacedBy(
    {
      'beta.kubernetes.io/arch': 'kubernetes.io/arch',
      'beta.kubernetes.io/os': 'kubernetes.io/os',
      'beta.kubernetes.io/instance-type': 'node.kubernetes.io/instance-type',
      'failure-domain.beta.kubernetes.io/region': 'topology.kubernetes.io/region',
      'failure-domain.beta.kubernetes.io/zone': 'topology.kubernetes.io/zone',
      'node-role.kubernetes.io/master': 'node-role.kubernetes.io/control-plane',
    },
    true,
  ),
);

/** By volume source, the first minor version without its driver. */
const REMOVED_DRIVERS = {
  photonPersistentDisk: 16,
  scaleIO: 22,
  flocker: 25,
  quobyte: 25,
  storageos: 25,
  glusterfs: 26,
  cephfs: 31,
  rbd: 31,
};

/** For a pod's volume or a PersistentVolume's spec. */
export const currentDriver: Table = Object.fromEntries(
  Object.entries(REMOVED_DRIVERS).map(([source, minor]) => [
    source,
    deprecated(`Kubernetes 1.${minor} and later cannot mount it.`, (field) =>
      field.isSet ? { field, demand: 'must give way to a CSI driver' } : undefined,
    ),
  ]),
);
