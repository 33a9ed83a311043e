import { forbidden, must, oneOf, required } from '../engine/checks';
import { is, when } from '../engine/conditions';
import type { Field } from '../engine/field';
import { fieldAt, type FieldPath, textsAt } from '../engine/paths';
import { type Check, each, type Rules, since, type Table, type Violation } from '../engine/rules';
import { labelValue, qualifiedName } from './formats';
import { labels } from './metadata';

export const valuesFitOperator: Rules = [
  when(is('operator', 'In', 'NotIn'), { values: required }),
  when(is('operator', 'Exists', 'DoesNotExist'), { values: forbidden }),
];

export const labelSelector: Table = {
  matchLabels: labels,
  matchExpressions: each(valuesFitOperator, {
    key: [required, qualifiedName],
    operator: [required, oneOf('In', 'NotIn', 'Exists', 'DoesNotExist')],
    values: since(27, each(labelValue)),
  }),
};

export function isEmptyMap(map: Field): boolean {
  return map.isClosed && (map.node?.type === 'map' ? map.node.entries.length === 0 : map.isUnset);
}

export const selectsSomething = must(
  'have matchLabels or matchExpressions',
  (selector) => isEmptyMap(selector.get('matchLabels')) && selector.get('matchExpressions').isUnset && selector.isSet,
);

const TEMPLATE_LABELS = 'template.metadata.labels';

/** The pod template's label of a given key: its value, UNSET, or undefined where that is not sure. */
function templateLabels(spec: Field): (key: string) => Field['value'] {
  const map = fieldAt(spec, TEMPLATE_LABELS);
  const byKey = new Map(map.entries.map((label) => [label.key, label]));
  const isComplete = map.isClosed && (map.node?.type !== 'map' || map.node.entries.length === map.entries.length);
  return (key) => {
    const label = byKey.get(key);
    if (!label) return isComplete ? null : undefined;
    return label.isUnset ? '' : label.isSet ? label.text : undefined;
  };
}

/** On a workload's spec: the labels at `path` are on its pod template too. */
export function labelsMatchTemplate(path: FieldPath): Check {
  return (spec) => {
    if (!spec.get('template').isSet) return undefined;
    const labelOf = templateLabels(spec);
    return fieldAt(spec, path).entries.flatMap((field): Violation[] => {
      const label = labelOf(String(field.key));
      if (label === undefined || !field.isSet || field.text === undefined || field.text === label) return [];
      return [{ field, demand: `must be in ${TEMPLATE_LABELS} too, with the same value` }];
    });
  };
}

export const expressionsMatchTemplate: Check = (spec) => {
  const labelOf = templateLabels(spec);
  const excludesTemplate = (expression: Field): boolean => {
    const key = expression.get('key').value;
    const label = typeof key === 'string' ? labelOf(key) : undefined;
    const values = textsAt(expression, 'values[]');
    if (label === undefined || !values) return false;
    const isListed = typeof label === 'string' && values.has(label);
    const operator = expression.get('operator').value;
    if (operator === 'In') return !isListed && values.size > 0;
    if (operator === 'NotIn') return isListed;
    return operator === (label === null ? 'Exists' : 'DoesNotExist');
  };
  const expressions = fieldAt(spec, 'selector.matchExpressions').items;
  return expressions.filter(excludesTemplate).map((field) => ({ field, demand: `must match ${TEMPLATE_LABELS}` }));
};
