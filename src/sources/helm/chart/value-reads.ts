import { codeOf, scanActions } from '../../../yaml/template/actions';
import type { Span } from '../../../yaml/text';

/** A `.Values.a.b` in a template. */
export interface ValueRead extends Span {
  /** From the top of its chart's values. */
  readonly path: readonly string[];
  /** It only decides an `if`, so what lies below the path is not read. */
  readonly isCondition: boolean;
}

/** `(.Values.a).b` is how charts guard against a missing `a`. */
const READ = /\.Values\b(?:\.AsMap\b)?((?:\)*\.\w+)*)/g;
/** With these, a condition looks inside the value. */
const LOOKS_INSIDE = /\b(hasKey|index|get|dig|keys|values|len|pluck|omit|pick|include|toYaml|toJson)\b|:?=/;

export function valueReadsIn(text: string): ValueRead[] {
  if (!text.includes('.Values')) return [];
  return scanActions(text).flatMap((action) => {
    const code = codeOf(text, action);
    const isCondition = /^(else )?if\b/.test(code) && !LOOKS_INSIDE.test(code);
    const reads = code ? text.slice(action.start, action.end).matchAll(READ) : [];
    return Array.from(reads, ({ index, 0: { length }, 1: chain = '' }) => {
      const start = action.start + index;
      return { start, end: start + length, path: chain.match(/\w+/g) ?? [], isCondition };
    });
  });
}
