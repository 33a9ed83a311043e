import { atMostOne, must, oneOf, optionalOneOf, required, unique } from '../../engine/checks';
import { is, when } from '../../engine/conditions';
import { UNSET } from '../../engine/field';
import { fieldsAt } from '../../engine/paths';
import { each, type Rules, since } from '../../engine/rules';
import * as format from '../../fields/formats';

const recursiveReadOnly: Rules = [
  { recursiveReadOnly: optionalOneOf('Disabled', 'IfPossible', 'Enabled') },
  when(is('recursiveReadOnly', 'IfPossible', 'Enabled'), {
    readOnly: [required, must('be true', ({ value }) => value === false)],
    mountPropagation: oneOf('None'),
  }),
];

const volumeMount: Rules = [
  { name: required, mountPath: required, subPath: format.relativePath, subPathExpr: format.relativePath },
  atMostOne('subPath', 'subPathExpr'),
  { mountPropagation: optionalOneOf('None', 'HostToContainer', 'Bidirectional') },
  when(is('^.^.securityContext.privileged', false, UNSET), {
    mountPropagation: must('not be Bidirectional', ({ value }) => value === 'Bidirectional'),
  }),
  since(31, recursiveReadOnly),
];

const namesClaim = must('name a persistentVolumeClaim or an ephemeral volume', (name) => {
  const volume = fieldsAt(name, '^.^.^.^.^.volumes[]').find((one) => one.get('name').value === name.text);
  // A StatefulSet's claim template replaces the volume of its name.
  const templates = fieldsAt(name, '^.^.^.^.^.^.^.volumeClaimTemplates');
  if (!volume || !name.isSet || !templates.every(({ isUnset }) => isUnset)) return false;
  return volume.get('persistentVolumeClaim').isUnset && volume.get('ephemeral').isUnset;
});

const notMounted = must('not be in volumeMounts too', (name) => {
  return name.isSet && fieldsAt(name, '^.^.^.volumeMounts[].name').some(({ value }) => value === name.text);
});

/** On a container. */
export const mounts: Rules = [
  {
    volumeMounts: each(volumeMount),
    volumeDevices: [
      each({ name: [required, namesClaim, notMounted], devicePath: [required, format.noBackstep] }),
      unique('[].name'),
    ],
  },
  unique('volumeMounts[].mountPath', 'volumeDevices[].devicePath'),
];
