import {
  type CompletionItem,
  CompletionItemKind,
  CompletionItemTag,
  type Hover,
  MarkupKind,
  type Position,
  type Range,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { complete } from '../assist/completion';
import { describeAt } from '../assist/hover';
import { escapeMarkdown } from '../diagnostics/text/markdown';
import type { Span } from '../yaml/text';
import type { OpenManifests } from './open-manifests';

export function manifestCompletions(
  manifests: OpenManifests,
  document: TextDocument,
  position: Position,
): CompletionItem[] {
  const verdict = manifests.check(document);
  if (!verdict) return [];
  const completions = complete(verdict.checked.file, document.offsetAt(position), verdict.triage.manifests.target);
  return completions.map(({ label, kind, detail, description, deprecated, span, text }, index) => ({
    label,
    kind: kind === 'field' ? CompletionItemKind.Property : CompletionItemKind.EnumMember,
    detail,
    documentation: description,
    tags: deprecated ? [CompletionItemTag.Deprecated] : undefined,
    sortText: String(index).padStart(5, '0'),
    textEdit: { range: rangeOf(document, span), newText: text },
  }));
}

export function manifestHover(manifests: OpenManifests, document: TextDocument, position: Position): Hover | undefined {
  const verdict = manifests.check(document);
  const hover =
    verdict && describeAt(verdict.checked.file, document.offsetAt(position), verdict.triage.manifests.target);
  if (!hover) return undefined;
  const value = [`**${escapeMarkdown(hover.heading)}**`, ...hover.paragraphs.map(escapeMarkdown)].join('\n\n');
  return { range: rangeOf(document, hover.span), contents: { kind: MarkupKind.Markdown, value } };
}

function rangeOf(document: TextDocument, { start, end }: Span): Range {
  return { start: document.positionAt(start), end: document.positionAt(end) };
}
