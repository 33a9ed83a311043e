import { forbidden, oneOf, required } from '../engine/checks';
import { has, is, lacks, when, where } from '../engine/conditions';
import { each, type KindRules, type Rules, type Table } from '../engine/rules';
import { pathSegment, subdomain } from '../fields/formats';
import { anyName } from '../fields/metadata';
import { labelSelector } from '../fields/selectors';

const rbacGroup = oneOf('rbac.authorization.k8s.io');

const policyRule: Rules = [
  { verbs: required },
  where(lacks('nonResourceURLs').holds, { apiGroups: required, resources: required }),
  when(has('nonResourceURLs'), { apiGroups: forbidden, resources: forbidden, resourceNames: forbidden }),
];

const binding: Table = {
  roleRef: [required, { apiGroup: rbacGroup, kind: required, name: [required, pathSegment] }],
  subjects: each(
    { kind: [required, oneOf('ServiceAccount', 'User', 'Group')], name: required },
    when(is('kind', 'ServiceAccount'), { name: subdomain, apiGroup: forbidden }),
    when(is('kind', 'User', 'Group'), { apiGroup: rbacGroup }),
  ),
};

export const RBAC_KINDS: KindRules = {
  'rbac.authorization.k8s.io/v1 Role': [anyName, { rules: each(policyRule, { nonResourceURLs: forbidden }) }],
  'rbac.authorization.k8s.io/v1 ClusterRole': [
    anyName,
    { rules: each(policyRule), aggregationRule: { clusterRoleSelectors: [required, each(labelSelector)] } },
  ],
  'rbac.authorization.k8s.io/v1 RoleBinding': [anyName, binding, { roleRef: { kind: oneOf('Role', 'ClusterRole') } }],
  'rbac.authorization.k8s.io/v1 ClusterRoleBinding': [
    anyName,
    binding,
    {
      roleRef: { kind: oneOf('ClusterRole') },
      subjects: each(when(is('kind', 'ServiceAccount'), { namespace: required })),
    },
  ],
};
