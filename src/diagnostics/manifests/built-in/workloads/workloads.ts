import { forbidden, must, notNegative, oneOf, required } from '../engine/checks';
import { is, lacks, warns, when, where } from '../engine/conditions';
import { type Field, UNSET } from '../engine/field';
import { fieldAt } from '../engine/paths';
import { at, each, type KindRules, type Rules, since, type Table } from '../engine/rules';
import { countOrPercentage, dnsLabel, upToAll } from '../fields/formats';
import { labels, labelsAndAnnotations, namedAsSubdomain, nameRules } from '../fields/metadata';
import {
  expressionsMatchTemplate,
  isEmptyMap,
  labelSelector,
  labelsMatchTemplate,
  selectsSomething,
} from '../fields/selectors';
import { podAnnotations } from './pod-annotations';
import { podSpecWith, podTemplate } from './pods';
import { claimSpec } from './storage';
import { CLAIM_TEMPLATES } from './volumes';

const runsForever: Table = {
  template: [required, { spec: { restartPolicy: oneOf('Always'), activeDeadlineSeconds: forbidden } }],
};

const selectsItsPods: Rules = [
  { selector: [required, labelSelector, selectsSomething] },
  labelsMatchTemplate('selector.matchLabels'),
  expressionsMatchTemplate,
];

const replicated: Table = { replicas: notNegative, minReadySeconds: notNegative, template: podTemplate };

/** The count or percentage, where the server surely gets one. */
function amountOf(field: Field, byDefault: number): number {
  return field.value === UNSET ? byDefault : parseInt(String(field.value));
}

const deployment: Table = {
  minReadySeconds: when(
    lacks('^.progressDeadlineSeconds'),
    must('be less than 600', ({ number = 0 }) => number >= 600),
  ),
  revisionHistoryLimit: notNegative,
  progressDeadlineSeconds: must(
    'be more than minReadySeconds',
    (field) => amountOf(field, NaN) <= amountOf(fieldAt(field, '^.minReadySeconds'), 0),
  ),
  strategy: [
    { type: oneOf('RollingUpdate', 'Recreate') },
    when(is('type', 'Recreate'), { rollingUpdate: forbidden }),
    {
      rollingUpdate: [
        { maxUnavailable: upToAll, maxSurge: countOrPercentage },
        must('not have both maxUnavailable and maxSurge at 0', (update) =>
          ['maxUnavailable', 'maxSurge'].every((key) => amountOf(update.get(key), 25) === 0),
        ),
      ],
    },
  ],
};

const daemonSet: Table = {
  template: podTemplate,
  minReadySeconds: notNegative,
  revisionHistoryLimit: notNegative,
  updateStrategy: [
    { type: oneOf('RollingUpdate', 'OnDelete') },
    where(is('type', 'RollingUpdate', UNSET).holds, {
      rollingUpdate: [
        { maxUnavailable: upToAll, maxSurge: since(22, upToAll) },
        since(
          22,
          must('have exactly one of maxUnavailable (1 by default) and maxSurge above 0', (update) => {
            const [unavailable, surge] = [
              amountOf(update.get('maxUnavailable'), 1),
              amountOf(update.get('maxSurge'), 0),
            ];
            return (unavailable === 0 && surge === 0) || (unavailable > 0 && surge > 0);
          }),
        ),
      ],
    }),
  ],
};

const retention = oneOf('Retain', 'Delete');

const statefulSet: Table = {
  replicas: notNegative,
  minReadySeconds: since(23, notNegative),
  revisionHistoryLimit: warns('Every old revision is kept.', notNegative),
  serviceName: since(33, dnsLabel),
  podManagementPolicy: oneOf('OrderedReady', 'Parallel'),
  ordinals: since(27, { start: notNegative }),
  persistentVolumeClaimRetentionPolicy: since(27, { whenDeleted: retention, whenScaled: retention }),
  updateStrategy: [
    { type: oneOf('RollingUpdate', 'OnDelete'), rollingUpdate: { partition: notNegative } },
    when(is('type', 'OnDelete'), { rollingUpdate: forbidden }),
  ],
  // Older servers take any pod spec and claims here, and the controller then fails to create them.
  template: {
    metadata: [labelsAndAnnotations, since(34, podAnnotations)],
    spec: since(34, required, podSpecWith(CLAIM_TEMPLATES)),
  },
  volumeClaimTemplates: since(34, each(at('metadata.name', required, dnsLabel), { spec: [required, claimSpec] })),
};

const replicationController: Rules = [
  { selector: labels },
  labelsMatchTemplate('selector'),
  // An empty selector is filled in from the template's labels.
  where(
    (spec) => isEmptyMap(spec.get('selector')) && spec.get('template').isSet,
    at('template.metadata.labels', required),
  ),
];

const workload = (...spec: Rules[]): Rules => [namedAsSubdomain, { spec: [required, runsForever, spec] }];

export const WORKLOAD_KINDS: KindRules = {
  'apps/v1 Deployment': workload(selectsItsPods, replicated, deployment),
  'apps/v1 ReplicaSet': workload(selectsItsPods, replicated),
  'apps/v1 DaemonSet': workload(selectsItsPods, daemonSet),
  'apps/v1 StatefulSet': [workload(selectsItsPods, statefulSet), since(27, nameRules(dnsLabel))],
  'v1 ReplicationController': workload(replicationController, replicated),
};
