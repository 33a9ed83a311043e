import {
  between,
  forbidden,
  must,
  notEmpty,
  notTrue,
  oneOf,
  optionalOneOf,
  required,
  requiredEvenIfEmpty,
  textMust,
  unique,
} from '../../engine/checks';
import { is, unlessGate, when } from '../../engine/conditions';
import { each, type Rules, since, type Table } from '../../engine/rules';
import { relativePath, subdomain } from '../../fields/formats';

const id = between(0, 2 ** 31 - 1);

const profile: Rules = [
  { type: [required, oneOf('RuntimeDefault', 'Localhost', 'Unconfined')] },
  when(is('type', 'RuntimeDefault', 'Unconfined'), { localhostProfile: forbidden }),
  // Older servers take an empty path.
  when(is('type', 'Localhost'), { localhostProfile: requiredEvenIfEmpty }),
];

const appArmorName: Rules = [notEmpty, textMust('not start or end with a space', (name) => name === name.trim())];

const windowsUser = textMust('be USER or DOMAIN\\USER, where USER has none of "/:;|=,+*?<>@[]', (name) => {
  const [user = '', ...domains] = name.split('\\').reverse();
  return domains.length <= 1 && user.length <= 104 && /[^. ]/.test(user) && !/["/:;|=,+*?<>@[\]]/.test(user);
});

const shared: Table = {
  runAsUser: id,
  runAsGroup: id,
  seccompProfile: [profile, { localhostProfile: relativePath }],
  appArmorProfile: since(30, profile, { localhostProfile: appArmorName }),
  windowsOptions: {
    gmsaCredentialSpecName: [notEmpty, subdomain],
    gmsaCredentialSpec: notEmpty,
    runAsUserName: [notEmpty, windowsUser],
  },
};

export const containerSecurityContext: Rules = [
  shared,
  { procMount: since(33, optionalOneOf('Default', 'Unmasked')) },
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
    supplementalGroupsPolicy: since(33, optionalOneOf('Merge', 'Strict')),
    seLinuxChangePolicy: since(
      33,
      optionalOneOf('Recursive', 'MountOption'),
      unlessGate(
        'SELinuxMount',
        must('be Recursive', ({ text }) => text === 'MountOption'),
      ),
    ),
    sysctls: [each({ name: [required, sysctlName] }), unique('[].name')],
  },
];
