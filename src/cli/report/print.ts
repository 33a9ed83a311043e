import { complain, notice } from '../io/terminal';
import { jsonReport } from './json';
import { EXIT, type Format, gapsOf, type Report, withSymptoms } from './report';
import { sarifReport } from './sarif';
import { textReport } from './text';

/** Returns the exit status. */
export function printReport(report: Report, format: Format): number {
  const output =
    format === 'text'
      ? (report.text ?? textReport(report))
      : stringify((format === 'json' ? jsonReport : sarifReport)(report));
  if (output) process.stdout.write(`${output}\n`);
  for (const reason of gapsOf(report)) notice(`Unchecked: ${reason}`);
  for (const failure of report.failures) complain(failure);
  if (report.failures.length > 0) return EXIT.notDone;
  const failing = report.failsOnWarning ? ['error', 'warning'] : ['error'];
  return withSymptoms(report.findings).some(({ severity }) => failing.includes(severity)) ? EXIT.errors : EXIT.clean;
}

/** JSON.stringify leaves the 8-bit controls as they are, and a terminal obeys those too. */
function stringify(value: object): string {
  return JSON.stringify(value, undefined, 2).replace(
    /[\x7f-\x9f\p{Bidi_Control}]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
