import { atLeastOne, between, forbidden, notNegative, oneOf, required } from '../engine/checks';
import { is, when } from '../engine/conditions';
import { each, type KindRules, type Rules, type Table } from '../engine/rules';
import { dnsLabel, subdomain } from '../fields/formats';
import { namedAsSubdomain } from '../fields/metadata';
import { wildcardAlone } from './admission';

const subject: Rules = [
  { kind: [required, oneOf('ServiceAccount', 'User', 'Group')], serviceAccount: { namespace: dnsLabel } },
  when(is('kind', 'ServiceAccount'), { serviceAccount: required }),
  when(is('kind', 'User'), { user: required }),
  when(is('kind', 'Group'), { group: required }),
];

const flowSchemaSpec: Table = {
  matchingPrecedence: between(0, 10_000),
  priorityLevelConfiguration: [required, { name: subdomain }],
  distinguisherMethod: { type: oneOf('ByUser', 'ByNamespace') },
  rules: each(atLeastOne('resourceRules', 'nonResourceRules'), {
    subjects: each(subject),
    resourceRules: each({ verbs: wildcardAlone, apiGroups: wildcardAlone, resources: wildcardAlone }),
    nonResourceRules: each({ verbs: wildcardAlone, nonResourceURLs: wildcardAlone }),
  }),
};

const limitResponse: Rules = [
  {
    type: oneOf('Queue', 'Reject'),
    queuing: { queues: notNegative, handSize: notNegative, queueLengthLimit: notNegative },
  },
  when(is('type', 'Queue'), { queuing: required }),
  when(is('type', 'Reject'), { queuing: forbidden }),
];

const priorityLevelSpec: Rules = [
  {
    type: oneOf('Limited', 'Exempt'),
    limited: {
      nominalConcurrencyShares: notNegative,
      lendablePercent: between(0, 100),
      borrowingLimitPercent: notNegative,
      limitResponse: [required, limitResponse],
    },
  },
  when(is('type', 'Limited'), { limited: required }),
];

export const FLOW_CONTROL_KINDS: KindRules = {
  'flowcontrol.apiserver.k8s.io/v1 FlowSchema': [namedAsSubdomain, { spec: [required, flowSchemaSpec] }],
  'flowcontrol.apiserver.k8s.io/v1 PriorityLevelConfiguration': [
    namedAsSubdomain,
    { spec: [required, priorityLevelSpec] },
  ],
};
