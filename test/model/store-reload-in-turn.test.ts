import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Store } from '../../src/model/store';

test('all who ask during a load share one more, and the first answer shows meanwhile', async () => {
  const answers = [];
  const store = new Store({ load: () => new Promise((resolve) => answers.push(resolve)) });
  const asked = [1, 2, 3].map(() => store.reloadInTurn('key'));
  expect(answers).toHaveLength(1);
  answers[0]('first');
  await nextTurn();
  expect(store.current('key')).toBe('first');
  answers[1]('second');
  expect(await Promise.all(asked)).toEqual(['first', 'second', 'second']);
  expect(answers).toHaveLength(2);
});
