import fc from 'fast-check';
import { expect, test } from 'vitest';
import { timeOf, withYear } from '../../../src/diagnostics/logs/entries/time';

const dates = fc.date({ min: new Date('2000-01-01'), max: new Date('2099-12-01'), noInvalidDate: true });

test('a dated line has the time that Date.parse gives it', () => {
  const zones = fc.constantFrom('Z', '+00:00', '-00:30', '+05:45', '-08:00', '+13:00');
  fc.assert(
    fc.property(dates, fc.stringMatching(/^(\.\d{1,9})?$/), zones, (date, fraction, zone) => {
      const time = date.toISOString().slice(0, 19) + fraction + zone;
      expect(timeOf(`${time} ERROR no plan`)).toBe(Date.parse(time));
      expect(timeOf(`{"level":"error","ts":"${time}"}`)).toBe(Date.parse(time));
    }),
  );
});

test("klog's time is the same once it has its year", () => {
  fc.assert(
    fc.property(dates, (date) => {
      const [iso, time] = [date.toISOString(), date.getTime()];
      const line = `E${iso.slice(5, 7)}${iso.slice(8, 10)} ${iso.slice(11, 23)}417 1 main.go:9] no plan`;
      expect(withYear(timeOf(line)!, time, time)).toBe(time);
    }),
  );
});
