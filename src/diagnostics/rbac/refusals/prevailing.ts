import { controlledBy } from '../controlled-resources';
import type { InstallPolicy } from '../install-policy';
import { fitOf } from '../name-patterns';
import { grantsOf, type Policy, reaches } from '../policy';
import { installsOf, type SourcePolicy } from '../source-policy';
import { boundRoles, type Candidate, candidatesFor, possibleRoles } from './candidates';
import type { Refusal } from './refusal';

/**
 * The installs that the refused account may come from. Of an install and one that it supersedes, such as an overlay and
 * its base, only one is kept: the first, unless the second fits the refusal better.
 */
export function prevailing(source: SourcePolicy, need: Refusal, live: Policy | undefined): SourcePolicy {
  const fits = new Map<InstallPolicy, number>();
  const fit = (install: InstallPolicy): number => {
    const known = fits.get(install) ?? fitToRefusal(install, need, live);
    fits.set(install, known);
    return known;
  };
  const beaten = new Set(
    source.flatMap((install) => install.supersedes.map((other) => (fit(other) > fit(install) ? install : other))),
  );
  return source.filter((install) => !beaten.has(install));
}

/** Each test in the list outweighs all later ones. */
function fitToRefusal(install: InstallPolicy, need: Refusal, live: Policy | undefined): number {
  const { account, access } = need;
  const liveRoles = account && live ? grantsOf(live, account).map(({ role }) => role) : [];
  const bound = boundRoles([install], need, live);
  const workloads = account ? installsOf([install], account).flatMap((one) => one.workloads) : [];
  const runsAsIt = workloads.some((one) => one.account === account?.name && one.namespace === account.namespace);
  // Where it is not known yet what was refused, the role of a controller is looked for.
  const serves = ({ role, binding }: Candidate): boolean =>
    access ? reaches(binding, access.namespace) : controlledBy(role.rules).length > 0;
  const possible = bound.length === 0 ? possibleRoles([install], need) : [];
  // A chart may be installed with values that no file holds, and so have roles that no rendering shows.
  const inScope = install.chart === undefined ? [] : bound.filter(serves);
  const isLive = ({ role }: Candidate): boolean =>
    liveRoles.some(({ kind, name }) => kind === role.kind && fitOf(role.name, name, install.chart) > 0);
  const signs = [
    bound.length > 0 || runsAsIt,
    inScope.length > 0,
    inScope.some(isLive),
    access ? candidatesFor({ ...need, access }, [], possible, liveRoles).candidates.length > 0 : possible.some(serves),
  ];
  return signs.reduce((score, sign) => score * 2 + Number(sign), 0);
}
