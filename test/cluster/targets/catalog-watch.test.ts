import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ApiError } from '../../../src/cluster/errors';
import { CatalogWatch } from '../../../src/cluster/targets/catalog-watch';

beforeEach(() => {
  vi.useFakeTimers();
  // The backoff has no jitter then.
  vi.spyOn(Math, 'random').mockReturnValue(0);
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const widgets = (generation) => ({ metadata: { name: 'widgets.example.com', uid: 'a', generation } });

/** Records the second of each look, and the groups that it was told of. */
function startWatch({ failing = false, refused = false, bug = undefined } = {}) {
  const [lifetime, start] = [new AbortController(), performance.now()];
  const looks = [];
  const watch = new CatalogWatch(lifetime.signal, async ({ groups, watching }) => {
    looks.push({ at: (performance.now() - start) / 1000, groups: [...groups], watching });
    if (bug) throw bug;
    watch.noteOutcome(failing);
  });
  const connection = {
    watch: vi.fn(() => (refused ? Promise.reject(new ApiError(403, 'Forbidden')) : new Promise(() => {}))),
  };
  watch.start(connection);
  return {
    lifetime,
    watch,
    looks,
    connection,
    on: connection.watch.mock.calls[0][2],
    times: () => looks.map(({ at }) => at),
  };
}

test('an idle window looks every 30 s, until it closes', async () => {
  const { looks, times, lifetime, connection } = startWatch({ refused: true });
  await vi.advanceTimersByTimeAsync(100_000);
  lifetime.abort();
  await vi.advanceTimersByTimeAsync(100_000);
  expect(times()).toEqual([30, 60, 90]);
  expect(looks[0].watching).toBe(false);
  expect(connection.watch).toHaveBeenCalledOnce();
});

test('a changed CRD brings several looks within 5 s, and a change of its status none', async () => {
  const { on, looks, times } = startWatch();
  on.page([widgets(1)], true, true);
  await vi.advanceTimersByTimeAsync(5000);
  on.event('MODIFIED', widgets(1));
  await vi.advanceTimersByTimeAsync(5000);
  on.event('MODIFIED', widgets(2));
  await vi.advanceTimersByTimeAsync(45_000);
  expect(times()).toEqual([1, 10.2, 11, 12.5, 14.5, 20.5, 50.5]);
  expect(looks.map(({ groups }) => groups.join())).toEqual(['', ...Array(5).fill('example.com'), '']);
});

test('a stream of changes does not put the look off', async () => {
  const { on, looks } = startWatch();
  on.page([], true, true);
  for (let generation = 0; generation < 5; generation++) {
    on.event('MODIFIED', widgets(generation));
    await vi.advanceTimersByTimeAsync(100);
  }
  expect(looks).toHaveLength(2);
});

test('a CRD that went while the watch was down is noticed from the new list', async () => {
  const { on, looks } = startWatch();
  on.page([widgets(1)], true, true);
  await vi.advanceTimersByTimeAsync(2000);
  on.page([], true, true);
  await vi.advanceTimersByTimeAsync(500);
  expect(looks.at(-1).groups).toEqual(['example.com']);
});

test('failures back off to the pace of the poll', async () => {
  const { watch, times } = startWatch({ failing: true });
  watch.noteOutcome(true);
  await vi.advanceTimersByTimeAsync(100_000);
  expect(times()).toEqual([1, 3, 7, 15, 31, 61, 91]);
});

test('a bug in a refresh surfaces, and the polls go on', async () => {
  const bug = new TypeError('a bug');
  const reject = vi.spyOn(Promise, 'reject').mockResolvedValue(undefined as never);
  const { times } = startWatch({ bug });
  await vi.advanceTimersByTimeAsync(70_000);
  expect(times()).toEqual([30, 60]);
  expect(reject.mock.calls).toEqual([[bug], [bug]]);
});
