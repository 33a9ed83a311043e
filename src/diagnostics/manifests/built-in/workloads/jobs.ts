import {
  between,
  exactlyOne,
  forbidden,
  maxLength,
  must,
  notNegative,
  notOver,
  oneOf,
  refersTo,
  required,
  textMust,
  unique,
} from '../engine/checks';
import { has, is, isNot, when, where } from '../engine/conditions';
import { UNSET } from '../engine/field';
import { at, each, eachKey, type KindRules, type Rules, since, type Table } from '../engine/rules';
import { isCronSchedule } from '../fields/cron-schedule';
import { qualifiedName } from '../fields/formats';
import { namedAsSubdomain, nameRules } from '../fields/metadata';
import { labelSelector, labelsMatchTemplate } from '../fields/selectors';
import { activeDeadline, podTemplate } from './pods';

const failureRule: Rules = [
  exactlyOne('onExitCodes', 'onPodConditions'),
  {
    action: [required, oneOf('FailJob', 'FailIndex', 'Ignore', 'Count')],
    onExitCodes: [
      { operator: [required, oneOf('In', 'NotIn')], values: [required, unique('[]')] },
      when(is('operator', 'In'), { values: each(must('not be 0', ({ number }) => number === 0)) }),
    ],
    onPodConditions: each({ type: [required, qualifiedName], status: oneOf('True', 'False', 'Unknown') }),
  },
];

const podFailurePolicy: Rules = [
  { podFailurePolicy: { rules: each(failureRule) } },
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
];

const jobSpec: Rules = [
  {
    parallelism: notNegative,
    completions: notNegative,
    activeDeadlineSeconds: notNegative,
    backoffLimit: notNegative,
    ttlSecondsAfterFinished: notNegative,
    completionMode: since(22, oneOf('NonIndexed', 'Indexed')),
    backoffLimitPerIndex: since(29, notNegative),
    maxFailedIndexes: since(29, notNegative, notOver('completions')),
    podReplacementPolicy: since(29, oneOf('TerminatingOrFailed', 'Failed')),
    // The default, Always, is not one that a Job takes.
    template: [
      required,
      podTemplate,
      { spec: [{ restartPolicy: [required, oneOf('OnFailure', 'Never')] }, activeDeadline] },
    ],
  },
  since(26, podFailurePolicy),
  since(
    22,
    when(is('completionMode', 'Indexed'), { parallelism: where(({ number = 0 }) => number > 0, between(0, 100_000)) }),
    // If completions and parallelism are both left out, both default to 1.
    when(is('completionMode', 'Indexed'), where(has('parallelism').holds, { completions: required })),
  ),
  since(
    29,
    when(is('completionMode', 'NonIndexed', UNSET), { backoffLimitPerIndex: forbidden }),
    when(has('maxFailedIndexes'), { backoffLimitPerIndex: required }),
    when(has('podFailurePolicy'), { podReplacementPolicy: oneOf('Failed') }),
  ),
];

/** An exported Job has these in its selector. */
const generatedLabel = textMust('be left out', (key) =>
  /^(?:batch\.kubernetes\.io\/)?(?:controller-uid|job-name)$/.test(key),
);

const cronJobSpec: Table = {
  schedule: [
    required,
    textMust('be five cron fields such as "0 3 * * *", or a name such as @daily', isCronSchedule),
    since(
      29,
      textMust('leave the time zone to timeZone', (schedule) => !schedule.includes('TZ')),
    ),
  ],
  // Each server has its own time zone database, so only the form of the name is checked.
  timeZone: since(
    25,
    textMust('be a zone such as Europe/Paris', (zone) => /^[a-z][-\w+/]*$/i.test(zone) && !/^local$/i.test(zone)),
  ),
  concurrencyPolicy: oneOf('Allow', 'Forbid', 'Replace'),
  startingDeadlineSeconds: notNegative,
  successfulJobsHistoryLimit: notNegative,
  failedJobsHistoryLimit: notNegative,
  jobTemplate: [required, { spec: [required, jobSpec, { selector: forbidden }] }],
};

export const JOB_KINDS: KindRules = {
  'batch/v1 Job': [
    namedAsSubdomain,
    // The name becomes a label of the pods.
    where(is('spec.manualSelector', false, UNSET).holds, nameRules(maxLength(63))),
    {
      spec: [
        required,
        jobSpec,
        when(is('manualSelector', true), { selector: required }),
        when(isNot('manualSelector', true), at('selector.matchLabels', eachKey(generatedLabel))),
        where(
          is('manualSelector', true).holds,
          { selector: labelSelector },
          labelsMatchTemplate('selector.matchLabels'),
        ),
      ],
    },
  ],
  // A CronJob adds 11 characters to name each Job.
  'batch/v1 CronJob': [namedAsSubdomain, nameRules(maxLength(52)), { spec: [required, cronJobSpec] }],
};
