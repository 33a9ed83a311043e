import {
  atLeastOne,
  exactlyOne,
  forbidden,
  maxItems,
  must,
  notNegative,
  oneOf,
  refersTo,
  required,
  textMust,
  unique,
} from '../engine/checks';
import { has, is, lacks, when } from '../engine/conditions';
import { type Field, UNSET } from '../engine/field';
import { fieldAt } from '../engine/paths';
import { at, each, type Rules, since } from '../engine/rules';
import { qualifiedName } from '../fields/formats';

const ascending = must('be in ascending order', ({ items }) => {
  const codes = items.flatMap(({ value }) => (typeof value === 'number' ? value : []));
  return codes.some((code, index) => code < (codes[index - 1] ?? code));
});

const failureRule: Rules = [
  exactlyOne('onExitCodes', 'onPodConditions'),
  {
    action: [required, oneOf('FailJob', 'FailIndex', 'Ignore', 'Count')],
    onExitCodes: [
      { operator: [required, oneOf('In', 'NotIn')], values: [required, unique('[]'), ascending] },
      when(is('operator', 'In'), { values: each(must('not be 0', ({ number }) => number === 0)) }),
    ],
    onPodConditions: [
      maxItems(20),
      each({ type: [required, qualifiedName], status: oneOf('True', 'False', 'Unknown') }),
    ],
  },
];

/** On a Job's spec. */
export const podFailurePolicy: Rules = [
  { podFailurePolicy: { rules: [maxItems(20), each(failureRule)] } },
  refersTo(
    'a container of the template',
    ['podFailurePolicy.rules[].onExitCodes.containerName'],
    ['template.spec.containers[].name', 'template.spec.initContainers[].name'],
  ),
  when(
    has('podFailurePolicy'),
    at(
      'template.spec.restartPolicy',
      must('be Never', ({ value }) => value === 'OnFailure'),
    ),
  ),
  when(
    lacks('backoffLimitPerIndex'),
    at(
      'podFailurePolicy.rules[].action',
      since(
        29,
        must('not be FailIndex', ({ value }) => value === 'FailIndex'),
      ),
    ),
  ),
];

/** How many indexes a text such as `0,2-4` names, and the last of them. Undefined if it is no such text. */
function parseIndexes(text: string): { count: number; last: number } | undefined {
  let [count, last] = [0, -1];
  for (const interval of text.split(',')) {
    const [, from, to] = /^\+?(\d+)(?:-\+?(\d+))?$/.exec(interval) ?? [];
    if (!(Number(from) > last) || Number(to) <= Number(from)) return undefined;
    last = Number(to ?? from);
    count += last - Number(from) + 1;
  }
  return { count, last };
}

/** From a field of a success rule. Without a parallelism, it is 1 by default. */
function completionsOf(field: Field): number {
  const { value } = fieldAt(field, '^.^.^.^.completions');
  if (value === UNSET && fieldAt(field, '^.^.^.^.parallelism').isUnset) return 1;
  return typeof value === 'number' ? value : Infinity;
}

const successRule: Rules = [
  atLeastOne('succeededCount', 'succeededIndexes'),
  {
    succeededIndexes: [
      textMust('be indexes and ranges in ascending order, such as 0,2-4', (text) => parseIndexes(text) !== undefined),
      must(
        'stay below completions',
        (field) => (parseIndexes(field.text ?? '')?.last ?? -Infinity) >= completionsOf(field),
      ),
    ],
    succeededCount: [
      notNegative,
      must('not be more than completions', (field) => (field.number ?? -Infinity) > completionsOf(field)),
      must('not be more than the number of succeededIndexes', (field) => {
        const { value } = fieldAt(field, '^.succeededIndexes');
        return typeof value === 'string' && (field.number ?? 0) > (parseIndexes(value)?.count ?? Infinity);
      }),
    ],
  },
];

/** On a Job's spec. */
export const successPolicy: Rules = [
  when(is('completionMode', 'NonIndexed', UNSET), { successPolicy: forbidden }),
  { successPolicy: { rules: [required, maxItems(20), each(successRule)] } },
];
