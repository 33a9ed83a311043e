import {
  type CompletionItem,
  CompletionItemKind,
  CompletionItemTag,
  type CompletionList,
  type Hover,
  type Location,
  MarkupKind,
  type Position,
  type Range,
  type TextDocumentPositionParams,
} from 'vscode-languageserver';
import { escapeMarkdown, findingAsMarkdown } from '../diagnostics/text/markdown';
import type { Session } from '../state/session';

/** How long the hover in a log waits for the cluster before it shows what is known. */
const HOVER_TIMEOUT_MS = 500;

export async function completions(
  session: Session,
  { textDocument, position }: TextDocumentPositionParams,
): Promise<CompletionItem[] | CompletionList> {
  const document = session.documents.get(textDocument.uri);
  if (document?.kind !== 'manifest') return [];
  const found = await session.manifests.complete(document, position);
  const items = found.items.map(
    ({ label, kind, detail, description, deprecated, range, text }, index): CompletionItem => ({
      label,
      kind: kind === 'field' ? CompletionItemKind.Property : CompletionItemKind.EnumMember,
      detail,
      documentation: description,
      tags: deprecated ? [CompletionItemTag.Deprecated] : undefined,
      sortText: String(index).padStart(5, '0'),
      textEdit: { range, newText: text },
    }),
  );
  return found.isIncomplete ? { items, isIncomplete: true } : items;
}

export async function definitions(
  session: Session,
  { textDocument, position }: TextDocumentPositionParams,
): Promise<Location[]> {
  const document = session.documents.get(textDocument.uri);
  const found = document?.kind === 'manifest' ? await session.manifests.definitions(document, position) : [];
  return found.map(({ uri, range }) => ({ uri, range }));
}

export async function hover(
  session: Session,
  { textDocument, position }: TextDocumentPositionParams,
): Promise<Hover | undefined> {
  const document = session.documents.get(textDocument.uri);
  if (document?.kind === 'log') {
    const findings = await session.logs.confirmedAt(document, { start: position, end: position }, HOVER_TIMEOUT_MS);
    const value = findings
      .map((finding) => findingAsMarkdown(finding, covers(finding.range, position) ? 'beside-diagnostic' : 'hover'))
      .join('\n\n---\n\n');
    return value ? { contents: { kind: MarkupKind.Markdown, value } } : undefined;
  }
  const text = document?.kind === 'manifest' ? await session.manifests.hover(document, position) : undefined;
  if (!text) return undefined;
  const value = [`**${escapeMarkdown(text.heading)}**`, ...text.paragraphs.map(escapeMarkdown)].join('\n\n');
  return { range: text.range, contents: { kind: MarkupKind.Markdown, value } };
}

function covers(range: Range | undefined, { line, character }: Position): boolean {
  if (!range || line < range.start.line || line > range.end.line) return false;
  return line > range.start.line || character >= range.start.character;
}
