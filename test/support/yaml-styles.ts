// Writes one value in the many ways that people do, for property tests.
import fc from 'fast-check';
import { Document, isMap, isScalar, visit } from 'yaml';

export const yamlStyles = fc.record({
  form: fc.constantFrom('block', 'block', 'mixed', 'flow', 'json', 'one-line json'),
  indent: fc.constantFrom(2, 3, 4),
  indentSeq: fc.boolean(),
  defaultStringType: fc.constantFrom('PLAIN', 'PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE'),
  eol: fc.constantFrom('\n', '\r\n'),
  lastLineEnds: fc.boolean(),
  /** Decides which nodes get a comment, and in the mixed form which are in flow style. */
  choices: fc.array(fc.nat(5), { minLength: 7, maxLength: 23 }),
});

/** Each comment is `# note-N.`, with its own number. */
export function writeInStyle(value, { form, indent, eol, lastLineEnds, choices, ...options }) {
  const text = form.endsWith('json')
    ? JSON.stringify(value, undefined, form === 'json' ? (indent === 3 ? '\t' : indent) : undefined)
    : commented(value, form, choices).toString({
        indent,
        ...options,
        defaultKeyType: 'PLAIN',
        blockQuote: false,
        lineWidth: 0,
      });
  return (text.trimEnd() + (lastLineEnds ? '\n' : '')).replaceAll('\n', eol);
}

export function notesIn(text) {
  return [...new Set(text.match(/# note-\d+\./g))].sort();
}

function commented(value, form, choices) {
  const document = new Document(value, { version: '1.1', aliasDuplicateObjects: false });
  let count = 0;
  visit(document, {
    Node(place, node, path) {
      const choice = choices[count++ % choices.length];
      if (!isScalar(node))
        node.flow = form === 'flow' || node.items.length === 0 || (form === 'mixed' && path.length > 1 && choice < 2);
      if (!isScalar(node) || choice > 0) return;
      if (place !== 'key') node.comment = ` note-${count}.`;
      else if (isMap(path.at(-2)) && path.at(-2).items[0].key !== node) node.commentBefore = ` note-${count}.`;
    },
  });
  return document;
}
