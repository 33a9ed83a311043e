import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toYaml } from '../../../../../src/yaml/edit/render';
import { parseYaml } from '../../../../../src/yaml/parse/parse';
import { valueOf } from '../../../../../src/yaml/value';
import { notesIn, writeInStyle, yamlStyles } from '../../../../support/yaml-styles';
import { migrated, OUTDATED } from './outdated';

const read = (text) => parseYaml(text).documents[0].document;

test.each(OUTDATED)('$apiVersion $kind $metadata.name migrates alike in every style', (object) => {
  const expected = valueOf(read(migrated(toYaml(object))).root);
  expect(expected.apiVersion).not.toBe(object.apiVersion);
  fc.assert(
    fc.property(yamlStyles, (style) => {
      const before = writeInStyle(object, style);
      const after = migrated(before);
      const { root, errors, overridden } = read(after);
      expect({ errors, overridden, value: valueOf(root), notes: notesIn(after) }, `${before}\n=>\n${after}`).toEqual({
        errors: [],
        overridden: [],
        value: expected,
        notes: notesIn(before),
      });
      expect(migrated(after)).toBe(after);
      if (style.eol === '\r\n' && before.includes('\n')) expect(after).not.toMatch(/[^\r]\n/);
      if (style.form.endsWith('json')) expect(JSON.parse(after)).toEqual(expected);
    }),
    { numRuns: 30 },
  );
});
