import {
  atLeast,
  atLeastOne,
  atMostOne,
  between,
  exactlyOne,
  must,
  notBelow,
  notNegative,
  oneOf,
  required,
  textMust,
} from '../engine/checks';
import { is, isNot, when } from '../engine/conditions';
import { type Field, UNSET } from '../engine/field';
import { textsAt } from '../engine/paths';
import { at, each, type KindRules, type Rules, since, type Table } from '../engine/rules';
import { dnsLabel, pathSegment } from '../fields/formats';
import { namedAsSubdomain } from '../fields/metadata';
import { positiveQuantity } from '../fields/quantities';
import { containerResourceName } from '../fields/resources';

const objectReference: Rules = [required, { kind: [required, pathSegment], name: [required, pathSegment] }];

const groupAndVersion = textMust('name a group and a version, such as apps/v1', (text) => /^[^/]+\/[^/]*$/.test(text));

/** With an Object or External metric, a feature gate decides whether minReplicas may be 0. */
function cannotScaleToZero(minReplicas: Field): boolean {
  const types = minReplicas.number === 0 && textsAt(minReplicas, '^.metrics[].type');
  return types ? !types.has('Object') && !types.has('External') : false;
}

const scaling: Table = {
  scaleTargetRef: [
    objectReference,
    since(34, when(isNot('kind', 'ReplicationController', UNSET), { apiVersion: [required, groupAndVersion] })),
  ],
  minReplicas: [notNegative, must('be at least 1 without an Object or External metric', cannotScaleToZero)],
  maxReplicas: [required, atLeast(1), notBelow('minReplicas')],
};

const target: Rules = [
  required,
  {
    type: [required, oneOf('Utilization', 'Value', 'AverageValue')],
    value: positiveQuantity,
    averageValue: positiveQuantity,
    averageUtilization: atLeast(1),
  },
];

const metric: Rules = [required, { name: [required, pathSegment] }];
const resourceSource: Table = { name: required, target: [target, exactlyOne('averageUtilization', 'averageValue')] };

const sources: Table = {
  resource: resourceSource,
  containerResource: since(27, resourceSource, { name: containerResourceName, container: [required, dnsLabel] }),
  pods: { metric, target: [target, { averageValue: required }] },
  object: { metric, describedObject: objectReference, target: [target, atLeastOne('value', 'averageValue')] },
  external: { metric, target: [target, exactlyOne('value', 'averageValue')] },
};

const metrics = each(
  { type: [required, oneOf('Resource', 'ContainerResource', 'Pods', 'Object', 'External')] },
  sources,
  atMostOne(...Object.keys(sources)),
  when(is('type', 'Resource'), { resource: required }),
  when(is('type', 'ContainerResource'), { containerResource: required }),
  when(is('type', 'Pods'), { pods: required }),
  when(is('type', 'Object'), { object: required }),
  when(is('type', 'External'), { external: required }),
);

const scalingRules: Table = {
  stabilizationWindowSeconds: between(0, 3600),
  selectPolicy: oneOf('Max', 'Min', 'Disabled'),
  policies: each({
    type: [required, oneOf('Pods', 'Percent')],
    value: [required, atLeast(1)],
    periodSeconds: [required, between(1, 1800)],
  }),
};

const autoscaler: Rules = [namedAsSubdomain, { spec: [required, scaling] }];

export const AUTOSCALING_KINDS: KindRules = {
  'autoscaling/v1 HorizontalPodAutoscaler': [autoscaler, at('spec.targetCPUUtilizationPercentage', atLeast(1))],
  'autoscaling/v2 HorizontalPodAutoscaler': [
    autoscaler,
    { spec: { metrics, behavior: { scaleUp: scalingRules, scaleDown: scalingRules } } },
  ],
};
