import { maskSecrets } from '../../diagnostics/text/secrets';
import type { Fix, RenderingName } from '../../model/finding';
import type { Range } from '../../yaml/text';
import { nameOf } from '../io/command-files';
import { type Report, type Reported, withSymptoms } from './report';

export function jsonReport(report: Report): object {
  const { findings, failures, unchecked = [], notDryRun = [], unread, summary, baseline, details } = report;
  return {
    findings: withSymptoms(findings).map(jsonFinding),
    summary,
    baseline,
    ...details,
    ...(unchecked.length > 0 && { unrendered: unchecked }),
    ...(notDryRun.length > 0 && { notDryRun }),
    unread,
    ...(failures.length > 0 && { failures }),
  };
}

function jsonFinding(finding: Reported): object {
  const { id, code, severity, message, title, file, range, object, log, history, facts, state, causedBy } = finding;
  return {
    id,
    code,
    severity,
    message,
    title,
    file,
    ...(range && jsonRange(range)),
    object,
    rendering: finding.rendering && jsonRendering(finding.rendering),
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
    fixes: finding.fixes?.map(jsonFix),
  };
}

function jsonFix({ id, title, safe, edits: byUri, newDocument, confidential }: Fix): object {
  const edits = Object.entries(byUri).flatMap(([uri, some]) =>
    some.map(({ range, newText }) => ({ file: nameOf(uri), ...jsonRange(range), newText })),
  );
  // Masking would make an edit wrong, so edits that may repeat a secret are left out.
  const isWithheld = confidential === true || edits.some(({ newText }) => maskSecrets(newText) !== newText);
  const files = Object.keys(byUri).map(nameOf);
  return { id, title, safe, files, ...(isWithheld ? { editsWithheld: true } : { edits }), newDocument };
}

function jsonRendering({ declaredIn, ...name }: RenderingName): object {
  const source =
    'chart' in name
      ? { chart: nameOf(name.chart), values: name.values.map(nameOf) }
      : { kustomization: nameOf(name.kustomization) };
  return { ...source, declaredIn: declaredIn && nameOf(declaredIn) };
}

function jsonRange({ start, end }: Range): object {
  return { line: start.line + 1, column: start.character + 1, endLine: end.line + 1, endColumn: end.character + 1 };
}

export function timeOf(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : new Date(ms).toISOString();
}
