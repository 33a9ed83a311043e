import fc from 'fast-check';
import { expect, test } from 'vitest';
import { confirmation, withConfirmation } from '../../../src/diagnostics/health/confirmation';
import { escapeMarkdown, findingAsMarkdown } from '../../../src/diagnostics/text/markdown';
import type { Finding } from '../../../src/model/finding';

const FINDING: Finding = {
  code: 'rbac-forbidden',
  severity: 'error',
  title: 'May not list secrets',
  message: 'ServiceAccount ops/backup may not list secrets.',
  object: { kind: 'Pod', namespace: 'ops', name: 'backup-0' },
  facts: { verb: 'list', group: '' },
  explanation: {
    meaning: 'No role allows it.',
    cause: 'A rule is missing.',
    nextStep: 'Check: kubectl auth can-i list secrets',
  },
  history: { key: 'k', count: 2, sample: 'refused ``` token=hush', firstSeen: 0, lastSeen: 60_000 },
  state: 'active',
  evidence: ['An access review says no.'],
  symptoms: [{ code: 'cache-sync-timeout', severity: 'error', title: 'Caches did not sync', message: 'They did not.' }],
};

test('a hover', () => {
  expect(findingAsMarkdown(FINDING, 'hover').split('\n\n')).toEqual([
    '**May not list secrets** · `rbac-forbidden`',
    'ServiceAccount ops/backup may not list secrets.',
    'No role allows it.',
    '**Likely cause:** A rule is missing.',
    '**Next step:** Check: `kubectl auth can-i list secrets`',
    '*Active: the cluster confirms it.*',
    '- An access review says no.',
    '**It also causes:**',
    '- Caches did not sync · `cache-sync-timeout`',
    'Seen 2 times, from 1970-01-01 00:00:00 to 1970-01-01 00:01:00 UTC.\n',
  ]);
});

test('beside a diagnostic, the message is not said twice', () => {
  expect(findingAsMarkdown(FINDING, 'beside-diagnostic')).not.toContain(FINDING.message);
});

test('a report adds the object and the entry, in a fence that holds, and no internal fact', () => {
  const report = findingAsMarkdown(FINDING, 'report');
  expect(report).toMatch(/^### May not list secrets · `rbac-forbidden`\n\nServiceAccount ops\/backup may not/);
  expect(report).toContain('**Object:** `Pod ops/backup-0`');
  expect(report).not.toMatch(/verb|group/);
  expect(report).toMatch(/\n````text\nrefused ``` token=\[masked\]\n````\n$/);
});

test('the hover of a resolved finding asks for no fix', () => {
  const finding = {
    ...FINDING,
    message: 'It keeps happening. DNS does not know db. Check its spelling.',
    symptoms: [],
  };
  const resolved = withConfirmation({ ...finding, evidence: [] }, confirmation('resolved', 'It has an endpoint.'));
  expect(findingAsMarkdown(resolved, 'hover').split('\n\n').slice(0, -1)).toEqual([
    '**Resolved: May not list secrets** · `rbac-forbidden`',
    'DNS does not know db.',
    '**Next step:** None, unless it comes back.',
    '*The cluster no longer has this problem.*',
    '- It has an endpoint.',
  ]);
});

test('a finding with only a message', () => {
  const finding: Finding = { code: 'no-kubeconfig', severity: 'error', message: 'No <kubeconfig>.' };
  expect(findingAsMarkdown(finding, 'hover')).toBe('**Kube Triage** · `no-kubeconfig`\n\nNo \\<kubeconfig\\>.\n');
});

test.each([
  ['kubeflow.org/v1 (served), 2 of 3.', 'kubeflow.org/v1 (served), 2 of 3.'],
  ['[run](command:workbench.quit)', '\\[run\\](`command:workbench.quit`)'],
  ['![x](https://example.com/a.png)', '\\!\\[x\\](`https://example.com/a.png`)'],
  ['see www.example.com. or kim@example.com', 'see `www.example.com`. or `kim@example.com`'],
  ['<img src=x> &amp; a|b `c` *d* _e_', '\\<img src=x\\> \\&amp; a\\|b \\`c\\` \\*d\\* \\_e\\_'],
  ['$(alert)', '\\$\u200b(alert)'],
  ['1. one\n\n# two', '1\\. one \\# two'],
  [' - item', ' \\- item'],
  ['\x1b[31mred\x1b[0m\x07\u202e', 'red'],
  ['token=hush', 'token=\\[masked\\]'],
])('escapes %j', (text, escaped) => {
  expect(escapeMarkdown(text)).toBe(escaped);
});

test('outside code, no markup and no address is left', () => {
  const scraps = fc.constantFrom(...'`*_[]()<>\\\n !&|#$a', 'http://a.b', 'a@b.c', '```', '\x1b');
  fc.assert(
    fc.property(fc.array(scraps, { maxLength: 30 }), (parts) => {
      const bare = escapeMarkdown(parts.join('')).replace(/\\.|`[^`\\]+`/g, ' ');
      expect(bare).not.toMatch(/[`*_[\]<>\\!&|#$@\p{Cc}]|:\/\//u);
    }),
    { numRuns: 500 },
  );
});

test('does not repeat a cause or evidence that the message holds', () => {
  const message = 'It may not list secrets. A rule is missing. An access review says no.';
  const markdown = findingAsMarkdown({ ...FINDING, message }, 'report');
  expect(markdown.match(/A rule is missing|An access review says no/g)).toHaveLength(2);
});
