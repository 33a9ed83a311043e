import {
  atLeast,
  atMostOne,
  between,
  dictatedBy,
  forbidden,
  must,
  notTrue,
  oneOf,
  required,
  textMust,
  uniqueBy,
} from '../engine/checks';
import { has, isNot, lacks, when, where } from '../engine/conditions';
import { UNSET } from '../engine/field';
import { fieldAt } from '../engine/paths';
import { at, each, eachKey, type KindRules, type Rules, since } from '../engine/rules';
import { currentNodeLabel } from '../fields/deprecations';
import * as format from '../fields/formats';
import { finalizerName, labels, namedAsLabel, namedAsSubdomain, nameRules, subdomainName } from '../fields/metadata';
import { resourceList } from '../fields/resources';
import { taintEffect, tolerations } from '../fields/scheduling';
import { labelSelector } from '../fields/selectors';
import { serviceReference } from '../fields/webhook-clients';

const disruptionBudgetSpec: Rules = [
  atMostOne('minAvailable', 'maxUnavailable'),
  {
    minAvailable: format.upToAll,
    maxUnavailable: format.upToAll,
    selector: labelSelector,
    unhealthyPodEvictionPolicy: since(27, oneOf('IfHealthyBudget', 'AlwaysAllow')),
  },
];

const priorityClass: Rules = [
  { preemptionPolicy: oneOf('PreemptLowerPriority', 'Never') },
  where(
    isNot('metadata.name', 'system-node-critical', 'system-cluster-critical').holds,
    nameRules(textMust("not start with 'system-', which is reserved", (name) => !name.startsWith('system-'))),
    { value: must('be at most 1000000000', ({ number = 0 }) => number > 1e9) },
  ),
];

const taints: Rules = [
  each({ key: [required, format.qualifiedName], value: format.labelValue, effect: [required, taintEffect] }),
  uniqueBy(['[]'], 'key and effect', (taint) => [taint.get('key').value, taint.get('effect').value]),
];

const apiServiceName = dictatedBy('spec.version and spec.group', (name) => {
  const [version, group] = ['version', 'group'].map((key) => fieldAt(name, `^.^.spec.${key}`).value);
  return typeof version === 'string' && typeof group === 'string' ? `${version}.${group}` : undefined;
});

const apiServiceSpec: Rules = [
  {
    group: format.subdomain,
    version: [required, format.letterLabel],
    groupPriorityMinimum: [required, between(1, 20_000)],
    versionPriority: [required, between(1, 1000)],
    service: serviceReference,
  },
  where(isNot('version', 'v1', UNSET).holds, { group: required }),
  when(lacks('service'), { caBundle: forbidden, insecureSkipTLSVerify: notTrue }),
  when(has('caBundle'), { insecureSkipTLSVerify: notTrue }),
];

export const SMALL_KINDS: KindRules = {
  'v1 Namespace': [namedAsLabel, at('spec.finalizers[]', format.qualifiedName, finalizerName)],
  'v1 ServiceAccount': namedAsSubdomain,
  'v1 Node': [namedAsSubdomain, { spec: { taints } }],
  'coordination.k8s.io/v1 Lease': [subdomainName, at('spec.leaseDurationSeconds', atLeast(1))],
  'policy/v1 PodDisruptionBudget': { spec: disruptionBudgetSpec },
  'scheduling.k8s.io/v1 PriorityClass': [namedAsSubdomain, priorityClass],
  'node.k8s.io/v1 RuntimeClass': [
    subdomainName,
    {
      handler: [required, format.dnsLabel],
      overhead: { podFixed: resourceList },
      scheduling: { nodeSelector: [labels, eachKey(currentNodeLabel)], tolerations },
    },
  ],
  'apiregistration.k8s.io/v1 APIService': [nameRules(apiServiceName), { spec: [required, apiServiceSpec] }],
};
