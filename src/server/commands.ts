import { type ExecuteCommandParams, type Location, MessageType } from 'vscode-languageserver';
import { plural } from '../diagnostics/text/plural';
import { describeCounts, describeReasons } from '../jobs/check/summary';
import { ExpectedError } from '../model/errors';
import { type FindingAddress, type Question, SERVER_COMMANDS } from '../protocol';
import type { Session } from '../state/session';
import { Lines, type Position, type Range, type TextEdit } from '../yaml/text';
import { answerInBrief } from './display/answer-report';
import type { EditorRequests } from './editor-requests';

const START = { line: 0, character: 0 };
const STOPPED = { cancelled: 'Cancelled.', switched: 'Stopped, because the cluster was switched.' };

/** A command over the whole workspace resolves to a sentence on how it went. */
export async function executeCommand(
  session: Session,
  { command, arguments: args = [] }: ExecuteCommandParams,
  editor: EditorRequests,
): Promise<string | undefined> {
  switch (command) {
    case SERVER_COMMANDS.checkWorkspace:
      return checkWorkspace(session, editor);
    case SERVER_COMMANDS.fixWorkspace:
      return fixWorkspace(session, editor);
    case SERVER_COMMANDS.applyFix:
      if (!args[0] || !args[1]) throw new ExpectedError(`${command} takes a finding's address and a fix's id.`);
      await applyFix(session, editor, ...(args as [FindingAddress, string]));
      return undefined;
    case SERVER_COMMANDS.showPlace:
      if (!args[0]) throw new ExpectedError(`${command} takes a location.`);
      await editor.showPlace(...(args as [Location]));
      return undefined;
    case SERVER_COMMANDS.why:
      if (!(args[0] as Partial<Question> | undefined)?.subject) throw new ExpectedError(`${command} takes a subject.`);
      await editor.showMessage(MessageType.Info, answerInBrief(await session.questions.explain(args[0] as Question)));
      return undefined;
    default:
      throw new ExpectedError(`Kube Triage has no command ${command}.`);
  }
}

async function checkWorkspace({ workspaceCheck, whyNotRendered }: Session, editor: EditorRequests): Promise<string> {
  const run = await editor.withProgress('Checking manifests', (progress) => workspaceCheck.checkAll(progress));
  if (run.stopped) return STOPPED[run.stopped];
  const total = run.results.reduce((sum, count) => sum + count, 0);
  const summary = `Kube Triage checked ${plural(run.results.length, 'file')}: ${plural(total, 'finding')}.`;
  const objects = run.count.summary;
  const faults = [...run.faults].map((fault) => `Some files were not checked: ${fault}`);
  const notes = [describeCounts(objects), ...describeReasons(objects), ...faults, whyNotRendered];
  return [`${summary}${skippedNote(run)}`, ...notes].filter(Boolean).join(' ');
}

async function fixWorkspace({ workspaceCheck }: Session, editor: EditorRequests): Promise<string> {
  const run = await editor.withProgress('Working out fixes', (progress) => workspaceCheck.fixAll(progress));
  if (run.stopped) return `${STOPPED[run.stopped]} Nothing was changed.`;
  const changes = run.results.filter(({ edits }) => edits.length > 0);
  if (changes.length === 0) return `Kube Triage found nothing that it can fix without guessing.${skippedNote(run)}`;
  const { applied } = await editor.applyEdit('Safe Kube Triage fixes', changes, { preview: true });
  return `${applied ? 'The fixes that you chose are applied.' : 'Nothing was changed.'}${skippedNote(run)}`;
}

function skippedNote({ skipped }: { readonly skipped: number }): string {
  return skipped > 0 ? ` A bug in Kube Triage made it skip ${plural(skipped, 'file')}.` : '';
}

/** Shows each changed file, unsaved, and says how the change gets to the cluster. */
async function applyFix(session: Session, editor: EditorRequests, address: FindingAddress, id: string): Promise<void> {
  const { finding, fix } = await session.resolveFix(address, id);
  if (!finding) return editor.showMessage(MessageType.Info, 'That finding is no longer there.');
  if (!fix) {
    const lead = finding.fixes?.length ? 'That fix no longer fits the files.' : 'There is nothing more to add.';
    return editor.showMessage(MessageType.Info, [lead, ...(finding.evidence?.slice(-1) ?? [])].join(' '));
  }
  const { applied, failureReason } = await editor.applyEdit(fix.title, fix.changes);
  if (!applied) {
    const reason = failureReason ?? 'a file has changed or is read-only.';
    return editor.showMessage(MessageType.Warning, `The editor did not take the edit: ${reason}`);
  }
  for (const { uri, edits } of fix.changes.toReversed()) await editor.showPlace({ uri, range: firstChange(edits) });
  const uris = fix.changes.map(({ uri }) => uri);
  if (fix.applyStep) await editor.showApplyStep(fix.applyStep, uris);
}

/** The range of the topmost edit's text once it is applied, without the white space around it. */
function firstChange(edits: readonly TextEdit[]): Range {
  const [first] = edits.toSorted(
    ({ range: a }, { range: b }) => a.start.line - b.start.line || a.start.character - b.start.character,
  );
  if (!first) return { start: START, end: START };
  const {
    range: { start },
    newText,
  } = first;
  const after = (offset: number): Position => {
    const { line, character } = new Lines(newText).positionAt(offset);
    return { line: start.line + line, character: line === 0 ? start.character + character : character };
  };
  return { start: after(newText.length - newText.trimStart().length), end: after(newText.trimEnd().length) };
}
