import type { Problem } from '../../model/rule';
import type { Span } from '../../yaml/text';
import type { WrittenObject } from './objects';

/** A problem with the object that it was found in, which for a template may be one of several in the same text. */
export interface WrittenProblem extends Problem {
  readonly object: WrittenObject;
  readonly span: Span;
}

export function writtenProblems(object: WrittenObject, problems: readonly Problem[]): WrittenProblem[] {
  return problems.map((problem) => ({ ...problem, object, span: object.origin.spanAt(problem.path, problem.on) }));
}

/** Equal for the same problem in two readings of one text. */
export function placeOf({ code, span, facts }: WrittenProblem): string {
  return `${code} ${span.start} ${span.end} ${facts?.field ?? ''}`;
}
