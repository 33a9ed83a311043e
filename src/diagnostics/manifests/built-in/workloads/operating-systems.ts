import { forbidden, must, notTrue, oneOf, required } from '../engine/checks';
import { is, when } from '../engine/conditions';
import { type Field, UNSET } from '../engine/field';
import { fieldAt } from '../engine/paths';
import { type Check, type Rules, since, type Table } from '../engine/rules';
import { containersOf, eachContainer } from './containers/containers';

const linuxOnly: Table = {
  runAsUser: forbidden,
  runAsGroup: forbidden,
  seLinuxOptions: forbidden,
  seccompProfile: forbidden,
  appArmorProfile: since(30, forbidden),
};

const windowsPod: Rules = [
  {
    hostPID: notTrue,
    hostIPC: notTrue,
    hostUsers: since(33, forbidden),
    shareProcessNamespace: forbidden,
    resources: since(34, forbidden),
    securityContext: [
      linuxOnly,
      {
        fsGroup: forbidden,
        fsGroupChangePolicy: forbidden,
        sysctls: forbidden,
        supplementalGroups: must('be left out', (list) => list.isSet || (list.node?.type === 'list' && list.isClosed)),
        supplementalGroupsPolicy: since(33, forbidden),
        seLinuxChangePolicy: since(33, forbidden),
      },
    ],
  },
  eachContainer({
    securityContext: [
      linuxOnly,
      {
        capabilities: forbidden,
        readOnlyRootFilesystem: forbidden,
        privileged: forbidden,
        allowPrivilegeEscalation: forbidden,
        procMount: since(33, forbidden),
      },
    ],
  }),
];

const noWindowsOptions: Table = { securityContext: { windowsOptions: forbidden } };

const hostProcessOf = (owner: Field): Field => fieldAt(owner, 'securityContext.windowsOptions.hostProcess');

/** A pod's containers are all processes of the host or none is, and such a pod uses the host's network. */
const hostProcesses: Check = (spec) => {
  const settings = [spec, ...containersOf(spec).filter((container) => container.isSet)].map(hostProcessOf);
  const field = settings.find(({ value }) => value === true);
  if (!field) return undefined;
  const [ofPod, ...ofContainers] = settings.map(({ value }) => value);
  if ([ofPod, ...ofContainers].includes(false) || (ofPod === UNSET && ofContainers.includes(UNSET))) {
    return { field, demand: 'must be the same for the pod and for all its containers' };
  }
  return is('hostNetwork', false, UNSET).holds(spec) ? { field, demand: 'needs hostNetwork: true' } : undefined;
};

/** On a pod's spec: what only Linux or only Windows has. */
export const operatingSystem: Rules = [
  since(
    24,
    { os: { name: [required, oneOf('linux', 'windows')] } },
    when(is('os.name', 'windows'), windowsPod),
    when(is('os.name', 'linux'), noWindowsOptions, eachContainer(noWindowsOptions)),
  ),
  since(23, hostProcesses),
];
