import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ExpectedError } from '../../src/model/errors';
import { Store, StoreGroup } from '../../src/model/store';

describe('peek', () => {
  test('answers at once, loads once, and announces the value', async () => {
    const [group, load, listener] = [new StoreGroup(), vi.fn(async (key) => key.length), vi.fn()];
    const store = new Store({ group, load });
    group.onDidChange(listener);
    expect([store.peek('abc'), store.peek('abc')]).toEqual([undefined, undefined]);
    await group.settled();
    expect([store.peek('abc'), load.mock.calls.length, listener.mock.calls.length]).toEqual([3, 1, 1]);
  });

  test('keeps the old value through a reload that fails or finds the same', async () => {
    const group = new StoreGroup();
    const load = vi.fn(async () => ({ served: true }));
    const store = new Store({ group, load });
    const first = await StoreGroup.untilLoaded([group], () => store.peek(''));
    const { revision } = group;
    await store.reload();
    load.mockRejectedValueOnce(new ExpectedError('The cluster is away.'));
    await store.reload();
    expect(store.peek('')).toBe(first);
    expect(group.revision).toBe(revision);
  });

  test('takes only the latest of two loads', async () => {
    const answers = [];
    const group = new StoreGroup();
    const store = new Store({ group, load: () => new Promise((resolve) => answers.push(resolve)) });
    store.peek('');
    const reload = store.reload();
    answers[1]('new');
    await reload;
    answers[0]('old');
    await group.settled();
    expect(store.peek('')).toBe('new');
  });

  test('runs a rule again until what one value leads to has arrived too', async () => {
    const group = new StoreGroup();
    const store = new Store({ group, load: async (key) => `${key}+` });
    expect(await StoreGroup.untilLoaded([group], () => store.peek(store.peek('a') ?? 'none'))).toBe('a++');
  });

  test('throws a bug in the load to whoever needs the value', async () => {
    const group = new StoreGroup();
    const store = new Store({ group, load: async () => JSON.parse('null').groups });
    await expect(StoreGroup.untilLoaded([group], () => store.peek(''))).rejects.toThrow(TypeError);
  });
});

describe('get', () => {
  test('shares a value until it is too old', async () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    let loads = 0;
    const store = new Store({ load: async () => ++loads, maxAgeMs: () => 1000 });
    expect(await Promise.all([store.get({ a: 1 }), store.get({ a: 1 })])).toEqual([1, 1]);
    vi.advanceTimersByTime(999);
    expect(await store.get({ a: 1 })).toBe(1);
    vi.advanceTimersByTime(1);
    expect(await store.get({ a: 1 })).toBe(2);
  });

  test('does not remember a failure', async () => {
    const store = new Store({ load: vi.fn(async () => 'found').mockRejectedValueOnce(new ExpectedError('refused')) });
    await expect(store.get('')).rejects.toThrow('refused');
    expect(await store.get('')).toBe('found');
  });
});

test('all who ask during a load share one more, and the first answer shows meanwhile', async () => {
  const answers = [];
  const store = new Store({ load: () => new Promise((resolve) => answers.push(resolve)) });
  const asked = [1, 2, 3].map(() => store.reloadInTurn('key'));
  expect(answers).toHaveLength(1);
  answers[0]('first');
  await expect.poll(() => answers.length).toBe(2);
  expect(store.current('key')).toBe('first');
  answers[1]('second');
  expect(await Promise.all(asked)).toEqual(['first', 'second', 'second']);
  expect(answers).toHaveLength(2);
});
