import { onTestFinished } from 'vitest';
import { Connection } from '../../src/cluster/client/connection';
import { ClusterCatalog } from '../../src/cluster/targets/catalog';
import { repository } from './repository';

/** One window on a cluster, closed when the test ends. Its cache is shared with the test file's other windows. */
export function openWindow(kubeconfig, { files = {}, offline = false, pollMs = undefined, limits = undefined } = {}) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const { signal } = lifetime;
  const cluster = Connection.open({ kubeconfig, limits }, signal) as Connection;
  const connection = offline ? undefined : cluster;
  const catalog = new ClusterCatalog({ cluster, connection, signal, pollMs });
  const repo = repository(files, { catalog, connection });
  /** What the editor shows now, as `severity code`. It waits for nothing. */
  const shown = (path) =>
    repo.job.checkNow(repo.source(path)).findings.map(({ severity, code }) => `${severity} ${code}`);
  return { ...repo, catalog, connection, shown };
}

export function resourceOf(kind, version, spec = '{size: 1}') {
  return `apiVersion: example.com/${version}\nkind: ${kind}\nmetadata: {name: a}\nspec: ${spec}`;
}

/** The requests of each whole poll that the proxy has seen, once there are three. Every poll starts with /apis. */
export function pollsSeenBy(proxy) {
  const polls = proxy
    .urls(/^(?!.*watch=)/)
    .join(' ')
    .split(/(?:^| )(?=\/apis(?: |$))/)
    .slice(1, -1);
  return polls.length >= 3 && polls.map((poll) => poll.split(' '));
}
