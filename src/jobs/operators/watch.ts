import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Informer } from '../../cluster/objects/informer';
import type { TargetCatalog } from '../../cluster/targets/target-catalog';
import { assertExpected, unknownIfExpected } from '../../model/errors';
import type { OperatorScan } from './operator-scan';
import type { PodScan } from './pod-scan';
import type { OperatorReport } from './report';

const FIRST_TICK_MS = 50;
const TICK_MS = 500;
/** How long the first report waits for the other lists once the pods are in. */
const OTHER_LISTS_WAIT_MS = 3000;
/** Some changes are not watched, and so are polled: the workspace, a webhook's endpoints, and unreadable roles. */
const RECHECK_MS = 5000;
/** Slows that polling on a big cluster to about one pod a second. */
const RECHECK_MS_PER_POD = 1000;
/** Custom resources are listed again after this long, or later if they are of many kinds or slow to list. */
const RELIST_MS = 10_000;
const RELIST_MS_PER_KIND = 1000;
const RELIST_PAUSE_FACTOR = 20;

/** Keeps a scan current, and reports each change, until the signal aborts. */
export async function watchOperators(
  scan: OperatorScan,
  catalog: TargetCatalog,
  signal: AbortSignal,
  onUpdate: (report: OperatorReport) => void,
): Promise<void> {
  const { inventory } = scan;
  for (const informer of inventory.informers) informer.watch(signal);
  while (inventory.pods.isPending && !signal.aborted) await pause(FIRST_TICK_MS, signal);
  const deadline = Date.now() + OTHER_LISTS_WAIT_MS;
  const isPending = (): boolean => inventory.informers.some((informer) => informer.isPending);
  while (isPending() && Date.now() < deadline && !signal.aborted) await pause(FIRST_TICK_MS, signal);

  const inventoryChanged = changeDetector();
  const reportChanged = changeDetector();
  // Logs are read and findings confirmed in the background. A bug there ends the watch at its next tick.
  const bugs: unknown[] = [];
  const onBug = (error: unknown): void => void bugs.push(error);
  const confirmDue = confirmer(scan, catalog, onBug);
  const relistDue = relister(scan, signal, onBug);
  try {
    while (!signal.aborted) {
      if (bugs.length > 0) throw bugs[0];
      const period = Math.floor(Date.now() / RECHECK_MS);
      if (inventoryChanged([revisionsOf(inventory.informers), period])) await scan.update();
      if (signal.aborted as boolean) return;
      for (const pod of scan.pods) pod.watch(onBug);
      confirmDue();
      relistDue();
      const report = scan.report();
      if (reportChanged(report)) onUpdate(report);
      await pause(TICK_MS, signal);
    }
  } finally {
    for (const pod of scan.pods) pod.stop();
  }
}

/** Asks the cluster about a pod's findings when they are new, when roles or served kinds change, and now and then. */
function confirmer(scan: OperatorScan, catalog: TargetCatalog, onBug: (error: unknown) => void): () => void {
  const asking = new Set<PodScan>();
  const policyChanged = changeDetector();
  let { discovery } = catalog;
  let changedAt = 0;
  return () => {
    const now = Date.now();
    if (policyChanged(revisionsOf(scan.inventory.policy)) || discovery !== catalog.discovery) changedAt = now;
    discovery = catalog.discovery;
    const interval = Math.max(RECHECK_MS, scan.pods.filter((pod) => pod.hasConfirmations).length * RECHECK_MS_PER_POD);
    for (const pod of scan.pods) {
      const age = now - pod.confirmedAt;
      // Roles can change all the time on a busy cluster, so a change only shortens the wait.
      const isOutdated = pod.confirmedAt > 0 && age >= (pod.confirmedAt < changedAt ? interval / 5 : interval);
      if (asking.has(pod) || !(isOutdated || (age >= 2 * TICK_MS && pod.needsConfirming))) continue;
      asking.add(pod);
      void scan
        .confirm(pod)
        .catch(onBug)
        .finally(() => asking.delete(pod));
    }
  };
}

/** Lists a kind's objects when the kind is new, and all of them now and then. */
function relister(scan: OperatorScan, signal: AbortSignal, onBug: (error: unknown) => void): () => void {
  let dueAt = 0;
  let isListing = false;
  let hasFailed = false;
  return () => {
    const start = Date.now();
    const onlyNew = start < dueAt;
    if (isListing || (onlyNew && (hasFailed || !scan.resources.hasUnread))) return;
    [isListing, hasFailed] = [true, false];
    void scan
      .readResources(signal, { onlyNew })
      .catch((error: unknown) => {
        hasFailed = true;
        assertExpected(error);
      })
      .catch(onBug)
      .finally(() => {
        const forCost = Math.max(scan.resources.size * RELIST_MS_PER_KIND, (Date.now() - start) * RELIST_PAUSE_FACTOR);
        if (!onlyNew) dueAt = Date.now() + Math.max(RELIST_MS, hasFailed ? 0 : forCost);
        isListing = false;
      });
  };
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(unknownIfExpected);
}

function revisionsOf(informers: readonly Informer<unknown>[]): number[] {
  return informers.map(({ revision }) => revision);
}

/** Says whether a value differs from the one before it. */
function changeDetector(): (value: unknown) => boolean {
  let last: unknown;
  return (value) => {
    const changed = !isDeepStrictEqual(value, last);
    last = value;
    return changed;
  };
}
