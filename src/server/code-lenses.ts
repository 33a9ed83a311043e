import type { CodeLens, CodeLensParams } from 'vscode-languageserver';
import type { ObjectState } from '../diagnostics/health/objects/chain';
import { inert } from '../diagnostics/text/markdown';
import { shortened } from '../diagnostics/text/plain-text';
import { MAX_LIVE_OBJECTS, type PlacedState } from '../state/live-states';
import type { Session } from '../state/session';
import { clockTime, MARKS } from './display/answer-report';

const MAX_STATE_LENGTH = 80;
/** Whether these work shows only in other objects, which a lens does not read. */
const JUDGED_BY_OTHERS = ['Service', 'Ingress', 'CronJob'];

/** `command` is run with the lens's `Question`. */
export function codeLenses(session: Session, { textDocument }: CodeLensParams, command: string): CodeLens[] {
  const document = session.documents.get(textDocument.uri);
  return (document?.kind === 'manifest' ? session.liveStates.of(document) : []).map((placed) => {
    const start = { line: placed.line, character: 0 };
    const title = inert(titleOf(placed)).replace(/\s+/g, ' ');
    return { range: { start, end: start }, command: { title, command, arguments: [placed.question] } };
  });
}

function titleOf({ question: { context, subject }, state, readAt, writtenName }: PlacedState): string {
  if (!state) return `No live state from here on: a file shows it for ${MAX_LIVE_OBJECTS} objects`;
  const isUnjudged = state.health === 'healthy' && JUDGED_BY_OTHERS.includes(subject.kind);
  const name = subject.name === writtenName ? '' : `${subject.name}: `;
  return [
    `${isUnjudged ? '' : `${MARKS[state.health]} `}${name}${wordsOf(state)}`,
    `${context}, ${clockTime(readAt)}`,
    ...(state.health === 'failing' || state.health === 'progressing' ? ['Why?'] : []),
  ].join(' · ');
}

function wordsOf({ health, state }: ObjectState): string {
  return health === 'unknown' && state === 'forbidden'
    ? 'you may not read it'
    : shortened(inert(state), MAX_STATE_LENGTH);
}
