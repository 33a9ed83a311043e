import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waitFor } from '../../../scripts/sandbox/processes';
import { MissingProgram, runRenderer } from '../../../src/sources/render/renderer';
import { folderWith } from '../../support/command';

// Node stands in for a renderer that misbehaves.
const run = (script, limits = {}, signal = new AbortController().signal) =>
  runRenderer(process.execPath, ['-e', script], signal, { seconds: 25, outputMiB: 1, ...limits });

test('a renderer that does not end is stopped at the time limit', async () => {
  await expect(run('setInterval(() => {}, 1000)', { seconds: 0.2 })).rejects.toThrow('at the limit of 0.2 s');
});

test('one that does not stop printing is stopped at the output limit', async () => {
  await expect(run('setInterval(() => console.log("x".repeat(1e5)))')).rejects.toThrow('1 MiB of output');
});

test('one whose run is cancelled is ended', async () => {
  const file = join(folderWith({ pid: '' }), 'pid');
  const stop = new AbortController();
  const running = run(
    `fs.writeFileSync(${JSON.stringify(file)}, String(process.pid)); setInterval(() => {}, 1000)`,
    {},
    stop.signal,
  );
  const pid = await waitFor('its start', () => Number(readFileSync(file, 'utf8')));
  stop.abort();
  await expect(running).rejects.toMatchObject({ name: 'AbortError' });
  await expect
    .poll(
      () => {
        try {
          return process.kill(pid, 0);
        } catch {
          return false;
        }
      },
      { timeout: 20_000 },
    )
    .toBe(false);
});

test('a program that is not there is told from one that fails', async () => {
  await expect(runRenderer('no-such-renderer', [], new AbortController().signal)).rejects.toThrow(MissingProgram);
  expect(await run('console.error("no"); process.exit(1)')).toEqual({ ok: false, stdout: '', stderr: 'no\n' });
});
