import type { Problem } from '../../../model/rule';
import type { Member } from '../members/member';
import type { Surroundings } from '../members/surroundings';
import { checkDuplicate } from './duplicates';
import { checkProbes } from './ports';
import { checkReferences } from './references';
import { checkSelector } from './selectors';

/** All that is wrong with the names, selectors and ports by which a member points at others. */
export function checkLinks(member: Member, around: Surroundings): Problem[] {
  return [
    ...checkDuplicate(member, around),
    ...checkReferences(member, around),
    ...checkSelector(member, around),
    ...checkProbes(member),
  ];
}
