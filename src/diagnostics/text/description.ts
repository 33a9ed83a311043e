import { code, escapeMarkdown, inert } from './markdown';

const CODE_SPAN = /(?<!`)(`+)(?!`)(.{1,500}?)(?<!`)\1(?!`)/gs;
const BULLET = /\n[ \t]*[-*] +/;

/** A schema's description, which is a stranger's text. Of its Markdown, only code spans and lists are kept. */
export function descriptionAsMarkdown(paragraph: string): string {
  const [lead = '', ...items] = `\n${paragraph}`.split(BULLET).map((part) => withCodeSpans(part.trim()));
  return [lead, items.map((item) => `- ${item}`).join('\n')].filter(Boolean).join('\n\n');
}

function withCodeSpans(text: string): string {
  // The split gives text, then the backticks and the content of a span, then text again.
  const parts = inert(text)
    .split(CODE_SPAN)
    .flatMap((part, index) => (index % 3 === 1 ? [] : index % 3 === 0 ? escapeMarkdown(part) : code(part)));
  // Two spans that touch would be read as one, with other ends.
  return parts.reduce((whole, part) => whole + (whole.endsWith('`') && part.startsWith('`') ? ' ' : '') + part);
}
