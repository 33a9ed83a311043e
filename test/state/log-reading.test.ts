import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { operatorLog } from '../../scripts/bench/operator-log';
import { scanLog } from '../../src/diagnostics/logs/scan';
import { LogReading } from '../../src/state/log-reading';

const LOG = [...operatorLog(200_000, 0.1)].join('').replaceAll('\n', '\r\n');

test('however the text changes while it is read, the findings are those of one scan of the last', async () => {
  const version = fc.record({
    start: fc.constantFrom(0, 0, 1000),
    end: fc.oneof(fc.nat(LOG.length), fc.integer({ min: 100_000, max: LOG.length })),
    turns: fc.nat(200),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(version, { minLength: 1, maxLength: 4 }), async (versions) => {
      const reading = new LogReading(() => undefined);
      let text = '';
      for (const { start, end, turns } of versions) {
        reading.read((text = LOG.slice(start, end)));
        for (let turn = 0; turn < turns; turn++) await nextTurn();
      }
      await reading.finished;
      expect(reading.findings).toEqual(scanLog(text, { keepRanges: true }));
    }),
    { numRuns: 20 },
  );
});

test('a long text is left for later turns, and a few more lines are read at once', async () => {
  const onLastSlice = vi.fn();
  const reading = new LogReading(onLastSlice);
  reading.read(LOG);
  expect(reading).toMatchObject({ isCurrent: false, findings: [] });
  await reading.finished;
  expect(onLastSlice).toHaveBeenCalledOnce();

  reading.read(`${LOG}ERROR no matches for kind "Backup" in version "example.com/v1"\n`);
  expect(reading.findings.map(({ code }) => code)).toContain('kind-not-served');
});
