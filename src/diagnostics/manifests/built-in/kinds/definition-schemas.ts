import { itemsOf } from '../../../../yaml/tree';
import { compilePattern } from '../../formats/patterns';
import { forbidden, must, notTrue, oneOf, required, textMust, unique } from '../engine/checks';
import { both, has, is, isNot, when, where } from '../engine/conditions';
import type { Field } from '../engine/field';
import { fieldAt, fieldsAt, textsAt } from '../engine/paths';
import { at, type Check, each, eachKey, Nesting, type Rules, Scope, since, type Table } from '../engine/rules';
import { celExpression, fieldsOfSelf } from '../fields/cel-syntax';
import { JUNCTORS, partsOf, withAllNested, writes } from '../fields/definition-structure';

const INT_OR_STRING = 'x-kubernetes-int-or-string';
const KEEPS_UNKNOWN = 'x-kubernetes-preserve-unknown-fields';
const LIST_TYPE = 'x-kubernetes-list-type';
const LIST_KEYS = 'x-kubernetes-list-map-keys';
const MAP_TYPE = 'x-kubernetes-map-type';
const VALIDATIONS = 'x-kubernetes-validations';

/** The parts of JSON Schema that Kubernetes leaves out, and what holds of the rest wherever it is written. */
const anySchema: Rules = [
  {
    type: oneOf('object', 'array', 'string', 'integer', 'number', 'boolean'),
    $ref: forbidden,
    id: forbidden,
    definitions: eachKey(forbidden),
    patternProperties: eachKey(forbidden),
    uniqueItems: notTrue,
    items: must('be one schema, not a list', (items) => items.items.length > 0),
    pattern: textMust("be a regular expression in Go's syntax", (pattern) => compilePattern(pattern) !== undefined),
    [KEEPS_UNKNOWN]: must('be true or left out', ({ value }) => value === false),
  },
  when(
    {
      holds: (schema) =>
        schema.get('additionalProperties').isSet && schema.get('properties').keys.some((key) => key.isSet),
      clause: 'there are properties',
    },
    { additionalProperties: must('be true or left out', ({ value }) => value !== true) },
  ),
];

const keysAreProperties: Check = (schema) => {
  const properties = fieldAt(schema, 'items.properties');
  const needed = textsAt(schema, 'items.required[]');
  const byName = new Map(properties.entries.map((property) => [property.key, property]));
  return schema.get(LIST_KEYS).items.flatMap((field) => {
    if (field.text === undefined) return [];
    const property = byName.get(field.text);
    if (!property) return properties.isClosed ? { field, demand: 'must name a property of the items' } : [];
    const isOptional = needed?.has(field.text) === false && !property.get('default').node && property.isClosed;
    return isOptional ? { field, demand: 'must name a property that is required or has a default' } : [];
  });
};

const topology: Rules = [
  { [LIST_TYPE]: oneOf('atomic', 'set', 'map'), [MAP_TYPE]: oneOf('atomic', 'granular'), [LIST_KEYS]: unique('[]') },
  when(has(LIST_TYPE), { type: oneOf('array') }),
  when(has(MAP_TYPE), { type: oneOf('object') }),
  when(has(LIST_KEYS), { [LIST_TYPE]: [required, oneOf('map')] }),
  when(is(LIST_TYPE, 'map'), { [LIST_KEYS]: required }, at('items.type', oneOf('object'))),
  where(is(LIST_TYPE, 'map').holds, keysAreProperties),
];

/** The server adds these to the root and to an embedded resource. */
const OBJECT_FIELDS = ['apiVersion', 'kind', 'metadata'];

const rulesReadOwnFields: Check = (schema) => {
  const rules = fieldsAt(schema, `${VALIDATIONS}[].rule`);
  const properties = schema.get('properties');
  if (rules.length === 0 || !properties.isSet || !properties.isClosed) return undefined;
  const known = new Set([...OBJECT_FIELDS, ...properties.keys.map(({ key }) => key)]);
  return rules.flatMap((field) => {
    const unknown = fieldsOfSelf(field.text ?? '').find((name) => !known.has(name));
    return unknown ? { field, demand: `must not read self.${unknown}, which is not among the properties` } : [];
  });
};

const validationRule: Table = {
  rule: [required, celExpression],
  message: textMust('be one line', (message) => !message.trim().includes('\n')),
  messageExpression: since(27, celExpression),
  reason: since(28, oneOf('FieldValueInvalid', 'FieldValueForbidden', 'FieldValueRequired', 'FieldValueDuplicate')),
};

/** What makes a schema structural: every field has a type, outside of allOf, anyOf, oneOf and not. */
const structural: Rules = [
  where(both(isNot(INT_OR_STRING, true), isNot(KEEPS_UNKNOWN, true)).holds, { type: required }),
  when(is('type', 'array'), { items: required }),
  when(
    is('x-kubernetes-embedded-resource', true),
    { type: [required, oneOf('object')] },
    where(isNot(KEEPS_UNKNOWN, true).holds, { properties: required }),
  ),
  where(writes(LIST_TYPE, MAP_TYPE, LIST_KEYS), topology),
  where(writes(VALIDATIONS), since(25, { [VALIDATIONS]: each(validationRule) }, rulesReadOwnFields)),
];

const inJunctor: Table = {
  // The anyOf of integer and string, which spells out int-or-string, is the exception.
  type: must('be left out inside allOf, anyOf, oneOf and not', (type) => type.isSet && !isIntOrString(type)),
  description: must('be left out inside allOf, anyOf, oneOf and not', ({ isSet }) => isSet),
  default: must('be left out inside allOf, anyOf, oneOf and not', ({ isSet }) => isSet),
};

function isIntOrString(type: Field): boolean {
  const list = fieldAt(type, '^.^');
  if (list.key !== 'anyOf' || !list.isClosed) return list.key === 'anyOf';
  if (itemsOf(list.node).length !== 2) return false;
  const [first = 'integer', second = 'string'] = list.items.map((item) => item.get('type').value);
  return first === 'integer' && second === 'string';
}

const junctors = new Scope(
  (schema) =>
    JUNCTORS.flatMap((path) => fieldsAt(schema, path))
      .filter(({ node }) => node)
      .flatMap(withAllNested),
  [anySchema, inJunctor],
);

const root: Table = {
  type: oneOf('object'),
  nullable: notTrue,
  properties: {
    apiVersion: { type: oneOf('string') },
    kind: { type: oneOf('string') },
    metadata: { type: oneOf('object'), properties: eachKey(oneOf('name', 'generateName')) },
  },
};

export const definitionSchema: Rules = [
  root,
  new Nesting(partsOf, [anySchema, structural, where(writes('allOf', 'anyOf', 'oneOf', 'not'), junctors)]),
];
