import { splitApiVersion } from '../../../model/discovery';
import type { DocumentFix, Manifest } from '../../../model/rule';
import { replaceScalar } from '../../../yaml/edit/edits';
import { nodeAt } from '../../../yaml/tree';
import { Migration } from './migrations/migration';
import { removedApi } from './removed-apis';

/**
 * A "Switch apiVersion" fix for each target, the best first. Only that one can be safe, and only where the caller is
 * `sure` that the targets are the same kind of thing.
 */
export function switchFixes(
  manifest: Manifest,
  targets: readonly string[],
  { sure }: { sure: boolean },
): DocumentFix[] {
  const { apiVersion, kind, document } = manifest;
  // A template with a branch for each version means to keep the old one for old clusters.
  if (document.root?.type === 'map' && document.root.entries.filter(({ key }) => key === 'apiVersion').length > 1)
    return [];

  const removed = removedApi(apiVersion, kind);
  const successor = targets.find((target) => target === removed?.successor);
  const ranked = successor
    ? [successor]
    : targets.toSorted((a, b) => Number(isOlder(a, apiVersion)) - Number(isOlder(b, apiVersion)));
  return ranked.flatMap((target, rank) => {
    const isBest = sure && rank === 0 && (target === successor || !isOlder(target, apiVersion));
    return switchTo(manifest, target, isBest) ?? [];
  });
}

function switchTo(manifest: Manifest, target: string, isBest: boolean): DocumentFix | undefined {
  const { apiVersion, kind, root, document } = manifest;
  const node = nodeAt(root, 'apiVersion');
  if (node?.type !== 'scalar') return undefined;
  const title = `Switch apiVersion to ${target}`;
  const bare = [replaceScalar(document, node, target)];
  const { successor, migrate } = removedApi(apiVersion, kind) ?? {};
  if (!migrate || target !== successor) return { title, edits: bare, safe: isBest && !migrate };

  const migration = new Migration(manifest);
  migrate(root, migration);
  const body = migration.edits();
  if (!body) return { title: `${title} (the rest is left for you to migrate)`, edits: bare, safe: false };
  return {
    title: migration.notes.size > 0 ? `${title} (${[...migration.notes].join('; ')})` : title,
    edits: [...bare, ...body],
    // What an expression writes is not migrated, and may be in the old shape.
    safe: isBest && !migration.guessed && !document.templated,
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
