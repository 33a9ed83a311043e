import { lineEndAt, type SpanEdit } from '../text';
import type { YamlDocument, YamlEntry, YamlScalar } from '../tree';
import { scalarText } from './render';
import { styleOf } from './style';

/** A type's tag at the end of the text before a scalar. An anchor may stand between the two. */
const TYPE_TAG = /(?<=[\s[{,])!!(?:str|int|float|bool|null) +(?=(?:&\S+ +)?$)/;
const TAG_REACH = 100;

/** A string keeps the quotes of the one that it replaces. An alias is replaced where it stands, not at its anchor. */
export function replaceScalar(document: YamlDocument, node: YamlScalar, value: string | number | boolean): SpanEdit[] {
  const { start, end } = node.span;
  const untagged = typeof value === typeof node.value ? [] : removeTag(document, node);
  const always = styleOf(document).json || node.style === 'single' || node.style === 'double';
  const text = scalarText(value, { mark: node.style === 'single' ? "'" : '"', always });
  if (start === end)
    return [{ start, end, text: `${/[:-]/.test(document.text.charAt(start - 1)) ? '' : ':'} ${text}` }];
  const header = node.style === 'block' ? document.text.slice(start, lineEndAt(document.text, start)) : '';
  return [...untagged, { start, end, text: text + (node.alias ? '' : (/ #.*/.exec(header)?.[0] ?? '')) }];
}

/**
 * Two insertions, so that no edit repeats the value, which may be a password. A number or a boolean needs no escapes.
 */
export function quoteScalar(document: YamlDocument, node: YamlScalar): SpanEdit[] {
  const { start, end } = node.span;
  const quotes = node.style === 'plain' ? [start, end].map((at) => ({ start: at, end: at, text: '"' })) : [];
  return [...removeTag(document, node), ...quotes];
}

/** A tag decides the type, whatever the quotes. */
function removeTag({ text }: YamlDocument, { span }: YamlScalar): SpanEdit[] {
  const from = Math.max(0, span.start - TAG_REACH);
  const tag = TYPE_TAG.exec(text.slice(from, span.start));
  return tag ? [{ start: from + tag.index, end: from + tag.index + tag[0].length, text: '' }] : [];
}

export function renameKey({ text }: YamlDocument, { keySpan }: YamlEntry, key: string): SpanEdit {
  const first = text.charAt(keySpan.start);
  return { ...keySpan, text: scalarText(key, { mark: first === "'" ? "'" : '"', always: /["']/.test(first) }) };
}
