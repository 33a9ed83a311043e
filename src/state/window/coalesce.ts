import { setImmediate as nextTurn } from 'node:timers/promises';

/** A message from the editor takes this many turns of the event loop to be read, decoded and dispatched. */
const TURNS_PER_MESSAGE = 4;

/**
 * Runs `work` once for each key that was asked for, as soon as the messages already received have been handled. A burst
 * of keystrokes then costs one check, of the last text, and a single keystroke waits for no timer.
 */
export function coalesce<Key>(work: (key: Key) => void): (key: Key) => void {
  const pending = new Set<Key>();
  let quietTurns = 0;

  async function drain(): Promise<void> {
    for (const key of pending) {
      while (quietTurns++ < TURNS_PER_MESSAGE) await nextTurn();
      pending.delete(key);
      quietTurns = 0;
      // If the work throws, that becomes an unhandled rejection, and the other keys still get their turn.
      void Promise.resolve(key).then(work);
    }
  }

  return (key) => {
    const idle = pending.size === 0;
    pending.add(key);
    quietTurns = 0;
    if (idle) void drain();
  };
}
