import { isDnsLabel, isSubdomain } from '../../formats/names';
import {
  atMost,
  between,
  dictatedBy,
  forbidden,
  maxLength,
  must,
  notEmpty,
  notNegative,
  notOver,
  notTrue,
  oneOf,
  optionalOneOf,
  required,
  textMust,
} from '../engine/checks';
import { type Condition, has, is, isNot, warns, when, where } from '../engine/conditions';
import { UNSET } from '../engine/field';
import { fieldAt } from '../engine/paths';
import { at, type Check, eachKey, type KindRules, type Rules, since, type Table } from '../engine/rules';
import { describeCronFault } from '../fields/cron-schedule';
import { namedAsSubdomain, nameRules } from '../fields/metadata';
import { expressionsMatchTemplate, labelSelector, labelsMatchTemplate } from '../fields/selectors';
import { knownZone } from '../fields/time-zones';
import { podFailurePolicy, successPolicy } from './job-policies';
import { activeDeadline, podTemplate } from './pods';

const managedBy = textMust('be a domain and a path, such as example.com/controller', (text) => {
  const [, domain = ''] = /^([^/]*)\/[-\w/.~%!$&'()*+,;=:]+$/.exec(text) ?? [];
  return isSubdomain(domain);
});

/** A Job's status lists its failed indexes, and must stay small. */
const manyIndexes: Condition = {
  holds: (spec) => spec.get('backoffLimitPerIndex').isSet && Number(spec.get('completions').value) > 100_000,
  clause: 'backoffLimitPerIndex is set and completions is above 100000',
};

const manyCompletions: Condition = {
  holds: (spec) => spec.get('completionMode').value === 'Indexed' && Number(spec.get('completions').value) > 100_000,
  clause: 'an Indexed Job has more than 100000 completions',
};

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
    podReplacementPolicy: since(29, optionalOneOf('TerminatingOrFailed', 'Failed')),
    managedBy: since(32, notEmpty, managedBy, maxLength(63)),
    // The default, Always, is not one that a Job takes.
    template: [
      required,
      podTemplate,
      { spec: [{ restartPolicy: [required, oneOf('OnFailure', 'Never')] }, activeDeadline] },
    ],
  },
  warns('Its status may grow too large if many indexes fail.', when(manyCompletions, { parallelism: atMost(10_000) })),
  since(26, podFailurePolicy),
  since(31, successPolicy),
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
    when(manyIndexes, { maxFailedIndexes: [required, atMost(10_000)], parallelism: atMost(10_000) }),
    when(has('podFailurePolicy'), { podReplacementPolicy: oneOf('Failed') }),
  ),
];

/** An exported Job has these in its selector. */
const generatedLabel = textMust('be left out', (key) =>
  /^(?:batch\.kubernetes\.io\/)?(?:controller-uid|job-name)$/.test(key),
);

const ownName = dictatedBy("the Job's name", (label) => {
  const { value } = fieldAt(label, '^.^.^.^.^.metadata.name');
  return label.isSet && typeof value === 'string' ? value : undefined;
});

/** The server writes these labels of a Job's pods, and refuses other values. */
const generatedLabels: Table = {
  'controller-uid': forbidden,
  'job-name': ownName,
  'batch.kubernetes.io/controller-uid': since(27, forbidden),
  'batch.kubernetes.io/job-name': since(27, ownName),
};

const indexedHostname = must("make a DNS label with '-' and the last index, since that is a pod's hostname", (name) => {
  const { value } = fieldAt(name, '^.^.spec.completions');
  return typeof value === 'number' && value > 0 && name.text !== undefined && !isDnsLabel(`${name.text}-${value - 1}`);
});

const hasZoneForm = (zone: string): boolean => /^[a-z][-\w+/]*$/i.test(zone) && !/^local$/i.test(zone);

/** A Job's defaults are not applied to its template. */
const jobTemplateSpec: Rules = [
  jobSpec,
  { selector: forbidden, manualSelector: notTrue },
  since(22, when(is('completionMode', 'Indexed'), { completions: required })),
];

const cronSchedule: Check = (field) => {
  const demand = field.text && describeCronFault(field.text);
  return demand ? { field, demand: `must ${demand}` } : undefined;
};

const cronJobSpec: Table = {
  schedule: [
    required,
    cronSchedule,
    since(
      29,
      textMust('leave the time zone to timeZone', (schedule) => !schedule.includes('TZ')),
    ),
  ],
  timeZone: since(
    25,
    notEmpty,
    textMust('be a zone such as Europe/Paris', hasZoneForm),
    where(({ text = '' }) => hasZoneForm(text), knownZone),
  ),
  concurrencyPolicy: oneOf('Allow', 'Forbid', 'Replace'),
  startingDeadlineSeconds: notNegative,
  successfulJobsHistoryLimit: notNegative,
  failedJobsHistoryLimit: notNegative,
  jobTemplate: [required, { spec: [required, jobTemplateSpec] }],
};

export const JOB_KINDS: KindRules = {
  'batch/v1 Job': [
    namedAsSubdomain,
    // The name becomes a label of the pods.
    where(is('spec.manualSelector', false, UNSET).holds, nameRules(maxLength(63))),
    since(22, when(is('spec.completionMode', 'Indexed'), nameRules(indexedHostname))),
    {
      spec: [
        required,
        jobSpec,
        when(is('manualSelector', true), { selector: required }),
        when(
          isNot('manualSelector', true),
          at('selector.matchLabels', eachKey(generatedLabel)),
          at('template.metadata.labels', generatedLabels),
        ),
        where(
          is('manualSelector', true).holds,
          { selector: labelSelector },
          labelsMatchTemplate('selector.matchLabels'),
          expressionsMatchTemplate,
        ),
      ],
    },
  ],
  // A CronJob adds 11 characters to name each Job.
  'batch/v1 CronJob': [namedAsSubdomain, nameRules(maxLength(52)), { spec: [required, cronJobSpec] }],
};
