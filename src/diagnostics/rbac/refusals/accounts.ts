// The refused ServiceAccount itself: which one it is, and whether it exists.
import type { Finding } from '../../../model/finding';
import { allOf } from '../../text/lists';
import { bestFit, isPattern } from '../name-patterns';
import { type Account, accountsOf, userOf } from '../policy';
import { asInstalled, type SourcePolicy } from '../source-policy';
import { describeAccount } from '../wording';
import type { Analysis } from './analysis';
import { relatedLocationOf } from './explained';
import type { NeededPermission } from './refusal';

/** For a log that names no account: the one that the files' workloads run as, if they spell out just one. */
export function soleAccount(source: SourcePolicy): Account | undefined {
  const superseded = new Set(source.flatMap(({ supersedes }) => supersedes));
  const accounts = source
    .filter((install) => !superseded.has(install))
    .flatMap(({ workloads, bindings, chart }) =>
      workloads
        .filter(({ account }) => account !== 'default')
        .map(({ account: name, namespace }) => {
          const subject = bindings.flatMap(accountsOf).find((one) => one.name === name);
          // A chart's names depend on the release, which the log does not give.
          return { name, namespace: chart === undefined ? (namespace ?? subject?.namespace ?? '') : '' };
        }),
    );
  const [first] = accounts;
  const isSpeltOut = first?.namespace && !isPattern(first.namespace + first.name);
  return isSpeltOut && accounts.every((other) => userOf(other) === userOf(first)) ? first : undefined;
}

/**
 * The cluster has no such account, which no role or binding makes up for. `analysis` is what else is wrong. A fault in
 * a binding stays the cause, since it is what the log shows.
 */
export function withoutAccount(
  { access }: NeededPermission,
  account: Account,
  source: SourcePolicy,
  analysis: Analysis | undefined,
): Analysis {
  const { cause, nextStep, objects: written } = missingAccount(account, source);
  if (analysis && analysis.type !== 'missing-rule' && analysis.type !== 'not-applied') {
    return { ...analysis, cause: `${analysis.cause} ${cause}` };
  }
  const isRuleMissing = analysis?.type === 'missing-rule';
  return {
    ...(analysis ?? { access, remedies: [], otherScope: [], decided: false, safe: false }),
    type: 'account-not-found',
    cause: isRuleMissing ? `${cause} ${analysis.cause}` : cause,
    nextStep,
    objects: [...written, ...(isRuleMissing ? analysis.objects : [])],
  };
}

/** A refused login, where the account that the pod's token is for has been deleted. */
export function loginWithoutAccount<T extends Finding>(finding: T, account: Account, source: SourcePolicy): T {
  const { cause, nextStep, objects } = missingAccount(account, source);
  return {
    ...finding,
    state: 'active',
    message: cause,
    facts: { ...finding.facts, user: userOf(account), cause: 'account-not-found' },
    explanation: finding.explanation && { ...finding.explanation, cause, nextStep },
    related: objects.map(relatedLocationOf),
  };
}

function missingAccount(account: Account, source: SourcePolicy): Pick<Analysis, 'cause' | 'nextStep' | 'objects'> {
  const objects = source.flatMap((install) => {
    const written = bestFit(
      install.accounts.map(({ name }) => name),
      account.name,
      install.chart,
    );
    return asInstalled(install, written ?? '', account).accounts.filter(
      ({ name, namespace }) => name === account.name && namespace === account.namespace,
    );
  });
  const create = `kubectl create serviceaccount ${account.name} -n ${account.namespace}`;
  return {
    cause: `${describeAccount(account)} does not exist, so no pod can start as it and its tokens are refused.`,
    nextStep:
      objects.length > 0
        ? `Apply ${allOf(objects.map(({ location }) => location.file))} to the cluster, then restart the pod.`
        : `Correct the pod's serviceAccountName, or create the account and restart the pod: ${create}`,
    objects,
  };
}
