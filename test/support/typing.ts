import fc from 'fast-check';

const TYPED = [
  ...['x', 'type', 'default', 'metadata', '7', ':', ': ', ' ', '  ', '\n', '\n  ', '\n      ', '\t', '- ', '#', ' # a'],
  ...['"', "'", '|', '>', '[', ']', '{', '}', '&a ', '*a', '<<', '!!str ', '? ', '${A}', '[${A}]', '\\', '\r\n', '---'],
];

/** Edits as they come from a keyboard: most of them at an end of a line, and the next one often at the same place. */
export const edits = fc.array(
  fc.record({
    line: fc.option(fc.nat(), { freq: 2 }),
    place: fc.oneof(fc.constantFrom('start', 'indent', 'colon', 'end', 'end'), fc.nat()),
    change: fc.oneof(
      fc.record({ typed: fc.constantFrom(...TYPED), deleted: fc.constantFrom(0, 0, 1, 2) }),
      fc.constantFrom('backspace', 'delete line', 'repeat line', 'undo'),
      fc.record({ newLine: fc.constantFrom('typ', 'nullable: 1', 'default: 1', 'required: [a]', '# a', 'a:', '- a') }),
    ),
  }),
  { minLength: 1, maxLength: 5 },
);

/** The text after each of the edits. */
export function versionsOf(original, some) {
  let [text, line] = [original, 0];
  return some.map(({ line: chosen, place, change }) => {
    const lines = text.split('\n');
    line = (chosen ?? line) % lines.length;
    const own = lines[line];
    const indent = own.search(/[^ ]|$/);
    const columns = { start: 0, indent, colon: own.search(/:|$/), end: own.search(/\r?$/) };
    const column = columns[place] ?? place % (own.length + 1);
    const at = lines.slice(0, line).reduce((sum, { length }) => sum + length + 1, column);
    if (change === 'undo') text = original;
    else if (change === 'backspace') text = text.slice(0, Math.max(0, at - 1)) + text.slice(at);
    else if (change === 'delete line') text = lines.toSpliced(line, 1).join('\n');
    else if (change === 'repeat line') text = lines.toSpliced(line, 0, own).join('\n');
    else if (change.newLine) text = lines.toSpliced(line, 0, ' '.repeat(indent) + change.newLine).join('\n');
    else text = text.slice(0, at) + change.typed + text.slice(at + change.deleted);
    return text;
  });
}
