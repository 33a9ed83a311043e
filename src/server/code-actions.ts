import {
  type ClientCapabilities,
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  Command,
  type Range,
} from 'vscode-languageserver';
import type { Finding, Fix } from '../model/finding';
import { groupBy } from '../model/group-by';
import { SERVER_COMMANDS } from '../protocol';
import type { OpenDocument } from '../state/window/documents';
import type { Session } from '../state/session';
import { diagnosticOf } from './display/diagnostic';

export const FIX_ALL = `${CodeActionKind.SourceFixAll}.kubeTriage`;

/** How long the light bulb in a log waits for the cluster before it shows what is known. */
const QUICK_FIX_TIMEOUT_MS = 3000;

export async function codeActions(
  session: Session,
  { textDocument, range, context: { only } }: CodeActionParams,
  capabilities: ClientCapabilities,
): Promise<CodeAction[]> {
  const document = session.documents.get(textDocument.uri);
  const asksFor = (kind: string): boolean => only?.some((asked) => `${kind}.`.startsWith(`${asked}.`)) ?? false;
  const wantsQuickFixes = !only?.length || asksFor(CodeActionKind.QuickFix);
  if (document?.kind === 'log') return wantsQuickFixes ? logActions(session, document, range, capabilities) : [];
  if (document?.kind !== 'manifest') return [];
  return [
    ...(wantsQuickFixes ? await manifestActions(session, document, range) : []),
    ...(asksFor(FIX_ALL) ? await fixAllActions(session, document) : []),
  ];
}

async function manifestActions({ manifests }: Session, document: OpenDocument, range: Range): Promise<CodeAction[]> {
  const findings = await manifests.withMarkerFixes(document, manifests.findingsAt(document, range));
  const fixes = findings.flatMap((finding) =>
    (finding.fixes ?? []).map((fix, index) => {
      const { [document.canonicalUri]: own = [], ...others } = fix.edits;
      // A fix that reaches other files is a command, so that the user is shown each of them.
      if (Object.keys(others).length > 0) return commandAction(finding, fixCommand(document, finding, fix));
      const edit = { changes: { [document.buffer.uri]: [...own] } };
      // A value may do more in its chart than this finding shows, and only fix-all tries an edit out on the renderer.
      const isPreferred = fix.safe && index === 0 && !finding.rendering;
      return { ...quickFix(finding, fix.title), isPreferred, edit, data: { id: fix.id } };
    }),
  );
  const ofEachCode = groupBy(findings, ({ code, range }) => [`${range?.start.line} ${code}`]);
  const ignores = [...ofEachCode.values()].flatMap(([finding]) => {
    const edit = finding && manifests.ignoreEdit(document, finding);
    if (!edit) return [];
    return {
      ...quickFix(finding, `Ignore ${finding.code} on this line`),
      edit: { changes: { [document.buffer.uri]: [edit] } },
    };
  });
  return [...fixes, ...ignores];
}

async function fixAllActions({ manifests }: Session, document: OpenDocument): Promise<CodeAction[]> {
  const edits = await manifests.fixAll(document);
  const edit = { changes: { [document.buffer.uri]: edits } };
  return edits.length > 0 ? [{ title: 'Apply all safe Kube Triage fixes', kind: FIX_ALL, edit }] : [];
}

async function logActions(
  { logs, workspace }: Session,
  document: OpenDocument,
  range: Range,
  capabilities: ClientCapabilities,
): Promise<CodeAction[]> {
  const findings = await logs.confirmedAt(document, range, QUICK_FIX_TIMEOUT_MS);
  return findings.flatMap((finding) => {
    const { fixes = [], related = [] } = finding;
    const jumps = (capabilities.window?.showDocument?.support ? related : []).map(({ uri, range }) =>
      Command.create(`Go to ${workspace.nameOf(uri)}:${range.start.line + 1}`, SERVER_COMMANDS.showPlace, {
        uri,
        range,
      }),
    );
    const commands = [...fixes.map((fix) => fixCommand(document, finding, fix)), ...jumps];
    return commands.map((command) => commandAction(finding, command));
  });
}

function fixCommand({ buffer }: OpenDocument, finding: Finding, fix: Fix): Command {
  return Command.create(fix.title, SERVER_COMMANDS.applyFix, { id: finding.id, document: buffer.uri }, fix.id);
}

function commandAction(finding: Finding, command: Command): CodeAction {
  return { ...quickFix(finding, command.title), command };
}

function quickFix(finding: Finding, title: string): CodeAction {
  return { title, kind: CodeActionKind.QuickFix, diagnostics: [diagnosticOf(finding)] };
}
