import type { AccessReviews } from '../../../cluster/objects/access-reviews';
import { notBound, notWatched } from '../../../diagnostics/health/controllers/absence';
import { isBoundIn } from '../../../diagnostics/health/controllers/candidates';
import { type Need, needsOf, refusalFor } from '../../../diagnostics/health/controllers/permissions';
import {
  type Activity,
  blockingErrors,
  currentErrors,
  isAboutKind,
  mayBlock,
} from '../../../diagnostics/health/controllers/relevance';
import {
  cannotCreatePods,
  linksOf,
  passesOver,
  waitsForLease,
  withLease,
} from '../../../diagnostics/health/controllers/state';
import type { ChainLink } from '../../../diagnostics/health/objects/chain';
import type { TrailFinding } from '../../../diagnostics/health/objects/trail';
import { scaledToNothing, withoutLease } from '../../../diagnostics/health/operators/standing';
import { objectOf, type Pod } from '../../../diagnostics/health/pods/pod';
import { reportedFindings, withStatus } from '../../../diagnostics/health/pods/pod-findings';
import type { WarningEvent } from '../../../diagnostics/health/pods/warning-event';
import { flatten } from '../../../diagnostics/health/symptoms';
import { allows, grantsOf, type Policy, reaches } from '../../../diagnostics/rbac/policy';
import { describeAccount, describeObject } from '../../../diagnostics/rbac/wording';
import { unknownIfExpected } from '../../../model/errors';
import { type Finding, worstFirst } from '../../../model/finding';
import { firstOfEach } from '../../../model/group-by';
import type { LogJob } from '../../logs/log-job';
import type { LogContext } from '../../logs/refusals';
import { withLog } from '../../operators/container-scan';
import { podAndEventsOf } from '../../operators/operator-scan';
import type { PodFinding } from '../../operators/report';
import type { Inspected, Question } from './inspected';

export interface ControllerReport {
  /** Depths start at 0. */
  readonly chain: ChainLink[];
  /** The root cause comes first. */
  readonly findings: (PodFinding & TrailFinding)[];
  readonly omissions: string[];
}

interface Dependencies extends Question {
  readonly logs: LogJob;
  readonly reviews: AccessReviews;
  readonly policy: Policy;
  /** Whether the workload is beyond doubt the controller. */
  readonly isCertain: boolean;
  /** Those of the object. */
  readonly events: readonly WarningEvent[];
}

/** What keeps one controller from serving one object. */
export class Examination {
  private readonly now = Date.now();
  private readonly omissions: string[] = [];
  private readonly activity: Activity;

  constructor(
    private readonly controller: Inspected,
    private readonly deps: Dependencies,
  ) {
    const latest = (field: keyof Activity): number =>
      Math.max(0, ...controller.runs.items.map(({ log }) => log[field] ?? 0));
    this.activity = {
      succeededAt: latest('succeededAt'),
      mentionedAt: latest('mentionedAt'),
      workedAt: latest('workedAt'),
    };
  }

  async report(): Promise<ControllerReport> {
    const { workload, pods, leases, runs } = this.controller;
    const { resource } = this.deps;
    // A replica that stands by, or a new one that cannot start, is no cause while another does the work.
    const [first] = pods.items;
    const atWork = pods.items.filter((pod) => (first?.ready ? pod.ready : pod === first));
    const [ofPods, ofObject] = await Promise.all([
      Promise.all(atWork.map((pod) => this.podFindings(pod))),
      this.objectFindings(),
    ]);
    const logged = distinct(ofPods.flat());
    const coverage = this.coverage([...logged, ...ofObject]);
    const refused = coverage.some(({ severity }) => severity === 'error')
      ? []
      : await this.refusals([...logged, ...ofObject]);
    const replicas = { workload: workload.object, pods: pods.items, groups: [resource.served.group] };
    const blockers = [
      ...coverage,
      ...(await this.absentPods()),
      ...withLease(logged, withoutLease(replicas, leases.items, this.now) ?? this.waiting()),
    ];

    const name = describeObject(workload.object);
    if (pods.gap) this.omissions.push(`${pods.gap}, so whether ${name} runs is unknown.`);
    if (runs.gap) this.omissions.push(`${runs.gap}, so what ${name} says of ${resource.name} is unknown.`);
    if (leases.gap && first?.ready && first.electsLeader !== false)
      this.omissions.push(`${leases.gap}, so whether ${name} leads is unknown.`);
    const isWhole = pods.gap === undefined && runs.gap === undefined;
    const findings = distinct([...blockers, ...ofObject, ...refused]).sort(worstFirst);
    const isSilent = isWhole && first?.ready && !resource.isStatusCurrent && this.activity.mentionedAt === 0;
    if (findings.length === 0 && isSilent) findings.push(passesOver(workload, resource));
    return {
      chain: linksOf({ ...replicas, wanted: workload.replicas }, leases.items, [...blockers, ...refused], isWhole),
      findings: findings.map((each) => (ofObject.includes(each) ? each : { ...each, holders: [workload.object] })),
      omissions: this.omissions,
    };
  }

  private waiting(): Finding | undefined {
    const { workload, pods, runs, leases } = this.controller;
    const awaited = pods.items.map(
      ({ name }) =>
        runs.items.find(({ address, log }) => address.pod === name && !address.previous && log.awaitedLease)?.log
          .awaitedLease,
    );
    const [lease] = awaited;
    return lease && awaited.every(Boolean) ? waitsForLease(workload, lease, leases.items, this.now) : undefined;
  }

  private async absentPods(): Promise<Finding[]> {
    const { workload, pods } = this.controller;
    if (workload.replicas === 0) return [{ ...scaledToNothing(workload.object), facts: { replicas: '0' } }];
    if (pods.gap !== undefined || pods.items.length > 0) return [];
    return this.deps.logs.confirm([cannotCreatePods(workload)]);
  }

