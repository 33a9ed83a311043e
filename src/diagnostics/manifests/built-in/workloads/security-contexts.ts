import {
  between,
  forbidden,
  must,
  notTrue,
  oneOf,
  optionalOneOf,
  required,
  requiredEvenIfEmpty,
  textMust,
  unique,
} from '../engine/checks';
import { is, when } from '../engine/conditions';
import { each, type Rules, since, type Table } from '../engine/rules';
import { relativePath, subdomain } from '../fields/formats';

const id = between(0, 2 ** 31 - 1);

const profile: Rules = [
  { type: [required, oneOf('RuntimeDefault', 'Localhost', 'Unconfined')] },
  when(is('type', 'RuntimeDefault', 'Unconfined'), { localhostProfile: forbidden }),
  // Older servers take an empty path.
  when(is('type', 'Localhost'), { localhostProfile: requiredEvenIfEmpty }),
];

const shared: Table = {
  runAsUser: id,
  runAsGroup: id,
  seccompProfile: [profile, { localhostProfile: relativePath }],
  appArmorProfile: since(30, profile),
  windowsOptions: { gmsaCredentialSpecName: subdomain },
};

export const containerSecurityContext: Rules = [
  shared,
  { procMount: since(33, oneOf('Default', 'Unmasked')) },
  when(is('allowPrivilegeEscalation', false), {
    privileged: notTrue,
    capabilities: { add: each(must('not be CAP_SYS_ADMIN', ({ value }) => value === 'CAP_SYS_ADMIN')) },
  }),
];

const sysctlName = textMust(
  'be a kernel parameter such as net.core.somaxconn',
  (name) => name.length <= 253 && name.split(/[./]/).every((part) => /^[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?$/.test(part)),
);

export const podSecurityContext: Rules = [
  shared,
  {
    fsGroup: id,
    supplementalGroups: each(id),
    fsGroupChangePolicy: optionalOneOf('Always', 'OnRootMismatch'),
    supplementalGroupsPolicy: since(33, oneOf('Merge', 'Strict')),
    seLinuxChangePolicy: since(33, oneOf('Recursive', 'MountOption')),
    sysctls: [each({ name: [required, sysctlName] }), unique('[].name')],
  },
];
