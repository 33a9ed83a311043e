import {
  atLeast,
  between,
  forbidden,
  must,
  oneOf,
  optionalOneOf,
  required,
  requiredEvenIfEmpty,
  uniqueBy,
} from '../engine/checks';
import { is, lacks, warns, when } from '../engine/conditions';
import { type Field, UNSET } from '../engine/field';
import { fieldAt, fieldsAt } from '../engine/paths';
import { each, type Rules, since, type Table } from '../engine/rules';
import { currentNodeLabel } from './deprecations';
import { dnsLabel, labelValue, qualifiedName, subdomain } from './formats';
import { labelSelector, valuesFitOperator } from './selectors';

const singleValue: Rules = [
  required,
  must('have exactly one item', ({ items }) => items.filter((item) => item.isSet).length > 1),
];

const nodeSelectorTerm: Table = {
  matchExpressions: each(
    {
      key: [required, qualifiedName, currentNodeLabel],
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

const labelValues: Table = { matchExpressions: each({ values: each(labelValue) }) };

export const nodeSelector: Table = {
  nodeSelectorTerms: [required, each(nodeSelectorTerm, since(33, labelValues))],
};

const weight: Rules = [required, between(1, 100)];

const selectsPods = warns('Without one, no pod matches.', { labelSelector: requiredEvenIfEmpty });

function rootOf(field: Field): Field {
  return field.parent ? rootOf(field.parent) : field;
}

/** The server adds a Pod's own value of each such label to the selector, and then refuses a key that is there twice. */
const notInSelector = must('not be in labelSelector too', (field) => {
  const [object, selector, key] = [rootOf(field), fieldAt(field, '^.^.labelSelector'), field.value];
  if (typeof key !== 'string' || object.get('kind').value !== 'Pod') return false;
  const isSelected =
    selector.get('matchLabels').get(key).isSet ||
    fieldsAt(selector, 'matchExpressions[].key').some(({ value }) => value === key);
  return isSelected && fieldAt(object, 'metadata.labels').get(key).isSet;
});

const notMismatched = must('not be in mismatchLabelKeys too', (key) => {
  return key.isSet && fieldsAt(key, '^.^.mismatchLabelKeys[]').some(({ value }) => value === key.text);
});

const labelKeys: Rules = since(
  31,
  { matchLabelKeys: each(qualifiedName, notInSelector, notMismatched), mismatchLabelKeys: each(qualifiedName) },
  when(lacks('labelSelector'), { matchLabelKeys: forbidden, mismatchLabelKeys: forbidden }),
);

const podAffinityTerm: Rules = [
  labelKeys,
  selectsPods,
  {
    topologyKey: [required, qualifiedName],
    labelSelector,
    namespaceSelector: since(22, labelSelector),
    namespaces: each(dnsLabel),
  },
];

const podAffinity: Table = {
  requiredDuringSchedulingIgnoredDuringExecution: each(podAffinityTerm),
  preferredDuringSchedulingIgnoredDuringExecution: each({ weight, podAffinityTerm: [required, podAffinityTerm] }),
};

export const affinity: Table = {
  nodeAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: nodeSelector,
    preferredDuringSchedulingIgnoredDuringExecution: each({
      weight,
      preference: [nodeSelectorTerm, warns('No node can have such a label.', labelValues)],
    }),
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

const inclusionPolicy = since(26, optionalOneOf('Honor', 'Ignore'));

export const topologySpreadConstraints: Rules = [
  each(
    {
      maxSkew: [required, atLeast(1)],
      topologyKey: [required, currentNodeLabel],
      whenUnsatisfiable: [required, oneOf('DoNotSchedule', 'ScheduleAnyway')],
      labelSelector: since(27, labelSelector),
      minDomains: since(27, atLeast(1)),
      nodeAffinityPolicy: inclusionPolicy,
      nodeTaintsPolicy: inclusionPolicy,
      matchLabelKeys: since(27, each(qualifiedName, notInSelector)),
    },
    selectsPods,
    when(lacks('labelSelector'), { matchLabelKeys: since(27, forbidden) }),
    when(is('whenUnsatisfiable', 'ScheduleAnyway'), { minDomains: since(27, forbidden) }),
  ),
  uniqueBy(['[]'], 'topologyKey and whenUnsatisfiable', (constraint) => [
    constraint.get('topologyKey').value,
    constraint.get('whenUnsatisfiable').value,
  ]),
];
