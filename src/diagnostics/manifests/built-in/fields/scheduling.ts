import { atLeast, between, forbidden, must, oneOf, required, uniqueBy } from '../engine/checks';
import { is, lacks, when } from '../engine/conditions';
import { UNSET } from '../engine/field';
import { each, type Rules, since, type Table } from '../engine/rules';
import { dnsLabel, labelValue, qualifiedName, subdomain } from './formats';
import { labelSelector, valuesFitOperator } from './selectors';

const singleValue: Rules = [
  required,
  must('have exactly one item', ({ items }) => items.filter((item) => item.isSet).length > 1),
];

const nodeSelectorTerm: Table = {
  matchExpressions: each(
    {
      key: [required, qualifiedName],
      operator: [required, oneOf('In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt')],
    },
    valuesFitOperator,
    when(is('operator', 'Gt', 'Lt'), { values: singleValue }),
  ),
  matchFields: each({
    key: [required, oneOf('metadata.name')],
    operator: [required, oneOf('In', 'NotIn')],
    values: [singleValue, each(subdomain)],
  }),
};

export const nodeSelector: Table = {
  nodeSelectorTerms: [
    required,
    each(nodeSelectorTerm, since(33, { matchExpressions: each({ values: each(labelValue) }) })),
  ],
};

const weight: Rules = [required, between(1, 100)];

const podAffinityTerm: Table = {
  topologyKey: [required, qualifiedName],
  labelSelector,
  namespaceSelector: since(22, labelSelector),
  namespaces: each(dnsLabel),
};

const podAffinity: Table = {
  requiredDuringSchedulingIgnoredDuringExecution: each(podAffinityTerm),
  preferredDuringSchedulingIgnoredDuringExecution: each({ weight, podAffinityTerm: [required, podAffinityTerm] }),
};

export const affinity: Table = {
  nodeAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: nodeSelector,
    preferredDuringSchedulingIgnoredDuringExecution: each({ weight, preference: nodeSelectorTerm }),
  },
  podAffinity,
  podAntiAffinity: podAffinity,
};

export const taintEffect = oneOf('NoSchedule', 'PreferNoSchedule', 'NoExecute');

export const tolerations: Rules = each(
  { key: qualifiedName, operator: oneOf('Equal', 'Exists'), effect: taintEffect },
  when(lacks('key'), { operator: [required, must('be Exists', ({ value }) => value === 'Equal')] }),
  when(is('operator', 'Exists'), { value: forbidden }),
  when(is('operator', 'Equal', UNSET), { value: labelValue }),
  when(is('effect', 'NoSchedule', 'PreferNoSchedule', UNSET), { tolerationSeconds: forbidden }),
);

const inclusionPolicy = since(26, oneOf('Honor', 'Ignore'));

export const topologySpreadConstraints: Rules = [
  each(
    {
      maxSkew: [required, atLeast(1)],
      topologyKey: required,
      whenUnsatisfiable: [required, oneOf('DoNotSchedule', 'ScheduleAnyway')],
      labelSelector: since(27, labelSelector),
      minDomains: since(27, atLeast(1)),
      nodeAffinityPolicy: inclusionPolicy,
      nodeTaintsPolicy: inclusionPolicy,
      matchLabelKeys: since(27, each(qualifiedName)),
    },
    when(lacks('labelSelector'), { matchLabelKeys: since(27, forbidden) }),
    when(is('whenUnsatisfiable', 'ScheduleAnyway'), { minDomains: since(27, forbidden) }),
  ),
  uniqueBy(['[]'], 'topologyKey and whenUnsatisfiable', (constraint) => [
    constraint.get('topologyKey').value,
    constraint.get('whenUnsatisfiable').value,
  ]),
];
