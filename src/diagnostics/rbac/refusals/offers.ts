import type { Fix } from '../../../model/finding';
import { groupBy } from '../../../model/group-by';
import { withUniqueIds } from '../../../model/id';
import type { Permission } from '../policy';
import type { PermissionStatus } from './explained';
import { grantsNaming, requestsOf } from './refusal';
import { collide, destinationOf, editsOf, fixOf, merged, type Remedy, titleOf } from './remedy';

/** A fix, and what it was worked out from. */
export interface OfferedFix {
  readonly fix: Fix;
  readonly remedy: Remedy;
  /** Absent for a fix that `--fix` never writes: one for the other scope, or for several refusals at once. */
  readonly outcome?: PermissionStatus;
}

export interface Plan {
  readonly edits: Fix['edits'];
  /** Of what the edits grant. */
  readonly titles: string[];
  /** Lines that say why each other fix is not among them. */
  readonly heldBack: string[];
}

/**
 * For each finding of a log, a fix for each remedy, and one more where other findings ask something of the same role.
 */
export function offersFor(
  findings: readonly { readonly id: string; readonly outcomes: readonly PermissionStatus[] }[],
): OfferedFix[][] {
  const decided = findings
    .flatMap(({ outcomes }) => outcomes)
    .flatMap(({ analysis }) => (analysis?.decided ? analysis.remedies : []));
  const together = new Map(
    [...groupBy(decided, (remedy) => [destinationOf(remedy)])].flatMap(([destination, same]) =>
      merged(same.length > 1 ? same : []).map(
        (remedy) => [destination, { remedy, fix: fixOf(remedy, false, 'together') }] as const,
      ),
    ),
  );
  return findings.map(({ id, outcomes }) => {
    const own = outcomes.flatMap((outcome) => {
      const { remedies = [], safe = false } = outcome.analysis ?? {};
      return remedies.map((remedy) => ({ outcome, remedy, fix: fixOf(remedy, safe, id) }));
    });
    const [first] = own;
    const all = first?.outcome.analysis?.decided ? together.get(destinationOf(first.remedy)) : undefined;
    const otherScope = outcomes
      .flatMap(({ analysis }) => analysis?.otherScope ?? [])
      .map((remedy) => ({ remedy, fix: fixOf(remedy, false, id) }));
    return numbered([...own, ...(all && all.fix.title !== first?.fix.title ? [all] : []), ...otherScope]);
  });
}

/** One file may hold two roles of one name. Their fixes need different ids, and titles that a person can tell apart. */
function numbered(offers: readonly OfferedFix[]): OfferedFix[] {
  const fixes = withUniqueIds(offers.map(({ fix }) => fix));
  const seen = new Map<string, number>();
  return offers.map((offer, index) => {
    const { id, title } = fixes[index] ?? offer.fix;
    const count = (seen.get(title) ?? 0) + 1;
    seen.set(title, count);
    return { ...offer, fix: { ...offer.fix, id, title: count === 1 ? title : `${title} (${count})` } };
  });
}

/** A `--grant` may name any request that the fix is for. */
function askedIn({ need, alsoRefused = [] }: PermissionStatus): Permission[] {
  return [need, ...alsoRefused].flatMap(requestsOf);
}

/**
 * What `--fix` writes, given each finding's offers: what is safe, and what a `--grant` names and leaves no choice in.
 */
export function planOf(findings: readonly (readonly OfferedFix[])[], grants: readonly string[]): Plan {
  const isGranted = (permission: Permission): boolean => grantsNaming(permission).some((name) => grants.includes(name));
  const written: Remedy[] = [];
  const heldBack = new Set<string>();

  for (const all of findings) {
    const offers = all.flatMap(({ outcome, ...offer }) => (outcome ? { ...offer, ...outcome } : []));
    // A `--grant` that names one possible owner rules out the others, even after that owner has its rule.
    const named = offers.filter((offer) => askedIn(offer).some(isGranted));
    const choices = named.length > 0 ? named : offers.filter(({ need }) => !need.rivals?.some(isGranted));
    const [first] = choices;
    if (!first) continue;
    const { fix, remedy, need, analysis } = first;
    // Quoted for the shell. `*` is the only special character that a valid permission can hold.
    const grant = grantsNaming(analysis?.access ?? need.access)[0].replace(/^.*\*.*/, "'$&'");
    if (choices.length > 1 || (analysis?.type === 'not-applied' && !analysis.decided)) {
      const isOwnerOpen = choices.some((choice) => choice.need !== need);
      const way = isOwnerOpen ? `name the owner, as in --grant ${grant}` : 'narrow --workspace';
      const titles = choices.map((choice) => `\n  ${choice.fix.title}`).join('');
      heldBack.add(`Not written, since there are several candidates. Pick one in the editor, or ${way}:${titles}`);
    } else if (remedy.type === 'role') {
      heldBack.add(`Not written, since no file is the place for a new role: ${fix.title}.`);
    } else if (remedy.type === 'rules' && remedy.alsoIn?.length) {
      heldBack.add(`Not written, since several roles share these rules. The editor offers it: ${fix.title}.`);
    } else if (!fix.safe && named.length === 0) {
      heldBack.add(`Not written without --grant ${grant}: ${fix.title}.`);
    } else if (written.some((other) => collide(remedy, other))) {
      heldBack.add(`Not written, since another fix adds a key at the same place. Run this again for: ${fix.title}.`);
    } else written.push(remedy);
  }

  const asked = findings.flat().flatMap(({ outcome }) => (outcome ? askedIn(outcome).flatMap(grantsNaming) : []));
  for (const grant of grants)
    if (!asked.includes(grant)) heldBack.add(`--grant ${grant} names no refusal that has a fix.`);
  const remedies = merged(written);
  return {
    edits: editsOf(remedies),
    titles: remedies.map(titleOf),
    heldBack: [...heldBack].flatMap((text) => text.split('\n')),
  };
}
