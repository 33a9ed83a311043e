import { forbidden, must, notTrue } from '../engine/checks';
import { is, isNot, when } from '../engine/conditions';
import { at, type Rules, since } from '../engine/rules';
import { eachContainer } from './containers/containers';

const NETWORK_SYSCTL = /^net[./]/;
const IPC_SYSCTL = /^kernel[./](?:sem|shm(?:all|max|mni|_rmid_forced)?|msg(?:max|mnb|mni)?)$|^fs[./]mqueue[./]/;

/** Such a parameter would change the node itself. */
function noSysctl(what: string, names: RegExp): Rules {
  const check = must(`not be ${what} parameter`, (name) => name.isSet && names.test(name.text ?? ''));
  return since(29, at('securityContext.sysctls[].name', check));
}

const masked = must('not be Unmasked', ({ value }) => value === 'Unmasked');

/** On a pod's spec: what follows from the Linux namespaces that it shares with its node. */
export const hostNamespaces: Rules = [
  when(is('hostPID', true), { shareProcessNamespace: notTrue }),
  when(is('hostNetwork', true), noSysctl('a network', NETWORK_SYSCTL)),
  when(is('hostIPC', true), noSysctl('an IPC', IPC_SYSCTL)),
  since(
    33,
    when(
      is('hostUsers', false),
      { hostNetwork: notTrue, hostPID: notTrue, hostIPC: notTrue },
      since(34, eachContainer({ volumeDevices: forbidden })),
    ),
    when(isNot('hostUsers', false), eachContainer({ securityContext: { procMount: masked } })),
  ),
];
