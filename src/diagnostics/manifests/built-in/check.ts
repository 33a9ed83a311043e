import { type Discovery, type ServedKind, splitApiVersion } from '../../discovery';
import type { Manifest, ManifestFacts, ManifestRule } from '../rule';
import { Field } from './engine/field';
import { type Rules, violationsOf } from './engine/rules';
import { KINDS } from './kinds';
import { problemsOf } from './problems';
import { leastMinorVersion } from './release';
import { namespaced, storedObject, subdomainName } from './tables/metadata';

interface Server {
  readonly minor: number;
  readonly kinds: ReadonlyMap<string, ServedKind>;
}

const servers = new WeakMap<Discovery, Server>();

/** The value rules that OpenAPI leaves out: all of a built-in kind's, and those of any other kind's metadata. */
export const checkBuiltInValues: ManifestRule = (manifest, facts) => {
  const { discovery } = facts.catalog;
  const server = discovery && serverOf(discovery);
  const root = Field.root(manifest.root, manifest.partial);
  const rules = rulesFor(manifest, root, facts, server?.kinds.get(`${manifest.apiVersion} ${manifest.kind}`));
  return problemsOf(violationsOf(rules, root), manifest, facts.catalog, server?.minor ?? 0);
};

function serverOf(discovery: Discovery): Server {
  let server = servers.get(discovery);
  if (!server) {
    const kinds = new Map(discovery.kinds.map((served) => [`${served.apiVersion} ${served.kind}`, served]));
    servers.set(discovery, (server = { minor: leastMinorVersion(discovery), kinds }));
  }
  return server;
}

function rulesFor({ apiVersion, kind }: Manifest, root: Field, facts: ManifestFacts, served?: ServedKind): Rules {
  const scope = served?.namespaced ? namespaced : [];
  const own = KINDS[`${apiVersion} ${kind}`];
  if (own) return [own, storedObject, scope];

  const { group } = splitApiVersion(apiVersion);
  if (!served) return facts.workspaceDefinitionOf(group, kind) ? [subdomainName, storedObject] : [];
  // Reviews and the like are answered, not stored, and need no name.
  if (!served.verbs.includes('list')) return [];
  // An aggregated API has its own idea of a name. Asking for the CRD fetches it, so ask only when it matters.
  const breaksCustomName = violationsOf(subdomainName, root).length > 0 && facts.catalog.definitionOf(group, kind);
  return [breaksCustomName ? subdomainName : [], storedObject, scope];
}
