import { type Finding, worstFirst } from '../../../model/finding';
import { groupBy } from '../../../model/group-by';
import { joinedHistory } from '../../logs/merge';
import { someOf } from '../../text/lists';
import { plural } from '../../text/plural';
import { userOf } from '../policy';
import { describeAccount } from '../wording';
import { describeRequest, type PermissionStatus } from './explained';
import { destinationOf, merged } from './remedy';

export interface ExplainedRefusal<T extends Finding> {
  readonly finding: T;
  readonly outcomes: readonly PermissionStatus[];
}

/** A binding with a wrong subject gets every request refused. The first of those findings stands for the rest. */
export function oneForEachCause<T extends Finding>(refusals: readonly ExplainedRefusal<T>[]): ExplainedRefusal<T>[] {
  return [...groupBy(refusals, (refusal) => [causeOf(refusal) ?? refusal]).values()].flatMap((same) => {
    const [first, ...rest] = same.toSorted((a, b) => worstFirst(a.finding, b.finding));
    return first ? joined(first, rest) : [];
  });
}

/** Undefined where the refusal needs a rule of its own, which a person must choose by itself. */
function causeOf({ finding, outcomes }: ExplainedRefusal<Finding>): string | undefined {
  const [{ need, analysis } = {}, other] = outcomes;
  if (other || !need?.account || !analysis || analysis.type === 'missing-rule') return undefined;
  if (analysis.type === 'wrong-scope') return undefined;
  if (analysis.type === 'not-applied' && analysis.objects.some(({ kind }) => kind.endsWith('Role'))) return undefined;
  const { cause, remedies } = analysis;
  if (remedies.some(({ type }) => type === 'rules')) return undefined;
  return JSON.stringify([userOf(need.account), finding.state, cause, remedies.map(destinationOf)]);
}

function joined<T extends Finding>(
  first: ExplainedRefusal<T>,
  rest: readonly ExplainedRefusal<T>[],
): ExplainedRefusal<T> {
  const { finding, outcomes } = first;
  const [{ need, analysis } = {}] = outcomes;
  if (rest.length === 0 || !need?.account || !analysis) return first;
  const others = rest.flatMap((other) => other.outcomes);
  const requests = [need, ...others.map((other) => other.need)].map(({ access }) => describeRequest(access));
  const histories = rest.flatMap((other) => other.finding.history ?? []);
  const symptoms = [first, ...rest].flatMap((one) => one.finding.symptoms ?? []);
  const refused = `${describeAccount(need.account)} was refused ${plural(requests.length, 'different request')}.`;
  const remedies = merged(
    [analysis, ...others.flatMap((other) => other.analysis ?? [])].flatMap((one) => one.remedies),
  );
  return {
    finding: {
      ...finding,
      title: `${plural(requests.length, 'refusal')} with one cause`,
      message: `${refused} ${analysis.cause}`,
      history: finding.history && histories.reduce((sum, one) => joinedHistory(sum, one, true), finding.history),
      evidence: [...(finding.evidence ?? []), `It asked to ${someOf(requests)}.`],
      standsFor: rest.map((other) => other.finding.id),
      ...(symptoms.length > 0 && { symptoms }),
    },
    outcomes: outcomes.map((outcome) => ({
      ...outcome,
      analysis: { ...analysis, remedies },
      alsoRefused: others.map((other) => other.need),
    })),
  };
}
