import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitOf } from '../../../src/diagnostics/rbac/name-patterns';
import { resolveName } from '../../../src/sources/helm/text/names';

const defines = {
  part: '{{- printf "%s-%s" .context.Chart.Name .suffix | trunc 63 }}',
  loop: '{{ include "loop" . }}{{ include "loop" . }}',
};
const chart = {
  name: 'backup',
  values: { account: { name: 'robot' }, blank: '' },
  defines: new Map(Object.entries(defines).map(([name, body]) => [name, { body }])),
};

test.each([
  ['{{ .Values.account.name | quote }}', 'robot'],
  ['{{ .Values.blank | default .Release.Name }}-x', '{{ .Release.Name }}-x'],
  ['{{ with .Values.account }}{{ .name }}{{ else }}none{{ end }}', 'robot'],
  ['{{ include "part" (dict "suffix" "role" "context" $) }}', 'backup-role'],
  ['{{ $above }}-x', 'backup-x'],
  ['{{- template "library.name"  $ | quote -}}-x', '{{ include "library.name" . }}-x'],
  ['{{ include "loop" . }}', '{{ include "loop" . }}'],
  ['{{ .Values.constructor }}', '{{ .Values.constructor }}'],
])('%s is %s', (source, name) => {
  expect(resolveName(source, chart, '{{- $above := .Chart.Name -}}\n')).toBe(name);
});

test('no template breaks it', () => {
  const words = [
    '{{',
    '}}',
    '(',
    ')',
    '|',
    '"',
    '/*',
    '*/',
    '$x',
    ':=',
    '.',
    'if',
    'else',
    'end',
    'with',
    'include',
    '"loop"',
    'printf',
    'dict',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...words), { maxLength: 40 }), (parts) => {
      expect(resolveName(parts.join(' '), chart, '')).toBeTypeOf('string');
    }),
    { numRuns: 300 },
  );
  expect(resolveName('{{ if 1 }}'.repeat(50_000), chart, '')).toContain('{{ if 1 }}');
});

test('a name fits by the text around its expressions', () => {
  expect(fitOf('{{ .Release.Name }}-backup-web', 'prod-backup-web')).toBe('-backup-web'.length);
  expect(fitOf('{{ .Release.Name }}-backup-web', 'backup-eu-web', 'backup')).toBe('backup-web'.length);
  expect(fitOf('{{ .Release.Name }}-backup-web', 'prod-backup', 'backup')).toBe(0);
  expect(fitOf('{{ .Release.Name }}', 'anything')).toBe(0);
});
