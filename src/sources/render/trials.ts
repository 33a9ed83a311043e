/** Each trial runs a renderer. An item that is still untried after these does not pass. */
const MAX_TRIALS = 12;

/** The items that pass a costly test. Nearly always one trial clears them all. Otherwise the batch is halved. */
export async function thoseThatPass<T>(
  items: readonly T[],
  passes: (some: readonly T[]) => Promise<boolean>,
): Promise<T[]> {
  const passed: T[] = [];
  const batches = items.length > 0 ? [items] : [];
  for (const [trials, batch] of batches.entries()) {
    if (trials === MAX_TRIALS) break;
    if (await passes(batch)) passed.push(...batch);
    else if (batch.length > 1) batches.push(batch.slice(0, batch.length >> 1), batch.slice(batch.length >> 1));
  }
  return passed;
}
