import fc from 'fast-check';
import { expect, test } from 'vitest';
import { phraseOf, phrasesOf } from '../../../../src/diagnostics/logs/matching/literals';
import { PhraseIndex } from '../../../../src/diagnostics/logs/matching/phrases';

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

test('the index finds the same after it has fitted itself to a long log', () => {
  const phrases = ['four', 'fives', 'the plan is empty', 'the plan has no window'];
  const index = new PhraseIndex(phrases.map((phrase) => [phrase, phrase]));
  for (let line = 0; line < 300; line++) expect(index.find('the plan is there. '.repeat(100))).toBeUndefined();
  for (const before of ['', '.', '..']) expect(index.find(before + phrases.join(', '))).toEqual(phrases);
});

test('a short phrase is found at either end of a text, and at any distance from its start', () => {
  for (const phrase of ['four', 'fives', 'sixish']) {
    const index = new PhraseIndex([[phrase, phrase]]);
    for (const before of ['', '.', '..', '...']) expect(index.find(before + phrase)).toEqual([phrase]);
    expect(index.find(phrase.slice(0, -1))).toBeUndefined();
  }
});

test.each([
  [/no matches for (?<kind>a much longer text|b) in/, 'no matches for'],
  [/caches? to sync/, 'to sync'],
  [/dial\s+tcp [a-z ()]{1,30}x/, 'dial'],
  [/can't "(\w+)" not found/, '" not found'],
])('the phrase of %s', (pattern, phrase) => {
  expect(phraseOf(pattern)).toBe(phrase);
});

test.each([
  [/(?:ailed|nable) to \w/, ['ailed to', 'nable to']],
  [/(?:ailed|nable)? to be/, ['to be']],
  [/dial(?! (?:a much longer text|another long text))/, ['dial']],
])('the phrases of %s', (pattern, phrases) => {
  expect(phrasesOf(pattern)).toEqual(phrases);
});

test('refuses a pattern that could match without its phrase', () => {
  expect(() => phraseOf(/one thing|another/)).toThrow('no phrase');
  expect(() => phraseOf(/one thing/i)).toThrow('no phrase');
  expect(() => new PhraseIndex([['EOF', 1]])).toThrow('shorter');
});
