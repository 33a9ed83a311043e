import { describe, expect, test } from 'vitest';
import { COST_LIMIT } from '../../../../src/diagnostics/manifests/cel/budget';
import { kindSchemas } from '../../../../src/model/target/openapi';
import { expectFix, expectProblems, objectOf, targetOf } from '../../../support/screen';
import { BUILT_IN_EXAMPLES } from './built-in-examples';
import { checkBuiltIn, checkCustom } from './checks';
import { EXAMPLES, widget, widgetSchema } from './widget';

const facts = targetOf();
const checkWidget = checkCustom(widgetSchema());
const withRules = (schema, ...rules) =>
  checkCustom({ type: 'object', properties: { spec: { ...schema, 'x-kubernetes-validations': rules } } });

describe('a built-in kind', () => {
  test.each(Object.entries(BUILT_IN_EXAMPLES))('%s', (_, screen) => void expectProblems(checkBuiltIn, facts, screen));
});

describe('a custom resource', () => {
  test.each(Object.entries(EXAMPLES).map(([field, example]) => [example.about ?? field, field, example]))(
    '%s',
    (_, field, { accepted, refused }) => {
      for (const value of accepted) expectProblems(checkWidget, facts, widget(`${field}: ${value}`));
      for (const screen of refused) expectProblems(checkWidget, facts, widget(screen));
    },
  );

  test("a workspace CRD's limits on the name hold", () => {
    const metadata = { type: 'object', properties: { name: { type: 'string', maxLength: 3 } } };
    expectProblems(
      checkCustom({ type: 'object', properties: { metadata } }),
      facts,
      `
      metadata: {name: long, labels: {a: b}}
      #                ^^^^ invalid-value: at most 3 characters
      apiVersion: shop.example/v1
      kind: Widget`,
    );
  });

  test('a half-typed CRD judges only by what makes sense in it', () => {
    const spec = {
      type: 'object',
      required: 'a',
      properties: { a: null, b: { type: 'strin', pattern: '(', enum: [] } },
    };
    expectProblems(
      checkCustom({ type: 'object', properties: { spec }, oneOf: 1 }),
      facts,
      widget('spec: {a: 1, b: x}'),
    );
    expectProblems(checkCustom(undefined), facts, widget('spec: {a: 1}'));
  });
});

describe('what is doubtful or unknown', () => {
  test('an unknown field that is null is a warning, since kubectl apply drops it', () => {
    const screen = `
      colour:
      #^^^^^ unknown-field warning`;
    expectProblems(checkWidget, facts, widget(screen));
  });

  test('an integer that overflows its format is a warning, since the server stores it', () => {
    const check = withRules({ type: 'integer', format: 'int32' });
    expectProblems(check, facts, widget('spec: 2147483648\n#     ^^^^^^^^^^ invalid-value warning: be between'));
  });

  test('a patch may leave out anything', () => {
    const screen = `
      server: {tls: null, prot: 1}
      #                   ^^^^ unknown-field
      tags: []
      labels: {}
      source: {}
      defaulted: {limit: 0}
      mode: Slow
      #     ^^^^ invalid-value`;
    expectProblems(checkWidget, facts, widget(screen), { partial: true });
  });

  test('a template is judged by its literal text alone', () => {
    const screen = `
      count: {{ .Values.count }}
      mode: \${MODE}
      defaulted: {limit: "{{ .Values.limit }}"}
      server:
        {{- toYaml .Values.server | nindent 2 }}
      source:
        {{- if .Values.git }}
        git: a
        {{- else }}
        image: 1
        #      ^ wrong-type
        {{- end }}
      ports:
        {{- if .Values.udp }}
        - protocol: UDP
        {{- else }}
        - protocol: TCP
        {{- end }}
          port: 53
      tags:
        {{- if .Values.a }}
        - a
        {{- else }}
        - a
        {{- end }}`;
    expectProblems(checkWidget, facts, widget(screen), { template: true });
  });

  test('a rule that we cannot evaluate is skipped, and the next one is not', () => {
    const rules = ['self.noSuchFunction() && false', 'self ==', 'false || self == oldSelf', 'self'].map((rule) => ({
      rule,
    }));
    const check = withRules({ type: 'string' }, ...rules, {
      rule: 'false',
      message: 'never',
      messageExpression: '1 / 0',
    });
    expectProblems(check, facts, widget('spec: a\n#     ^ rule-failed: never'));
  });
});

