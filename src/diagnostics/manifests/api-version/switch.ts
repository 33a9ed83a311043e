import type { Change } from '../../../model/change';
import { splitApiVersion } from '../../../model/target/discovery';
import type { KubeObject } from '../../../model/object';
import type { Proposal } from '../../../model/rule';
import { Migration } from './migrations/migration';
import { removedApi } from './removed-apis';

/**
 * A "Switch apiVersion" fix for each version, the best first. Only that one can be safe, and only where the caller is
 * `sure` that the versions are the same kind of thing.
 */
export function switchFixes(object: KubeObject, versions: readonly string[], { sure }: { sure: boolean }): Proposal[] {
  const { apiVersion, kind } = object;
  const removed = removedApi(apiVersion, kind);
  const successor = versions.find((version) => version === removed?.successor);
  const ranked = successor
    ? [successor]
    : versions.toSorted((a, b) => Number(isOlder(a, apiVersion)) - Number(isOlder(b, apiVersion)));
  return ranked.map((version, rank) => {
    const isBest = sure && rank === 0 && (version === successor || !isOlder(version, apiVersion));
    return switchTo(object, version, isBest);
  });
}

function switchTo(object: KubeObject, version: string, isBest: boolean): Proposal {
  const title = `Switch apiVersion to ${version}`;
  const bare: Change[] = [{ op: 'set', path: ['apiVersion'], value: version }];
  const { successor, migrate } = removedApi(object.apiVersion, object.kind) ?? {};
  if (!migrate || version !== successor) return { title, changes: bare, safe: isBest && !migrate };

  const migration = new Migration(object);
  migrate(migration.root, migration);
  return {
    title: migration.notes.size > 0 ? `${title} (${[...migration.notes].join('; ')})` : title,
    changes: [...bare, ...migration.changes],
    // What an expression writes is not migrated, and may be in the old shape.
    safe: isBest && !migration.guessed && !object.templated,
    otherwise: { title: `${title} (the rest is left for you to migrate)`, changes: bare, safe: false },
  };
}

/** In the order in which versions are released: v1alpha1, v1beta1, v1, v2beta1, v2. */
function isOlder(apiVersion: string, than: string): boolean {
  const [a, b] = [releaseOrder(apiVersion), releaseOrder(than)];
  const difference = a.map((part, index) => part - (b[index] ?? part)).find((step) => step !== 0);
  return difference !== undefined && difference < 0;
}

function releaseOrder(apiVersion: string): number[] {
  const [, major, stage, minor] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(splitApiVersion(apiVersion).version) ?? [];
  return major ? [Number(major), ['alpha', 'beta', undefined].indexOf(stage), Number(minor ?? 0)] : [];
}
