import { setImmediate as nextTurn } from 'node:timers/promises';

/** The LSP library reads, decodes and dispatches each message in a turn of the event loop of its own. */
const TURNS_PER_MESSAGE = 4;

/**
 * Runs `work` once for each key that was asked for, as soon as the messages already received have been handled. A burst
 * of keystrokes then costs one check, of the last text, and a single keystroke waits for no timer.
 */
export function coalesce<Key>(work: (key: Key) => void): (key: Key) => void {
  const pending = new Set<Key>();
  let quietTurns = 0;
  let running = false;

  async function drain(): Promise<void> {
    running = true;
    try {
      for (const key of pending) {
        while (quietTurns++ < TURNS_PER_MESSAGE) await nextTurn();
        pending.delete(key);
        quietTurns = 0;
        work(key);
      }
    } finally {
      running = false;
    }
  }

  return (key) => {
    pending.add(key);
    quietTurns = 0;
    if (!running) void drain();
  };
}
