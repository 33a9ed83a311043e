import { allOf } from '../text/lists';
import type { Permission } from './policy';

const WRITES = ['create', 'update', 'patch'];
const WORKLOADS = [
  'pods',
  'deployments',
  'daemonsets',
  'statefulsets',
  'replicasets',
  'replicationcontrollers',
  'jobs',
  'cronjobs',
  'deploymentconfigs',
];
const REMOVALS = ['delete', 'deletecollection'];

/** Permissions that are a way to further ones. Without `verbs` or `resources`, any counts. */
const POWERS: readonly { readonly over: string; readonly verbs?: string[]; readonly resources?: string[] }[] = [
  { over: 'secrets', resources: ['secrets'] },
  { over: 'workloads and the accounts that they run as', verbs: WRITES, resources: WORKLOADS },
  {
    over: 'running containers',
    resources: ['exec', 'attach', 'portforward', 'proxy', 'ephemeralcontainers'].map((part) => `pods/${part}`),
  },
  { over: 'tokens', verbs: WRITES, resources: ['serviceaccounts', 'serviceaccounts/token'] },
  {
    over: 'client certificates',
    verbs: [...WRITES, 'approve', 'sign'],
    resources: ['certificatesigningrequests', 'certificatesigningrequests/approval', 'signers'],
  },
  {
    over: 'webhooks and admission',
    verbs: [...WRITES, ...REMOVALS],
    resources: ['mutating', 'validating'].flatMap((type) =>
      ['webhookconfigurations', 'admissionpolicies', 'admissionpolicybindings'].map((kind) => type + kind),
    ),
  },
  { over: 'the API itself', verbs: WRITES, resources: ['apiservices', 'customresourcedefinitions'] },
  { over: 'nodes', resources: ['nodes', 'nodes/status', 'nodes/proxy', 'nodes/log'] },
  { over: 'nodes', verbs: WRITES, resources: ['persistentvolumes'] },
  {
    over: 'pod security',
    verbs: ['use', ...WRITES],
    resources: ['securitycontextconstraints', 'podsecuritypolicies', 'namespaces'],
  },
  { over: 'RBAC', resources: ['roles', 'clusterroles', 'rolebindings', 'clusterrolebindings'] },
  { over: 'RBAC', verbs: ['escalate', 'bind'] },
  { over: 'other identities', verbs: ['impersonate'] },
];

/** The sentence that ends the title of a fix that leads to more power, or nothing. */
export function powerWarning(permissions: readonly Permission[]): string {
  const powers = POWERS.filter(({ verbs, resources }) =>
    permissions.some(
      ({ verb, resource }) => (!verbs || verbs.includes(verb)) && (!resources || resources.includes(resource)),
    ),
  ).map(({ over }) => over);
  if (permissions.some(({ verb, group, resource }) => `${verb}${group}${resource}`.includes('*'))) {
    powers.push('all that a wildcard matches');
  }
  return powers.length > 0 ? `. Caution: this leads to more power, over ${allOf(powers)}` : '';
}
