import { complain, notice } from '../io/terminal';
import { githubReport } from './github';
import { jsonReport } from './json';
import { EXIT, type Format, gapsOf, type Report, type Reported, withSymptoms } from './report';
import { textReport } from './text';

/** Returns the exit status. */
export async function printReport(report: Report, format: Format): Promise<number> {
  const output = await formatted(report, format);
  if (output) process.stdout.write(`${output}\n`);
  for (const reason of gapsOf(report)) notice(`Unchecked: ${reason}`);
  for (const failure of report.failures) complain(failure);
  if (report.failures.length > 0) return EXIT.notDone;
  const fails = ({ severity, failsOnWarning = report.failsOnWarning }: Reported): boolean =>
    severity === 'error' || (severity === 'warning' && failsOnWarning === true);
  return withSymptoms(report.findings).some(fails) ? EXIT.errors : EXIT.clean;
}

async function formatted(report: Report, format: Format): Promise<string> {
  switch (format) {
    case 'text':
      return report.text ?? textReport(report);
    case 'json':
      return stringify(jsonReport(report));
    case 'github':
      return githubReport(report);
    case 'sarif':
      // Loaded late, since it brings the text of every code.
      return stringify((await import('./sarif')).sarifReport(report));
  }
}

/** JSON.stringify leaves the 8-bit controls as they are, and a terminal obeys those too. */
function stringify(value: object): string {
  return JSON.stringify(value, undefined, 2).replace(
    /[\x7f-\x9f\p{Bidi_Control}]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
