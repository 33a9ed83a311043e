import { lineEndAt, type SpanEdit } from '../text';
import type { YamlDocument, YamlEntry, YamlScalar } from '../tree';
import { scalarText } from './render';
import { styleOf } from './style';

/** A string keeps the quotes of the one that it replaces. An alias is replaced where it stands, not at its anchor. */
export function replaceScalar(document: YamlDocument, node: YamlScalar, value: string | number | boolean): SpanEdit {
  const { start, end } = node.span;
  const always = styleOf(document).json || node.style === 'single' || node.style === 'double';
  const text = scalarText(value, { mark: node.style === 'single' ? "'" : '"', always });
  if (start === end) return { start, end, text: `${/[:-]/.test(document.text.charAt(start - 1)) ? '' : ':'} ${text}` };
  const header = node.style === 'block' ? document.text.slice(start, lineEndAt(document.text, start)) : '';
  return { start, end, text: text + (node.alias ? '' : (/ #.*/.exec(header)?.[0] ?? '')) };
}

/**
 * Two insertions, so that no edit repeats the value, which may be a password. A number or a boolean needs no escapes.
 */
export function quoteScalar({ span: { start, end } }: YamlScalar): [SpanEdit, SpanEdit] {
  return [
    { start, end: start, text: '"' },
    { start: end, end, text: '"' },
  ];
}

export function renameKey({ text }: YamlDocument, { keySpan }: YamlEntry, key: string): SpanEdit {
  const first = text.charAt(keySpan.start);
  return { ...keySpan, text: scalarText(key, { mark: first === "'" ? "'" : '"', always: /["']/.test(first) }) };
}
