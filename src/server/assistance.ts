import {
  type ClientCapabilities,
  Command,
  type CompletionItem,
  CompletionItemKind,
  CompletionItemTag,
  type CompletionList,
  type Hover,
  InsertTextFormat,
  InsertTextMode,
  type Location,
  MarkupKind,
  type Position,
  type Range,
  type TextDocumentPositionParams,
} from 'vscode-languageserver';
import { paragraphsOf } from '../assist/hover';
import { descriptionAsMarkdown } from '../diagnostics/text/description';
import { escapeMarkdown, findingAsMarkdown } from '../diagnostics/text/markdown';
import type { Session } from '../state/session';

/** How long the hover in a log waits for the cluster before it shows what is known. */
const HOVER_TIMEOUT_MS = 500;

const ITEM_KINDS = {
  field: CompletionItemKind.Property,
  value: CompletionItemKind.EnumMember,
  snippet: CompletionItemKind.Snippet,
};

/** `suggestCommand` is the editor's own command that opens the list again. */
export async function completions(
  session: Session,
  { textDocument, position }: TextDocumentPositionParams,
  capabilities: ClientCapabilities,
  suggestCommand: string | undefined,
): Promise<CompletionItem[] | CompletionList> {
  const document = session.documents.get(textDocument.uri);
  if (document?.kind !== 'manifest') return [];
  const { snippetSupport, documentationFormat } = capabilities.textDocument?.completion?.completionItem ?? {};
  const found = await session.manifests.complete(document, position);
  const items = found.items.flatMap((item, index): CompletionItem | [] => {
    const { label, kind, detail, description, deprecated, range, leadsOn } = item;
    const snippet = snippetSupport ? item.snippet : undefined;
    const newText = snippet ?? item.text;
    if (newText === undefined) return [];
    return {
      label,
      kind: ITEM_KINDS[kind],
      detail,
      documentation:
        description && documentationFormat?.includes(MarkupKind.Markdown)
          ? { kind: MarkupKind.Markdown, value: paragraphsOf({ description }).map(descriptionAsMarkdown).join('\n\n') }
          : description,
      tags: deprecated ? [CompletionItemTag.Deprecated] : undefined,
      sortText: String(index).padStart(5, '0'),
      textEdit: { range, newText },
      ...(snippet && { insertTextFormat: InsertTextFormat.Snippet, insertTextMode: InsertTextMode.adjustIndentation }),
      command: leadsOn && suggestCommand ? Command.create('Suggest', suggestCommand) : undefined,
    };
  });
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
  const value = [`**${escapeMarkdown(text.heading)}**`, ...text.paragraphs.map(descriptionAsMarkdown)].join('\n\n');
  return { range: text.range, contents: { kind: MarkupKind.Markdown, value } };
}

function covers(range: Range | undefined, { line, character }: Position): boolean {
  if (!range || line < range.start.line || line > range.end.line) return false;
  return line > range.start.line || character >= range.start.character;
}
