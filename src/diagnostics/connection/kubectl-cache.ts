import { describeAge } from '../../model/target/discovery';
import type { Finding } from '../../model/finding';
import { connectionFinding, someOf } from './problem';

interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
}

/** What kubectl would take from its discovery cache without asking the server. */
export interface KubectlCache {
  readonly folder: string;
  readonly ageMs: number;
  readonly kinds: readonly Kind[];
  /** The apiVersions that the cache lists without a usable file of their kinds, which kubectl would fetch. */
  readonly unknown: readonly string[];
}

export function checkKubectlCache(
  cache: KubectlCache,
  served: Pick<KubectlCache, 'kinds' | 'unknown'>,
): Finding | undefined {
  const unknown = new Set([...cache.unknown, ...served.unknown]);
  const namesOf = (kinds: readonly Kind[]): Set<string> =>
    new Set(
      kinds.filter(({ apiVersion }) => !unknown.has(apiVersion)).map((one) => `${one.kind} in ${one.apiVersion}`),
    );
  const [cached, live] = [namesOf(cache.kinds), namesOf(served.kinds)];
  const lacking = [...live].filter((name) => !cached.has(name));
  const gone = [...cached].filter((name) => !live.has(name));
  const differences = [
    ...(lacking.length ? [`lacks ${someOf(lacking, 3)}, which the server serves`] : []),
    ...(gone.length ? [`still lists ${someOf(gone, 3)}, which the server does not serve`] : []),
  ];
  if (!differences.length) return undefined;
  return connectionFinding('stale-discovery-cache', {
    severity: 'warning',
    title: "kubectl's discovery cache is stale",
    fact: `kubectl's discovery cache in ${cache.folder}, ${describeAge(cache.ageMs)} old, ${differences.join(', and ')}.`,
    cause: 'A CRD or an add-on changed after kubectl last asked, or another cluster had this address.',
    nextStep: `kubectl rebuilds it if you delete the folder ${cache.folder}`,
    facts: { folder: cache.folder },
  });
}