describe('hostile input', () => {
  const TOO_COSTLY = { code: 'limit-exceeded', severity: 'warning', message: expect.stringContaining(`${COST_LIMIT}`) };

  test('rules stop at the cost limit, and say so', () => {
    const rule = 'self.all(a, self.all(b, self.all(c, self.all(d, a + b + c + d >= 0)))) && false';
    const items = Array.from({ length: 500 }, (_, index) => index).join();
    expect(withRules({ type: 'array' }, { rule })(objectOf(widget(`spec: [${items}]`)))).toMatchObject([TOO_COSTLY]);
  });

  test('so do defaults that double with each level', () => {
    let list = { type: 'array', default: [] };
    for (let level = 0; level < 40; level++) {
      list = { type: 'array', default: [{}, {}], items: { type: 'object', required: ['list'], properties: { list } } };
    }
    expect(checkCustom({ type: 'object', properties: { list } })(objectOf(widget('')))).toMatchObject([TOO_COSTLY]);
  });

  test('a definition that is its own alternative is linked', () => {
    const loop = { $ref: '#/definitions/Loop' };
    const type = { 'x-kubernetes-group-version-kind': [{ group: '', version: 'v1', kind: 'Loop' }] };
    const schemaOf = kindSchemas({ definitions: { Loop: { ...type, anyOf: [loop], properties: { next: loop } } } });
    expect(schemaOf('v1', 'Loop').properties.next.properties.next.definition).toBe('Loop');
  });

  test('a pattern that would make JavaScript backtrack for ever is matched', () => {
    const text = widget(`spec: ${'a'.repeat(50_000)}!`);
    const byRule = withRules({ type: 'string' }, { rule: "self.matches('^(a+)+$')" });
    const byPattern = withRules({ type: 'string', pattern: '^(a+)+$' });
    expect([byRule, byPattern].map((check) => check(objectOf(text))[0].code)).toEqual(['rule-failed', 'invalid-value']);
  });

  test('no message repeats a value, which may be a password', () => {
    const text = 'apiVersion: v1\nkind: Secret\ndata: {a: hunter2}\nstringData: {b: 8675309}';
    const said = checkBuiltIn(objectOf(text)).flatMap(({ message, fixes = [] }) => [
      message,
      ...fixes.map(({ title }) => title),
    ]);
    expect(said).toHaveLength(3);
    expect(said.join()).not.toMatch(/hunter2|8675309/);
  });

  test('a block of text is underlined by its key', () => {
    expectProblems(checkWidget, facts, widget('short: |\n#^^^^ invalid-value\n  one\n  two'));
  });
});

describe('fixes', () => {
  test.each([
    ['text: 1.10 # pinned', 'text: "1.10" # pinned', true],
    ['text: yes', 'text: "yes"', true],
    ['count: "3"', 'count: 3', true],
    ["flag: 'false'", 'flag: false', true],
    ['mode: fast', 'mode: Fast', false],
    ['cuont: 3 # kept', 'count: 3 # kept', false],
  ])('%s becomes %s', (before, after, safe) => {
    expect(expectFix(checkWidget, facts, { before: widget(before), after: widget(after) }).safe).toBe(safe);
  });

  test.each([
    [
      'up',
      'Put volumes under spec',
      '    - name: a\n      volumes: # disks\n        - name: v',
      '    - name: a\n  volumes: # disks\n    - name: v',
    ],
    [
      'down, into a new map',
      'Put limits under spec.containers[0].resources',
      '    - name: a\n      limits: {cpu: 1} # most',
      '    - name: a\n      resources:\n        limits: {cpu: 1} # most',
    ],
    [
      'into the only item of a list',
      'Put args under spec.containers[0]',
      '    - name: a\n  args: [b]',
      '    - name: a\n      args: [b]',
    ],
  ])('a field at the wrong depth moves %s', (_, title, before, after) => {
    const pod = (containers) => `apiVersion: v1\nkind: Pod\nspec:\n  containers:\n${containers}`;
    expect(expectFix(checkBuiltIn, facts, { before: pod(before), after: pod(after), title }).safe).toBe(false);
  });

  test('an alias is not quoted, which would make a string of its name', () => {
    expect(checkWidget(objectOf(widget('count: &n 1\ntext: *n')))).toMatchObject([{ code: 'wrong-type', fixes: [] }]);
  });

  test.each(['count: "010"', 'count: "1.5"', 'flag: "1"'])('%s is not unquoted', (body) => {
    expect(checkWidget(objectOf(widget(body)))).toMatchObject([{ code: 'wrong-type', fixes: [] }]);
  });
});
