import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseYaml } from '../../../../src/yaml/parse/parse';
import { applyFix, findingsOf, objectOf } from '../../../support/screen';
import { checkBuiltIn, checkCustom } from './checks';
import { EXAMPLES, widget, widgetSchema } from './widget';

const checkWidget = checkCustom(widgetSchema());

const slip = fc.oneof(
  fc.tuple(
    fc.constant('text'),
    fc.oneof(fc.integer().map(String), fc.constantFrom('yes', 'Off', '1.10', '0o17', '1_000', '1e3')),
  ),
  fc.tuple(
    fc.constant('count'),
    fc.tuple(fc.integer(), fc.constantFrom('"', "'")).map(([n, quote]) => quote + n + quote),
  ),
  fc.tuple(fc.constantFrom('flag'), fc.constantFrom('"true"', "'false'")),
  fc.tuple(fc.constantFrom('mode'), fc.constantFrom('fast', '"SAFE"', "'Sfae'")),
  fc.tuple(fc.constantFrom('Ratio', '"raito"', "'ratioo'"), fc.constant('1')),
  fc.tuple(fc.constant('known'), fc.constantFrom('{a: b}', '{}')),
);
const HEAD = ['apiVersion: shop.example/v1', 'kind: Widget'];
const layout = fc.constantFrom(
  (key, value) => `# above\n${HEAD.join('\n')}\n${key}: ${value} # beside é😀\n# below\n`,
  (key, value) => `# above\r\n${HEAD.join('\r\n')}\r\n${key}:\r\n  # beside\r\n  ${value}\r\n`,
  (key, value) => `# above\n{${HEAD.join(', ')}, ${key}: ${value}} # beside\n`,
  (key, value) => `${HEAD.join('\n')}\n${key}: &shared ${value} # beside\n`,
);

test('a fix parses, keeps every comment, and leaves nothing to find or fix', () => {
  const check = (text) => {
    const { document } = parseYaml(text).documents[0];
    expect(document.errors).toEqual([]);
    return findingsOf(checkWidget, undefined, text);
  };
  fc.assert(
    fc.property(slip, layout, ([key, value], write) => {
      const text = write(key, value);
      const [{ fixes }] = check(text);
      const fixed = applyFix(text, fixes[0]);
      expect(check(fixed)).toEqual([]);
      expect(fixed.match(/#.*\r?\n/g).sort()).toEqual(text.match(/#.*\r?\n/g).sort());
    }),
    { numRuns: 300 },
  );
});

test('any value in any field gives findings that each lie within one line', () => {
  const field = fc.constantFrom(...Object.keys(EXAMPLES), 'metadata', 'spec');
  fc.assert(
    fc.property(field, fc.jsonValue({ maxDepth: 3 }), (key, value) => {
      const manifest = objectOf(widget(`${key}: ${JSON.stringify(value, null, 2).replaceAll('\n', '\n ')}`));
      for (const { path, on } of [
        ...checkWidget(manifest),
        ...checkBuiltIn({ ...manifest, apiVersion: 'v1', kind: 'Pod' }),
      ]) {
        expect(manifest.origin.textOf(manifest.origin.spanAt(path, on))).toMatch(/^[^\n]+$/);
      }
    }),
    { numRuns: 500 },
  );
});
