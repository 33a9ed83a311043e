import { expect, test } from 'vitest';
import { isCronSchedule } from '../../../../src/diagnostics/manifests/built-in/fields/cron-schedule';

test.each(['* * * * *', ' 0  3 * * MON-fri ', '5/10 0-23/2 1,15 dec ?', '@hourly', '@every 1h30m', 'TZ=UTC @daily'])(
  'takes %j',
  (schedule) => expect(isCronSchedule(schedule)).toBe(true),
);

test.each(['* * * *', '60 * * * *', '* * 0 * *', '* * * * 7', '5-1 * * * *', '1/2/3 * * * *', '0 0 L * *', '@reboot'])(
  'refuses %j',
  (schedule) => expect(isCronSchedule(schedule)).toBe(false),
);
