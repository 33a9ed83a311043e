import { isSubdomain } from '../../formats/names';
import {
  atLeastOne,
  between,
  exactlyOne,
  must,
  oneOf,
  optionalOneOf,
  required,
  textMust,
  unique,
} from '../engine/checks';
import { each, type KindRules, type Rules, since, type Table } from '../engine/rules';
import { celExpression } from '../fields/cel-syntax';
import { apiVersion, kindName, pathSegment, qualifiedName, subdomain } from '../fields/formats';
import { subdomainName } from '../fields/metadata';
import { labelSelector } from '../fields/selectors';
import { clientConfig, reviewVersions } from '../fields/webhook-clients';

export const wildcardAlone = must("not list anything beside '*'", (list) => {
  const items = list.items.filter(({ node }) => node?.type === 'scalar' && !node.conditional);
  return items.length > 1 && items.some(({ text }) => text === '*');
});

const requestRule: Table = {
  operations: [required, each(oneOf('CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*')), wildcardAlone],
  apiGroups: [required, wildcardAlone],
  apiVersions: [required, each(required), wildcardAlone],
  resources: [
    required,
    must("not list anything beside '*/*'", (list) => {
      const items = list.items.filter((item) => item.isSet);
      return items.length > 1 && items.some(({ text }) => text === '*/*');
    }),
  ],
  scope: optionalOneOf('Cluster', 'Namespaced', '*'),
};

const matching: Table = {
  matchPolicy: optionalOneOf('Equivalent', 'Exact'),
  namespaceSelector: labelSelector,
  objectSelector: labelSelector,
};

const expression: Rules = [required, celExpression];
const failurePolicy = optionalOneOf('Fail', 'Ignore');

const matchConditions: Rules = [each({ name: [required, qualifiedName], expression }), unique('[].name')];

const webhookName = textMust(
  'be a lower-case DNS name of at least three parts, such as pods.example.com',
  (name) => isSubdomain(name) && name.split('.').length >= 3,
);

const webhooks: Rules = [
  each(matching, {
    name: [required, webhookName],
    clientConfig,
    admissionReviewVersions: reviewVersions,
    sideEffects: [required, oneOf('None', 'NoneOnDryRun')],
    failurePolicy,
    timeoutSeconds: between(1, 30),
    rules: each(requestRule),
    matchConditions: since(28, matchConditions),
  }),
  unique('[].name'),
];

const namedRequestRules = each(requestRule, { resourceNames: [each(pathSegment), unique('[]')] });
const matchResources: Rules = [matching, { resourceRules: namedRequestRules, excludeResourceRules: namedRequestRules }];

const policySpec: Rules = [
  atLeastOne('validations', 'auditAnnotations'),
  {
    failurePolicy,
    paramKind: { apiVersion: [required, apiVersion], kind: [required, kindName] },
    matchConstraints: [required, matchResources, { resourceRules: required }],
    matchConditions,
    variables: each({
      name: [required, textMust('be a CEL identifier', (name) => /^[a-z_]\w*$/i.test(name))],
      expression,
    }),
    validations: each({
      expression,
      messageExpression: celExpression,
      reason: oneOf('Forbidden', 'Invalid', 'RequestEntityTooLarge'),
    }),
    auditAnnotations: [each({ key: [required, qualifiedName], valueExpression: expression }), unique('[].key')],
  },
];

const bindingSpec: Table = {
  policyName: [required, subdomain],
  paramRef: [
    exactlyOne('name', 'selector'),
    { name: pathSegment, selector: labelSelector, parameterNotFoundAction: [required, oneOf('Allow', 'Deny')] },
  ],
  matchResources,
  validationActions: [
    required,
    each(oneOf('Deny', 'Warn', 'Audit')),
    unique('[]'),
    must('not have both Deny and Warn', ({ items }) =>
      ['Deny', 'Warn'].every((action) => items.some(({ value }) => value === action)),
    ),
  ],
};

export const ADMISSION_KINDS: KindRules = {
  'admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration': [subdomainName, { webhooks }],
  'admissionregistration.k8s.io/v1 MutatingWebhookConfiguration': [
    subdomainName,
    { webhooks: [webhooks, each({ reinvocationPolicy: optionalOneOf('Never', 'IfNeeded') })] },
  ],
  'admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy': [subdomainName, { spec: [required, policySpec] }],
  'admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding': [
    subdomainName,
    { spec: [required, bindingSpec] },
  ],
};
