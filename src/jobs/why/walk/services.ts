import { unlessRefused } from '../../../cluster/errors';
import { readPodLabels } from '../../../cluster/objects/pod-labels';
import { readService } from '../../../cluster/objects/services';
import { isDeleted, wantedPods } from '../../../diagnostics/health/objects/built-in-status';
import { eventFinding, warningsSince } from '../../../diagnostics/health/objects/events';
import { nameOf, referenceOf, textAt, valueAt } from '../../../diagnostics/health/objects/fields';
import { liveMember, selectsNothing, wrongTargetPorts } from '../../../diagnostics/health/objects/links';
import { liveFinding } from '../../../diagnostics/health/objects/live-finding';
import { workloadOf } from '../../../diagnostics/health/objects/pod-causes';
import { lastChangeOf, type Status, withState } from '../../../diagnostics/health/objects/status';
import { related, type Trail, trailOf, unread } from '../../../diagnostics/health/objects/trail';
import { hasFinished, podOf } from '../../../diagnostics/health/pods/pod';
import { selects } from '../../../diagnostics/installs/members/selection';
import { someOf } from '../../../diagnostics/text/lists';
import { plural } from '../../../diagnostics/text/plural';
import type { Finding } from '../../../model/finding';
import type { JsonObject } from '../../../model/target/json';
import { selectorOf, Unread } from './live-reader';
import { followPods } from './pods';
import { gapsIn, itemsOf, type Walk } from './walk';

/** A Service works as long as one of its pods is Ready, on the port that it sends to. */
export async function explainService(walk: Walk, service: JsonObject, status: Status): Promise<Trail> {
  if (textAt(service, 'spec', 'type') === 'ExternalName') return trailOf(service, status);
  const events = status.health === 'healthy' ? [] : await walk.reader.events(service);
  const warnings = warningsSince(itemsOf(events), lastChangeOf(service)).map((event) =>
    eventFinding(service, event, 'error'),
  );
  // Whether it gets an address does not depend on its pods.
  const ofAddress = (warnings.length > 0 ? warnings : status.findings).map((one) => ({ ...one, standsAlone: true }));
  const own = withState(status.state, ofAddress);
  const labelSelector = selectorOf(valueAt(service, 'spec', 'selector'));
  if (!labelSelector) return explainEndpoints(walk, service, own);
  const listed = await walk.reader.list({ group: '', kind: 'Pod' }, referenceOf(service).namespace, { labelSelector });
  if (listed instanceof Unread) return trailOf(service, own, gapsIn(listed));
  const pods = listed.filter((pod) => !isDeleted(pod) && !hasFinished(podOf(pod)));
  if (pods.length === 0) return explainEmpty(walk, service, own);

  const ready = pods.filter((pod) => podOf(pod).ready);
  const samples = [...new Map((ready.length > 0 ? ready : pods).map((pod) => [podOf(pod).owner?.name, pod])).values()];
  const owners = someOf(samples.map((pod) => workloadOf(podOf(pod))).map(({ kind, name }) => `${kind} ${name}`));
  const count = `${ready.length}/${plural(pods.length, 'pod')} ready`;
  const state = own.health === 'healthy' ? count : `${count}, ${own.state}`;
  const findings = [...wrongTargetPorts(service, samples, owners), ...own.findings];
  if (ready.length > 0) return trailOf(service, withState(state, findings));
  return trailOf(
    service,
    withState(state, [...findings, noEndpoints(service)]),
    await followPods(walk, pods, 'selected'),
  );
}

/** Its selector is wrong, or the workload that it is for has no pods. */
async function explainEmpty(walk: Walk, service: JsonObject, own: Status): Promise<Trail> {
  const { reader } = walk;
  const { namespace = '' } = referenceOf(service);
  const { selection } = liveMember(service);
  const candidates = (await unlessRefused(readPodLabels(reader.connection, namespace))) ?? [];
  const meant = candidates.find(({ labels, ports }) => ports && selection && selects(selection, labels));
  const [kind = '', name = ''] = meant?.owner.split(' ') ?? [];
  const served = reader.kind({ group: 'apps', kind });
  const workload = served && (await reader.get(served, namespace, name));
  const found = typeof workload === 'object' && !(workload instanceof Unread) ? workload : undefined;
  if (found && wantedPods(found) > 0) {
    const status = withState('no pods', [noEndpoints(service), ...own.findings]);
    return trailOf(service, status, [related('selected', await walk.follow(found))]);
  }
  return trailOf(
    service,
    withState('no pods', [...selectsNothing(service, candidates, found && nameOf(found)), ...own.findings]),
  );
}

/** Without a selector, someone else writes its endpoints. */
async function explainEndpoints({ reader }: Walk, service: JsonObject, own: Status): Promise<Trail> {
  const { namespace, name } = referenceOf(service);
  // This one is the API server's own, which has just answered.
  if (namespace === 'default' && name === 'kubernetes') return trailOf(service, own);
  const read = await readService(reader.connection, { namespace, name }, reader.signal);
  if (typeof read !== 'object' || !('endpoints' in read)) {
    return trailOf(service, own, [unread(`The endpoints of Service ${name} could not be read.`)]);
  }
  const { length } = read.endpoints.filter(({ ready }) => ready);
  const findings =
    length > 0
      ? own.findings
      : [noEndpoints(service, ' It has no selector, so it needs an EndpointSlice.'), ...own.findings];
  return trailOf(service, withState(`${plural(length, 'endpoint')} ready`, findings));
}

function noEndpoints(service: JsonObject, more = ''): Finding {
  const message = `${nameOf(service)} has no ready endpoint.${more}`;
  return liveFinding(
    service,
    { code: 'condition-failed', severity: 'warning', title: 'No endpoints', message },
    'endpoints',
  );
}
