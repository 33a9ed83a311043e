import { expect, test } from 'vitest';
import { describeCronFault } from '../../../../src/diagnostics/manifests/built-in/fields/cron-schedule';

test.each(['* * * * *', ' 0  3 * * MON-fri ', '5/10 0-23/2 1,15 dec ?', '@hourly', '@every 1h30m', 'TZ=UTC @daily'])(
  'takes %j',
  (schedule) => expect(describeCronFault(schedule)).toBeUndefined(),
);

test.each(['* * * *', '60 * * * *', '* * 0 * *', '* * * * 7', '5-1 * * * *', '1/2/3 * * * *', '0 0 L * *', '@reboot'])(
  'refuses %j',
  (schedule) => expect(describeCronFault(schedule)).toBeDefined(),
);

test.each([
  ['0 25 * * *', 'its hour as *, or as numbers or ranges from 0 to 23'],
  ['0 0 * * 7', 'its day of the week'],
  ['0 0 0 * * *', 'five cron fields'],
])('says what is wrong with %j', (schedule, demand) => expect(describeCronFault(schedule)).toContain(demand));
