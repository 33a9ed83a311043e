import { scanActions } from '../../../yaml/template/actions';
import { lineEndAt, lineStartAt, type Span } from '../../../yaml/text';

/**
 * The action that is printed onto the line of the key above it: `{{-` removes that line's end, and unlike `nindent`,
 * `indent` adds none. `printed` is the template's output, and `offset` the place of its syntax error.
 */
export function joiningAction(template: string, printed: string, offset: number): Span | undefined {
  const line = printed.slice(lineStartAt(printed, offset), lineEndAt(printed, offset));
  return scanActions(template).find(({ start, end }) => {
    if (!/^\{\{- [^]*\| *indent +\d+ *-?\}\}$/.test(template.slice(start, end))) return false;
    const above = template.slice(0, start).trimEnd();
    const key = above.slice(lineStartAt(above, above.length));
    return key.endsWith(':') && line.startsWith(`${key} `);
  });
}
