import { AccessReviews } from '../../../cluster/objects/access-reviews';
import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import { noController, withoutClaimOfAbsence } from '../../../diagnostics/health/controllers/absence';
import {
  competition,
  describeSigns,
  isBoundIn,
  likelihoodOf,
} from '../../../diagnostics/health/controllers/candidates';
import { Mentions } from '../../../diagnostics/health/controllers/mentions';
import { type Resource, resourceOf } from '../../../diagnostics/health/controllers/resource';
import { mayWriteStatus, otherHolders, rightsOf } from '../../../diagnostics/health/controllers/rights';
import type { ChainLink } from '../../../diagnostics/health/objects/chain';
import { quoted } from '../../../diagnostics/health/objects/live-finding';
import { someOf } from '../../../diagnostics/text/lists';
import { worstFirst } from '../../../model/finding';
import { withUniqueIds } from '../../../model/id';
import type { ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';
import type { ScanDependencies } from '../../operators/operator-scan';
import { CandidateSearch } from './candidate-search';
import { type ControllerReport, Examination } from './examination';
import { ControllerReader } from './reader';

/** More would not fit one screen. */
const MAX_CONTROLLERS = 3;

/** Finds the controller of a custom resource, and what keeps it from serving that object. */
export class ControllerSearch {
  private readonly reader: ControllerReader;
  private readonly reviews: AccessReviews;

  constructor(private readonly deps: ScanDependencies & { readonly catalog: TargetCatalog }) {
    this.reader = new ControllerReader(deps.connection);
    this.reviews = new AccessReviews(deps.connection);
  }

  /** Rejects with a ConnectionError if the cluster cannot be used. */
  async of(served: ServedKind, object: JsonObject, signal: AbortSignal): Promise<ControllerReport> {
    const { reader, reviews } = this;
    const { catalog, logs } = this.deps;
    const resource = resourceOf(served, object);
    const [policy, listed, { kinds }] = await Promise.all([
      reader.policy(resource.namespace),
      reader.events(resource),
      catalog.ready(),
    ]);
    signal.throwIfAborted();
    const events = listed.items.filter(({ involved }) => (involved.uid ?? resource.uid) === resource.uid);
    const traces = { resource, reporters: events.map(({ reporter }) => reporter) };
    const question = { reader, resource, mentions: new Mentions(resource, kinds) };
    const rights = rightsOf(policy, served);
    const search = new CandidateSearch(question, traces, rights, signal);
    const controllers = (await search.run()).slice(0, MAX_CONTROLLERS);

    const holders = otherHolders(policy, served);
    const [gap] = [
      ...(policy.gap ? [policy.gap] : []),
      ...search.gaps,
      ...(holders.length > 0 ? [`${quoted(someOf(holders))} may write the status of ${served.resource} too`] : []),
    ];
    if (controllers.length === 0) {
      const doubt =
        gap ?? (resource.isStatusCurrent ? 'Its status is current, yet no pod was seen to write it' : undefined);
      if (doubt) return unknownController(resource, doubt);
      const used = new Set(search.all.map((each) => each.rights));
      const unused = [...rights.values()].filter((each) => mayWriteStatus(each) && !used.has(each));
      const writers = search.all.filter(
        (each) => ['kind', 'everything'].includes(each.rights?.claim ?? '') && isBoundIn(each, resource.namespace),
      );
      const findings = [noController(resource, unused, writers)];
      return { chain: [linkOf(resource, 'missing', 'none found')], findings, omissions: [] };
    }

    const reports = await Promise.all(
      controllers.map(async (controller) => {
        const isCertain = likelihoodOf(controller, traces) === 'certain';
        const deps = { ...question, logs, reviews, policy, events, isCertain };
        const report = await new Examination(controller, deps).report();
        const signs = describeSigns(controller, traces);
        const findings = report.findings.map((each, at) =>
          at > 0 ? each : { ...each, evidence: [...(each.evidence ?? []), signs] },
        );
        return { ...report, findings };
      }),
    );
    signal.throwIfAborted();
    const findings = [...reports.flatMap((report) => report.findings), ...competition(controllers, resource)];
    const isAbsent = gap !== undefined && findings.some(({ code }) => code === 'no-controller');
    return {
      chain: reports.flatMap(({ chain }) => chain),
      findings: withUniqueIds(gap ? findings.map(withoutClaimOfAbsence) : findings).sort(worstFirst),
      omissions: [
        ...new Set(reports.flatMap(({ omissions }) => omissions)),
        ...(isAbsent ? [`${gap}, so ${served.kind} may have another controller.`] : []),
      ],
    };
  }
}

function unknownController(resource: Resource, doubt: string): ControllerReport {
  return {
    chain: [linkOf(resource, 'unknown', 'not seen')],
    findings: [],
    omissions: [`${doubt}, so whether a controller of ${resource.kind} runs is unknown.`],
  };
}

function linkOf({ kind }: Resource, health: ChainLink['health'], state: string): ChainLink {
  return { object: { kind: 'Controller', name: `of ${kind}` }, depth: 0, relation: 'controller', health, state };
}