  private coverage(logged: readonly Finding[]): Finding[] {
    const { controller } = this;
    const { resource } = this.deps;
    // What it has done counts for more than what its flags seem to say.
    if (this.activity.mentionedAt > 0) return [];
    const unwatched = notWatched(controller, resource);
    if (unwatched && (unwatched.state === 'active' || !resource.isStatusCurrent)) return [unwatched];
    // If it tries to watch this namespace, then the refusal is the finding, and that comes with a fix.
    const isTrying = controller.workload.scope?.isCertain === true || this.refusedVerbs(logged).length > 0;
    const unbound = isTrying ? undefined : notBound(controller, resource);
    return unbound ? [unbound] : [];
  }

  /** What stops the pod's program as a whole, with the pod's status as its symptom. */
  private async podFindings(pod: Pod): Promise<PodFinding[]> {
    const { reader, resource, logs } = this.deps;
    const warnings = pod.ready ? [] : (await reader.events(objectOf(pod), 'Warning')).items;
    // Any error can be why a container exits. Otherwise only those that could block it are worth a request.
    const isTroubled = !pod.ready || pod.containers.some(({ restarts }) => restarts > 0);
    const all = reportedFindings(pod, this.logged(pod, 'ofProgram'), warnings);
    const asked = all.filter((finding) => isTroubled || mayBlock(finding, resource));
    const confirmed = await logs.confirm(asked, this.contextOf(pod));
    const findings: PodFinding[] = withStatus(pod, confirmed, warnings, this.now);
    const isOfStatus = (finding: Finding): boolean =>
      finding.state !== 'resolved' && flatten([finding]).some((each: PodFinding) => !each.log);
    const others = findings.filter((finding) => !isOfStatus(finding) && finding.log);
    return [...findings.filter(isOfStatus), ...blockingErrors(others, resource, this.activity, this.now)];
  }

  private async objectFindings(): Promise<PodFinding[]> {
    const { resource, logs } = this.deps;
    const confirmed = await Promise.all(
      this.controller.pods.items.map(async (pod) => {
        const findings = reportedFindings(pod, this.logged(pod, 'ofObject'), []);
        const answers = await logs.confirm(findings, this.contextOf(pod));
        return answers.map((finding) => ({ ...finding, object: objectOf(pod) }));
      }),
    );
    return currentErrors(confirmed.flat(), resource, this.activity);
  }

  /** What it lacks of the rights that any controller needs, and has not logged. */
  private async refusals(logged: readonly Finding[]): Promise<Finding[]> {
    const { workload, rights, pods } = this.controller;
    const { resource, logs } = this.deps;
    const needs = needsOf(resource);
    const answers = await Promise.all(needs.map((need) => this.isMet(need)));
    if (answers.includes(undefined)) {
      const account = describeAccount(workload.account);
      this.omissions.push(`You may not review the access of ${account}, so what it may do is unknown.`);
    }
    const said = this.refusedVerbs(logged);
    const isRead = (verb: string): boolean => verb === 'list' || verb === 'watch';
    // The fix for a refused list grants watch too.
    const lacking = needs
      .filter((_, index) => answers[index] === false)
      .map(([access]) => access)
      .filter(({ verb }, index, all) => all.findIndex((each) => isRead(each.verb) === isRead(verb)) === index)
      .filter(({ verb }) => !said.some((each) => isRead(each) === isRead(verb)));
    const isClusterWide = !workload.scope && isBoundIn({ rights }, undefined);
    const findings = lacking.flatMap(
      (access) =>
        refusalFor(
          workload.account,
          isClusterWide && isRead(access.verb) ? { ...access, namespace: undefined } : access,
        ) ?? [],
    );
    const { object, account } = workload;
    const pod = { ...object, name: pods.items[0]?.name ?? object.name, serviceAccount: account.name, workload: object };
    // A controller that has written the current status gets by somehow.
    const severity = resource.isStatusCurrent || !this.deps.isCertain ? 'warning' : 'error';
    return (await logs.confirm(findings, { pod })).map((finding) => ({ ...finding, object, severity }));
  }

  private async isMet(need: Need): Promise<boolean | undefined> {
    const { policy, reviews } = this.deps;
    const { account } = this.controller.workload;
    const rules = grantsOf(policy, account)
      .filter(({ binding }) => reaches(binding, need[0].namespace))
      .flatMap(({ role }) => role.rules);
    if (need.some((access) => allows(rules, access))) return true;
    // A group's binding or another authorizer may allow it.
    const answers = await Promise.all(need.map((access) => reviews.review(account, access).catch(unknownIfExpected)));
    return answers.some((answer) => answer?.allowed) || (answers.includes(undefined) ? undefined : false);
  }

  private refusedVerbs(logged: readonly Finding[]): string[] {
    return flatten(logged)
      .filter((finding) => finding.state !== 'resolved' && isAboutKind(finding, this.deps.resource))
      .flatMap(({ facts }) => facts?.verb ?? []);
  }

  private logged(pod: Pod, part: 'ofObject' | 'ofProgram'): PodFinding[] {
    return this.controller.runs.items
      .filter(({ address }) => address.pod === pod.name)
      .flatMap(({ address, log }) => log.findings[part].map((finding) => withLog(address, finding)));
  }

  private contextOf(pod: Pod): LogContext {
    return podAndEventsOf({ pod, workload: this.controller.workload.object }, this.deps.events);
  }
}

/** Replicas log the same errors. */
function distinct<T extends Finding>(findings: readonly T[]): T[] {
  return firstOfEach(findings, ({ id }) => id);
}
