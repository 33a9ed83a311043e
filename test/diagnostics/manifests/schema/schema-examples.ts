const string = { type: 'string' };
const integer = { type: 'integer' };
const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const list = (items, rest = {}) => ({ type: 'array', items, ...rest });
const rules = (...validations) => ({ 'x-kubernetes-validations': validations });

/** The values are refused with the same message. */
const scalar = (field, schema, accepted, refused, mark) => ({
  [field]: {
    schema,
    accepted,
    refused: refused.map(
      (value) => `${field}: ${value}\n#${' '.repeat(field.length + 1)}${'^'.repeat(value.length)} ${mark}`,
    ),
  },
});
const limited = (field, schema, accepted, refused, message) =>
  scalar(field, schema, accepted, refused, `invalid-value: ${field} must ${message}`);
const formatted = (format, accepted, refused, wanted) =>
  limited(format.replaceAll('-', ''), { type: 'string', format }, accepted, refused, `be ${wanted}`);

export const SCHEMA_EXAMPLES = {
  ...scalar('text', string, ['"8080"', '2025-01-31', '22:22', 'null'], ['8080', 'yes'], 'wrong-type: must be a string'),
  ...scalar('count', integer, ['3', '3.0', '1e3'], ['"3"', '3.5', 'true'], 'wrong-type: must be an integer'),
  ...scalar('ratio', { type: 'number' }, ['3', '0.5'], ['half'], 'wrong-type: must be a number, not a string'),
  ...scalar('flag', { type: 'boolean' }, ['on'], ['"true"', '1'], 'wrong-type: must be a boolean'),
  ...scalar(
    'port',
    { 'x-kubernetes-int-or-string': true },
    ['80', 'http'],
    ['1.5', 'true'],
    'wrong-type: an integer or a string',
  ),

  ...limited('mode', { ...string, enum: ['Fast', 'Safe'] }, ['Fast'], ['fast', '""'], 'be Fast or Safe.'),
  ...limited('level', { ...integer, enum: [1, 2] }, ['2'], ['3'], 'be 1 or 2.'),
  ...limited('code', { ...string, pattern: '^\\pL[[:digit:]]+\\z' }, ['é12'], ['e12x'], 'match ^\\pL'),
  ...limited('part', { ...string, pattern: '(?i)abc' }, ['xABCx'], ['ab'], 'match (?i)abc'),
  ...limited('size', { 'x-kubernetes-int-or-string': true, pattern: '^\\d+Gi$' }, ['5', '5Gi'], ['5GB'], 'match'),
  ...limited('short', { ...string, maxLength: 2 }, ['😀😀'], ['abc'], 'have at most 2 characters.'),
  ...limited('filled', { ...string, minLength: 1 }, ['a'], ['""'], 'not be empty.'),
  ...limited('least', { ...integer, minimum: 1 }, ['1'], ['0'], 'be at least 1.'),
  ...limited('most', { ...integer, maximum: 9 }, ['9'], ['10'], 'be at most 9.'),
  ...limited('above', { type: 'number', minimum: 0, exclusiveMinimum: true }, ['0.1'], ['0'], 'be more than 0.'),
  ...limited('below', { type: 'number', maximum: 1, exclusiveMaximum: true }, ['0.9'], ['1'], 'be less than 1.'),
  ...limited('step', { type: 'number', multipleOf: 0.1 }, ['0.3'], ['0.35'], 'be a multiple of 0.1.'),

  ...formatted('byte', ['aGk='], ['aGk', 'a b=', '""'], 'base64'),
  ...formatted('date', ['2024-02-29'], ['2025-02-29', '31.1.2025'], 'a date'),
  ...formatted('date-time', ['2025-01-31T12:00:00.5+01:00'], ['2025-01-31', '2025-01-31T24:00:00Z'], 'a time'),
  ...formatted('duration', ['1h30m', '2 weeks', '"0"', '1d'], ['"30"', 'soon'], 'a duration'),
  ...formatted('uri', ['https://a.example/b', '/b', 'urn:a'], ['a.example', 'http://a b/'], 'an absolute URI'),
  ...formatted('email', ['a@b', 'Ops <a@b.example>'], ['a.example'], 'an email address'),
  ...formatted('hostname', ['a', 'a-b.example'], ['a_b.example', 'a..example'], 'a host name'),
  ...formatted('ipv4', ['10.0.0.1', '010.0.0.1'], ['10.0.0.256', 'fe80::1'], 'an IPv4 address'),
  ...formatted('ipv6', ['fe80::1', '"::ffff:10.0.0.1"'], ['10.0.0.1', 'fe80:::1'], 'an IPv6 address'),
  ...formatted('cidr', ['10.0.0.1/8', 'fd00::/64'], ['10.0.0.0', '10.0.0.0/33'], 'a CIDR range'),
  ...formatted('mac', ['0a:1b:2c:3d:4e:5f', '0a1b.2c3d.4e5f'], ['0a:1b:2c'], 'a MAC address'),
  ...formatted('uuid', ['123e4567-e89b-12d3-a456-426614174000'], ['123e4567-e89b'], 'a UUID'),
  ...formatted(
    'uuid4',
    ['123e4567-e89b-42d3-a456-426614174000'],
    ['123e4567-e89b-12d3-a456-426614174000'],
    'a version 4',
  ),
  ...formatted('bsonobjectid', ['507f1f77bcf86cd799439011'], ['507f'], '24 hexadecimal'),
  ...formatted('hexcolor', ['"#f80"'], ['orange'], 'a colour'),
  ...formatted('no-such-format', ['anything'], [], ''),

  server: {
    schema: object(
      { host: string, tls: object({ secretName: string }), bare: { type: 'object' } },
      { required: ['host'] },
    ),
    accepted: ['{host: a, tls: null, bare: {}}'],
    refused: [
      `
      server:
      #^^^^^ missing-field: server needs the field "host".
        tls: {}`,
      `
      server: {host: null}
      #^^^^^ missing-field`,
      `
      server: {hots: a}
      #        ^^^^ unknown-field: server has no field "hots". Did you mean "host"?`,
      `
      server: {host: a, secretName: b}
      #                 ^^^^^^^^^^ unknown-field: Did you mean to put it under server.tls?`,
      `
      server: {host: a, bare: {any: b}}
      #                        ^^^ unknown-field`,
      `
      server: [a]
      #^^^^^ wrong-type: server must be a map, not a list.`,
    ],
  },
  defaulted: {
    schema: object(
      { retry: object({ times: { ...integer, default: 3 } }, { default: {} }), limit: integer },
      { required: ['retry'], ...rules({ rule: 'self.retry.times <= self.limit', message: 'too many retries' }) },
    ),
    accepted: ['{limit: 3}', '{limit: 3, retry: {times: null}}'],
    refused: [
      `
      defaulted: {limit: 2}
      #^^^^^^^^ rule-failed: too many retries`,
      `
      defaulted: {}
      #^^^^^^^^ rule-failed: No such key: limit, so the server cannot evaluate this rule of defaulted: too many retries`,
    ],
  },
  nullable: {
    schema: object(
      { note: { ...string, nullable: true } },
      { required: ['note'], ...rules({ rule: '!has(self.note)' }) },
    ),
    accepted: ['{note: null}'],
    refused: [
      `
      nullable: {note: a}
      #^^^^^^^ rule-failed: nullable fails the rule !has(self.note)`,
    ],
  },
  labels: {
    schema: { type: 'object', additionalProperties: string, minProperties: 1, maxProperties: 2 },
    accepted: ['{a: b, c: d, e: null}', '{constructor: a, __proto__: b}'],
    refused: [
      `
      labels: {a: 1}
      #           ^ wrong-type`,
      `
      labels: {}
      #^^^^^ invalid-value: at least 1 field.`,
      `
      labels: {a: b, c: d, e: f}
      #^^^^^ invalid-value: at most 2 fields.`,
    ],
  },
  tags: {
    schema: list(string, { minItems: 1, maxItems: 3, 'x-kubernetes-list-type': 'set' }),
    accepted: ['[a, b]'],
    refused: [
      `
      tags: [a, b, a]
      #            ^ invalid-value: tags[2] repeats tags[0].`,
      `
      tags: [a, null]
      #         ^^^^ wrong-type: tags[1] must be a string, not null.`,
      `
      tags: []
      #^^^ invalid-value: at least 1 item.`,
      `
      tags: [a, b, c, d]
      #^^^ invalid-value: at most 3 items.`,
    ],
  },
  ports: {
    schema: list(object({ port: integer, protocol: { ...string, default: 'TCP' } }, { required: ['port'] }), {
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['port', 'protocol'],
    }),
    accepted: ['[{port: 53}, {port: 53, protocol: UDP}]'],
    refused: [
      `
      ports:
        - port: 53
        - protocol: TCP
      #   ^^^^^^^^ invalid-value: ports[1] has the same port and protocol as ports[0].
          port: 53`,
    ],
  },
  free: {
    schema: object({ known: object({ a: string }) }, { 'x-kubernetes-preserve-unknown-fields': true }),
    accepted: ['{any: {thing: [1]}}'],
    refused: [
      `
      free: {known: {other: 1}}
      #              ^^^^^ unknown-field`,
    ],
  },
  freeItems: {
    schema: list(object({ a: string }), { 'x-kubernetes-preserve-unknown-fields': true }),
    accepted: ['[{other: 1}]'],
    refused: [
      `
      freeItems: [{a: 1}]
      #               ^ wrong-type`,
    ],
  },
  shallow: {
    schema: { type: 'object', additionalProperties: true },
    accepted: ['{a: 1, b: [c, null], d: {}, e: null}'],
    refused: [
      `
      shallow: {a: [{b: c}]}
      #              ^ unknown-field: a[0] has no field "b".`,
    ],
  },
  anything: { schema: { 'x-kubernetes-preserve-unknown-fields': true }, accepted: ['1', '[a]', '{a: b}'], refused: [] },
  embedded: {
    schema: { type: 'object', 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true },
    accepted: ['{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {any: 1}}'],
    refused: [
      `
      embedded: {apiVersion: v1}
      #^^^^^^^ missing-field: "kind"`,
      `
      embedded: {apiVersion: v1, knd: Pod}
      #                          ^^^ missing-field: "kind"`,
      `
      embedded: {apiVersion: v1, kind: Pod, metadata: {nmae: a}}
      #                                                ^^^^ unknown-field: Did you mean "name"?`,
    ],
  },
  source: {
    schema: object({ git: string, image: string }, { oneOf: [{ required: ['git'] }, { required: ['image'] }] }),
    accepted: ['{git: a}', '{git: a, image: null}'],
    refused: [
      `
      source: {}
      #^^^^^ invalid-value: source must have exactly one of git or image.`,
      `
      source: {git: a, image: b}
      #^^^^^ invalid-value: source must have only one of git or image.`,
    ],
  },
  ...limited(
    'address',
    { ...string, anyOf: [{ format: 'ipv4' }, { format: 'ipv6' }] },
    ['10.0.0.1', 'fe80::1'],
    ['host'],
    'have the format ipv4 or ipv6.',
  ),
  ...limited('both', { ...integer, allOf: [{ minimum: 1 }, { maximum: 2 }] }, ['2'], ['3'], 'be at most 2.'),
  apart: {
    schema: object({ a: string, b: string }, { not: { required: ['a', 'b'] } }),
    accepted: ['{a: a}'],
    refused: [
      `
      apart: {a: a, b: b}
      #^^^^ invalid-value: apart must not have a and b together.`,
    ],
  },
  range: {
    schema: object(
      { min: integer, bounds: object({ 'max.value': integer }) },
      rules({
        rule: 'self.min <= self.bounds.max__dot__value',
        fieldPath: ".bounds['max.value']",
        messageExpression: "'must be at least %d'.format([self.min])",
      }),
    ),
    accepted: ['{min: 1, bounds: {max.value: 1}}'],
    refused: [
      `
      range: {min: 2, bounds: {max.value: 1}}
      #                                   ^ rule-failed: must be at least 2`,
    ],
  },
  // The server runs this one on a create too, but what it says of an update depends on the stored object.
  ratcheted: {
    schema: { ...string, ...rules({ rule: "self == 'a' || oldSelf.hasValue()", optionalOldSelf: true }) },
    accepted: ['a'],
    refused: [],
  },
  immutable: { schema: { ...string, ...rules({ rule: 'false || self == oldSelf' }) }, accepted: ['a'], refused: [] },
};
