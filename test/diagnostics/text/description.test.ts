import { expect, test } from 'vitest';
import { descriptionAsMarkdown } from '../../../src/diagnostics/text/description';

test.each([
  ['Needs the `Foo_Bar` gate, and *no* more.', 'Needs the `Foo_Bar` gate, and \\*no\\* more.'],
  ['Values:\n - `"A"` is one\n   of two.\n - `"B"`', 'Values:\n\n- `"A"` is one of two.\n- `"B"`'],
  ['``a ` b`` and ` alone', '`` a ` b `` and \\` alone'],
  ['[run](command:quit) `[run](command:quit)`', '\\[run\\](`command:quit`) `[run](command:quit)`'],
  ['kim@example.com`<b>`', '`kim@example.com` `<b>`'],
])('%j', (description, markdown) => {
  expect(descriptionAsMarkdown(description)).toBe(markdown);
});
