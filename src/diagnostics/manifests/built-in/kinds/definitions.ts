import { parseUrl } from '../../formats/addresses';
import { dictatedBy, forbidden, must, notTrue, oneOf, required, startsWith, textMust, unique } from '../engine/checks';
import { type Condition, is, isNot, when, where } from '../engine/conditions';
import { type Field, UNSET } from '../engine/field';
import { fieldAt } from '../engine/paths';
import { at, each, type KindRules, type Rules, Scope, since, type Table } from '../engine/rules';
import { kindName, letterLabel, subdomain } from '../fields/formats';
import { nameRules } from '../fields/metadata';
import { clientConfig, reviewVersions } from '../fields/webhook-clients';
import { definitionSchema } from './definition-schemas';

const name = dictatedBy('spec.names.plural and spec.group', (field) => {
  const [plural, group] = ['names.plural', 'group'].map((path) => fieldAt(field, `^.^.spec.${path}`).value);
  return typeof plural === 'string' && typeof group === 'string' ? `${plural}.${group}` : undefined;
});

const inKubernetesGroup: Condition = {
  holds: (definition) => /(?:^|\.)(?:k8s|kubernetes)\.io$/.test(String(fieldAt(definition, 'spec.group').value)),
  clause: 'the group belongs to Kubernetes',
};

const approval = new Scope(
  (definition) => [fieldAt(definition, 'metadata.annotations').get('api-approved.kubernetes.io')],
  [
    required,
    textMust("be the URL of the approval, or start with 'unapproved'", (text) => {
      return text.startsWith('unapproved') || Boolean(parseUrl(text)?.host);
    }),
  ],
);

const names: Table = {
  plural: [required, letterLabel],
  singular: letterLabel,
  kind: [required, kindName],
  listKind: [
    kindName,
    must('differ from kind', (field) => field.isSet && field.text === fieldAt(field, '^.kind').value),
  ],
  shortNames: each(letterLabel),
  categories: each(letterLabel),
};

const printerColumn: Table = {
  name: required,
  type: [required, oneOf('string', 'integer', 'number', 'boolean', 'date')],
  format: oneOf('int32', 'int64', 'float', 'double', 'byte', 'date', 'date-time', 'password'),
  jsonPath: [required, startsWith('.')],
};

function leadsNowhere(jsonPath: Field): boolean {
  if (!/^\.[^[]+$/.test(jsonPath.text ?? '')) return false;
  let schema = fieldAt(jsonPath, '^.^.^.schema.openAPIV3Schema');
  for (const key of jsonPath.text?.slice(1).split('.') ?? []) {
    if (!schema.isSet || !schema.get('additionalProperties').isUnset) return false;
    schema = schema.get('properties').get(key);
    if (schema.isUnset) return true;
  }
  return false;
}

const version: Rules = [
  {
    name: [required, letterLabel],
    additionalPrinterColumns: each(printerColumn),
    selectableFields: since(
      31,
      each({ jsonPath: [required, startsWith('.', '['), must('lead to a field of the schema', leadsNowhere)] }),
      unique('[].jsonPath'),
    ),
    subresources: {
      scale: {
        specReplicasPath: [required, startsWith('.spec.')],
        statusReplicasPath: [required, startsWith('.status.')],
        labelSelectorPath: startsWith('.spec.', '.status.'),
      },
    },
  },
  at('schema.openAPIV3Schema', required, definitionSchema),
  when(isNot('deprecated', true), { deprecationWarning: forbidden }),
];

function hasNoSingleStorage(versions: Field): boolean {
  const flags = versions.items.map((item) => item.get('storage').value);
  const stored = flags.filter((flag) => flag === true).length;
  return stored > 1 || (versions.isClosed && flags.every((flag) => flag === false || flag === UNSET));
}

const conversion: Rules = [
  { strategy: [required, oneOf('None', 'Webhook')] },
  when(is('strategy', 'None'), at('webhook.clientConfig', forbidden)),
  when(is('strategy', 'Webhook'), { webhook: required }),
  { webhook: where(is('^.strategy', 'Webhook').holds, { clientConfig, conversionReviewVersions: reviewVersions }) },
];

const spec: Table = {
  group: [required, subdomain, textMust("be a domain with at least one '.'", (group) => group.includes('.'))],
  scope: [required, oneOf('Namespaced', 'Cluster')],
  names: [required, names],
  versions: [
    required,
    each(version),
    unique('[].name'),
    must('have exactly one with storage: true', hasNoSingleStorage),
  ],
  conversion,
  preserveUnknownFields: notTrue,
};

export const DEFINITION = 'apiextensions.k8s.io/v1 CustomResourceDefinition';

export const DEFINITION_KINDS: KindRules = {
  [DEFINITION]: [nameRules(name), when(inKubernetesGroup, approval), { spec: [required, spec] }],
};
