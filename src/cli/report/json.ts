import { nameOf } from '../io/command-files';
import { type Report, type Reported, withSymptoms } from './report';

export function jsonReport({ findings, failures, details }: Report): object {
  return { findings: withSymptoms(findings).map(jsonFinding), ...details, ...(failures.length > 0 && { failures }) };
}

function jsonFinding(finding: Reported): object {
  const { code, severity, message, title, file, range, object, log, history, facts, state, causedBy } = finding;
  return {
    code,
    severity,
    message,
    title,
    file,
    ...(range && {
      line: range.start.line + 1,
      column: range.start.character + 1,
      endLine: range.end.line + 1,
      endColumn: range.end.character + 1,
    }),
    object,
    container: log?.container,
    previous: log?.previous,
    count: history?.count,
    firstSeen: timeOf(history?.firstSeen),
    lastSeen: timeOf(history?.lastSeen),
    sample: history?.sample,
    facts,
    state,
    causedBy,
    explanation: finding.explanation,
    evidence: finding.evidence,
    related: finding.related?.map(({ uri, range, message }) => ({
      file: nameOf(uri),
      line: range.start.line + 1,
      message,
    })),
    fixes: finding.fixes?.map(({ title, safe, edits, newDocument }) => {
      return { title, safe, files: Object.keys(edits).map(nameOf), newDocument };
    }),
  };
}

export function timeOf(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : new Date(ms).toISOString();
}
