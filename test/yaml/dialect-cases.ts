// What kubectl makes of a text. parse.test.ts holds our reading to these, and kubectl.cluster.test.ts holds kubectl's.
const typed = (value, ...spellings) => spellings.map((text) => [`v: ${text}`, value]);
const strings = (...spellings) => spellings.map((text) => [`v: ${text}`, text]);

/** The text, and the value of its key `v`. */
export const ACCEPTED = [
  ...typed(true, 'y', 'yes', 'On', 'TRUE'),
  ...typed(false, 'n', 'NO', 'off'),
  ...typed(15, '15', '+15', '0o17', '017', '0xF', '0b1111', '1_5', '15.0', '1.5e1', '!!int "15"'),
  ...typed(89, '089'),
  ...typed(-0.5, '-.5'),
  ...strings(
    'yEs',
    '2024-01-31',
    '2024-01-31T10:00:00Z',
    '22:22',
    '1.2.3',
    '123e4567',
    '0xFFFFFFFFFFFFFFFFF',
    '_1',
    '=',
  ),
  ...typed('80', '"80"', '!!str 80', '!vault 80'),
  ['v: [~, null]', [null, null]],
  ['v: {on: a, 0x10: b}', { true: 'a', 16: 'b' }],
  ['v: 1\nv: 2', 2],
  ['a: &a [1]\nv: *a', [1]],
  ['a: &a {p: 1, q: 1}\nv:\n  <<: *a\n  p: 2', { p: 2, q: 1 }],
  ['a: &a {p: 1}\nv:\n  p: 2\n  <<: *a', { p: 1 }],
  ['a: &a {p: 1}\nb: &b {p: 2, q: 2}\nv:\n  <<: [*a, *b]', { p: 1, q: 2 }],
  ['v:\n  "<<": {p: 1}', { '<<': { p: 1 } }],
  ["v:\n  p: \"one\ntwo\n\nthree\"\n  q: 'it''s\nso'", { p: 'one two\nthree', q: "it's so" }],
  ['v:\n  p: [\n  a, # first\n  b\n]\n  q: 1', { p: ['a', 'b'], q: 1 }],
  ['v: [cat, -]', ['cat', '-']],
  ['v:\n|\n  text\n', 'text\n'],
  ['v: "a"#note', 'a'],
  ['v:\t[\n\t1]', [1]],
  ['v:\r\n  p: |\r\n    a\r\n    b\r\n  q: c\r\n', { p: 'a\nb\n', q: 'c' }],
  ['a: 1\rv: 2', 2],
  ['v: 1\n...\nignored: [', 1],
];

/** The text, and part of our message. */
export const REFUSED = [
  ['v: a: b', 'Quote it'],
  ['v:\n  p: 1\n q: 2', 'same column'],
  ['v:\n\tp: 1', 'not tabs'],
  ['v:\n  - a\n\t\n  - b', 'not tabs'],
  ['v:\n  -\ta', 'not tabs'],
  ['v: "open', 'closing'],
  ['v: [a', 'end with a ]'],
  ['v: "\\d"', 'escape'],
  ['v: "\\/"', 'escape'],
  ['v: a\x1bb', 'U+001B'],
  ['v: *nowhere', 'No anchor'],
  ['v: &self [*self]', 'No anchor'],
  ['v: [*]', 'must be quoted'],
  ['v:\n  p: 1\n  q:2\nw: 1', 'a colon and a space'],
  ['v:\n  <<: 1', 'Only maps'],
  ['v: {[a]: 1}', 'A key must be'],
  ['v: .inf', 'JSON cannot carry'],
  ['v: 1\n--- text', 'only a comment after ---'],
];
