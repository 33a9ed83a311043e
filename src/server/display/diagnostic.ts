import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Diagnostic, DiagnosticSeverity, DiagnosticTag, type Range } from 'vscode-languageserver';
import type { Finding } from '../../model/finding';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};
const START: Range = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };
/** The page ships beside dist/, in the extension and in the npm package. */
const CODES_PAGE = pathToFileURL(join(__dirname, '../docs/codes.md')).href;

export function diagnosticOf(finding: Finding): Diagnostic {
  const { id, code, severity, message, range = START, history, state, related } = finding;
  const entries = history && history.count > 1 ? ` (${history.count} entries)` : '';
  return {
    source: 'kube-triage',
    code,
    codeDescription: { href: `${CODES_PAGE}#${code}` },
    severity: SEVERITIES[severity],
    message: `${state === 'resolved' ? 'Resolved: ' : ''}${message}${entries}`,
    range,
    tags: code === 'api-deprecated' && !history ? [DiagnosticTag.Deprecated] : undefined,
    relatedInformation: related?.map(({ uri, range, message }) => ({ location: { uri, range }, message })),
    data: { id },
  };
}
