import { isQualifiedName } from '../../formats/names';
import { forbidden, oneOf, required, textMust, unique } from '../engine/checks';
import { is, when, where } from '../engine/conditions';
import { each, eachKey, eachValue, type KindRules, type Rules, type Table } from '../engine/rules';
import { namedAsSubdomain } from '../fields/metadata';
import { notAbove, notNegativeQuantity } from '../fields/quantities';
import { containerResourceName } from '../fields/resources';
import { valuesFitOperator } from '../fields/selectors';

const COMPUTE = /^(?:(?:limits|requests)\.)?(?:cpu|memory|ephemeral-storage)$|^(?:requests\.)?(?:storage$|hugepages-)/;
const COUNTED = [
  ...['pods', 'replicationcontrollers', 'resourcequotas', 'secrets', 'configmaps', 'persistentvolumeclaims'],
  ...['services', 'services.nodeports', 'services.loadbalancers'],
];

const quotaName = textMust(
  'be a resource such as requests.cpu or pods, or have a prefix, as count/deployments.apps has',
  (name) => isQualifiedName(name) && (name.includes('/') || COMPUTE.test(name) || COUNTED.includes(name)),
);

const scope = oneOf(
  ...['Terminating', 'NotTerminating', 'BestEffort', 'NotBestEffort'],
  ...['PriorityClass', 'CrossNamespacePodAffinity', 'VolumeAttributesClass'],
);

const quotaSpec: Table = {
  hard: [eachKey(quotaName), eachValue(notNegativeQuantity)],
  scopes: each(scope),
  scopeSelector: {
    matchExpressions: each(valuesFitOperator, {
      scopeName: [required, scope],
      operator: [required, oneOf('In', 'NotIn', 'Exists', 'DoesNotExist')],
    }),
  },
};

const LIMIT_TYPES = ['Container', 'Pod', 'PersistentVolumeClaim'];
const resourceNames = eachKey(containerResourceName);
const noEntries = eachValue(forbidden);

const limit: Rules = [
  {
    type: [required, where(({ text }) => !text?.includes('/'), oneOf(...LIMIT_TYPES))],
  },
  where(is('type', 'Container', 'Pod').holds, { min: resourceNames, max: resourceNames }),
  where(is('type', 'Container').holds, { default: resourceNames, defaultRequest: resourceNames }),
  when(is('type', 'Pod'), { default: noEntries, defaultRequest: noEntries }),
  notAbove('min', 'max'),
  notAbove('min', 'defaultRequest'),
  notAbove('defaultRequest', 'default'),
  notAbove('default', 'max'),
];

export const QUOTA_KINDS: KindRules = {
  'v1 ResourceQuota': [namedAsSubdomain, { spec: quotaSpec }],
  'v1 LimitRange': [namedAsSubdomain, { spec: { limits: [each(limit), unique('[].type')] } }],
};
