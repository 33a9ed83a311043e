import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PhraseIndex, phraseOf } from '../../../../src/diagnostics/logs/matching/phrases';

test('the index agrees with includes', () => {
  const unit = fc.constantFrom('a', ' ', 'é');
  const phrases = fc.uniqueArray(fc.string({ unit, minLength: 4, maxLength: 9 }), { maxLength: 30 });
  fc.assert(
    fc.property(phrases, fc.string({ unit, minLength: 100, maxLength: 300 }), (all, text) => {
      const found = new PhraseIndex(all.map((phrase) => [phrase, phrase])).find(text) ?? [];
      expect(found.sort()).toEqual(all.filter((phrase) => text.includes(phrase)).sort());
    }),
  );
});

test.each([
  [/no matches for (?<kind>a much longer text|b) in/, 'no matches for'],
  [/caches? to sync/, 'to sync'],
  [/dial\s+tcp [a-z ()]{1,30}x/, 'dial'],
  [/can't "(\w+)" not found/, '" not found'],
])('the phrase of %s', (pattern, phrase) => {
  expect(phraseOf(pattern)).toBe(phrase);
});

test('refuses a pattern that could match without its phrase', () => {
  expect(() => phraseOf(/one thing|another/)).toThrow('no phrase');
  expect(() => phraseOf(/one thing/i)).toThrow('no phrase');
  expect(() => new PhraseIndex([['EOF', 1]])).toThrow('shorter');
});
