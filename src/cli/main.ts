#!/usr/bin/env node
import { hasReportedBug, reportBug, reportError } from './io/failures';
import { run } from './program';
import { EXIT } from './report/report';

// EPIPE means that a reader such as `head` has seen enough, which is not a failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

// After a bug in background work the command still finishes its report, but no result may hide the bug.
process.on('unhandledRejection', reportBug);
process.on('exit', () => {
  if (hasReportedBug()) process.exitCode = EXIT.notDone;
});
// The command may be waiting for the callback that threw, so it cannot be left to finish.
process.on('uncaughtException', (error) => {
  reportError(error);
  process.exit(EXIT.notDone);
});

void run(process.argv);
