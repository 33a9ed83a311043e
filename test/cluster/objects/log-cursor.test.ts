import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LogCursor } from '../../../src/cluster/objects/log-cursor';

const START = Date.UTC(2030, 0, 1);
const stamped = (ms, text) => `${new Date(START + ms).toISOString()} ${text}`;
/** As the kubelet answers. */
const since = (log, { sinceTime }) => log.filter((line) => !(Date.parse(line.split(' ')[0]) < Date.parse(sinceTime)));

test('however often a log is cut off, each line comes once and in order', () => {
  const entry = fc.record({ gap: fc.constantFrom(0, 0, 1, 400, 2000), text: fc.constantFrom('a', 'b') });
  fc.assert(
    fc.property(fc.array(entry, { size: 'medium' }), fc.array(fc.nat(20)), (entries, cuts) => {
      let time = 0;
      const log = entries.map(({ gap, text }) => stamped((time += gap), text));
      const cursor = new LogCursor();
      const read = [...cuts, Infinity].flatMap((cut) => since(log, cursor).slice(0, cut).filter(cursor.resume()));
      expect(read).toEqual(log);
    }),
  );
});

test('lines from before the tail stay out, even if they share its timestamp', () => {
  const log = [stamped(5, 'a'), stamped(5, 'b'), stamped(5, 'c'), stamped(6, 'd')];
  const cursor = new LogCursor();
  log.slice(1, 3).forEach(cursor.resume());
  cursor.cutBefore(log[1]);
  expect(log.filter(cursor.resume())).toEqual([stamped(6, 'd')]);
});

test("reads a node's time zone and nanoseconds, lets time step back, and drops the kubelet's own remarks", () => {
  const log = ['2030-01-01T08:00:00.000000002+08:00 out', '2030-01-01T08:00:00.000000001+08:00 err'];
  const cursor = new LogCursor();
  expect([...log, 'failed to create fsnotify watcher'].filter(cursor.resume())).toEqual(log);
  expect(cursor.sinceTime).toBe('2030-01-01T00:00:00Z');
  const next = '2030-01-01T00:00:00.1Z next';
  expect([...log, next].filter(cursor.resume())).toEqual([next]);
});
