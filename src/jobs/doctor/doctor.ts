import type { Connection } from '../../cluster/client/connection';
import { showAddress } from '../../cluster/client/kubeconfig/proxy';
import { ApiError, ConnectionError } from '../../cluster/errors';
import { apiVersionsOf, readDiscovery, type ServedApis } from '../../cluster/targets/discovery';
import { readKubectlCache } from '../../cluster/targets/kubectl-cache';
import { failedChecks, lacksStorage, requestFailed, serverNotReady } from '../../diagnostics/connection/api-server';
import { type ConnectionInfo, connectionSteps, notReached } from '../../diagnostics/connection/connection-steps';
import {
  checkedStep,
  type CheckResult,
  type Diagnosis,
  skippedStep,
  type Step,
} from '../../diagnostics/connection/diagnosis';
import { checkKubectlCache } from '../../diagnostics/connection/kubectl-cache';
import { checkNodes } from '../../diagnostics/connection/nodes';
import { excerpt, tally } from '../../diagnostics/connection/problem';
import { plural } from '../../diagnostics/text/plural';
import { ExpectedError, unknownIfExpected } from '../../model/errors';
import { ClusterChecks } from './checks';
import { checkDefinitions } from './definition-checks';
import { describeIdentity } from './identity';

/** The steps that follow the login, and what each reads. */
const CHECKS = {
  Discovery: 'discovery',
  'kubectl cache': 'discovery',
  'Control plane': '/readyz',
  'API services': 'APIServices',
  CRDs: 'CRDs',
  Webhooks: 'webhook configurations',
  Nodes: 'nodes',
  'System pods': 'pods in kube-system',
} as const;

type CheckName = keyof typeof CHECKS;

/** Thrown by a check that cannot be made. Its message is the reason that the report gives. */
class SkippedCheck extends ExpectedError {}

/** Walks from the kubeconfig to the cluster's health. */
export async function diagnose(opened: Connection | ConnectionError): Promise<Diagnosis> {
  if (opened instanceof ConnectionError) return unusable(undefined, opened);
  const { context, server, namespace, settings } = opened;
  const proxy = settings.cluster.proxy && showAddress(settings.cluster.proxy);
  opened.retryLogin();
  const failure = await opened.verify().then(() => undefined, asConnectionError);
  const credentials = (await opened.describeLogin().catch(unknownIfExpected)) ?? [];
  const { files, kubectlRefusals } = settings;
  const certificate = opened.serverCertificate;
  const info = { context, server, namespace, files, kubectlRefusals, proxy, credentials, certificate };
  if (failure) return unusable(info, failure);

  const storage = new AbortController();
  const { signal } = storage;
  try {
    const [checks, about, identity] = await Promise.all([
      checkCluster(opened, storage),
      orNothing(opened.json<{ gitVersion?: string }>('/version', { signal })),
      orNothing(describeIdentity(opened, signal)),
    ]);
    const path = connectionSteps({ ...info, version: about?.gitVersion, identity }, undefined, Date.now());
    return { context, server, usable: !signal.aborted, steps: [...path, ...checks] };
  } catch (error) {
    return unusable(info, asConnectionError(error));
  }
}

function unusable(info: ConnectionInfo | undefined, { finding }: ConnectionError): Diagnosis {
  const checks = Object.keys(CHECKS).map((name) => skippedStep(name, notReached(finding)));
  const steps = [...connectionSteps(info, finding, Date.now()), ...checks];
  return { context: info?.context, server: info?.server, usable: false, steps };
}

/** Runs all checks at once. `storage` aborts them if etcd is down, since every list would then run into its timeout. */
function checkCluster(connection: Connection, storage: AbortController): Promise<Step[]> {
  const checks = new ClusterChecks(connection, storage.signal);
  const readiness = checkReadiness(connection, storage);
  const discovery = readDiscovery(connection);
  const nodes = checks.nodes();
  const served = orNothing(discovery).then((found) => found ?? Promise.reject(new SkippedCheck('Discovery failed.')));
  const running: Record<CheckName, Promise<CheckResult>> = {
    Discovery: discovery.then(describeDiscovery),
    'kubectl cache': served.then((found) => checkCache(connection, found)),
    'Control plane': readiness,
    'API services': served.then((found) => checks.apiServices(found)),
    CRDs: checkDefinitions(connection, storage.signal),
    Webhooks: checks.webhooks(),
    Nodes: nodes.then((all) => ({
      evidence: [tally(all.length, all.filter(({ trouble }) => trouble).length, 'node', 'ready')],
      findings: checkNodes(all),
    })),
    'System pods': checks.systemPods(nodes.catch(unknownIfExpected)),
  };
  return Promise.all(Object.entries(running).map(([name, check]) => stepOf(name as CheckName, check)));
}

async function stepOf(name: CheckName, check: Promise<CheckResult>): Promise<Step> {
  try {
    return checkedStep(name, await check);
  } catch (error) {
    if (error instanceof SkippedCheck) return skippedStep(name, error.message);
    if (!(error instanceof ApiError)) throw error;
    const essential = name === 'Discovery';
    if (!essential && error.status === 403) return skippedStep(name, `This user may not read ${CHECKS[name]}.`);
    if (!essential && error.status === 404) return skippedStep(name, `Not served here: ${excerpt(error.message)}`);
    const finding = requestFailed(CHECKS[name], error.message, essential ? 'error' : 'warning');
    return checkedStep(name, { evidence: [], findings: [finding] });
  }
}

async function checkReadiness(connection: Connection, storage: AbortController): Promise<CheckResult> {
  try {
    await connection.request('/readyz', { tries: 1 });
    return { evidence: ['The API server and its etcd are ready.'], findings: [] };
  } catch (error) {
    const failed = error instanceof ApiError ? failedChecks(error.body ?? '') : [];
    if (!failed.length) throw error;
    if (lacksStorage(failed)) storage.abort(new SkippedCheck('The API server cannot read its storage.'));
    return { evidence: [], findings: [serverNotReady(failed)] };
  }
}

function describeDiscovery(served: ServedApis): CheckResult {
  const versions = plural(apiVersionsOf(served).length, 'API version');
  const silent = served.unknown.length ? [`${served.unknown.length} of them did not answer: see API services.`] : [];
  return {
    evidence: [`The server lists ${plural(served.kinds.length, 'kind')} in ${versions}.`, ...silent],
    findings: [],
  };
}

async function checkCache(connection: Connection, served: ServedApis): Promise<CheckResult> {
  const cache = await readKubectlCache(connection.settings);
  if (!cache) throw new SkippedCheck('kubectl has no current discovery cache for this server.');
  const finding = checkKubectlCache(cache, served);
  if (finding) return { evidence: [], findings: [finding] };
  return { evidence: [`${cache.folder} agrees with the server.`], findings: [] };
}

/** Undefined if the request failed or was skipped. For details that the report can do without. */
async function orNothing<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof ApiError || error instanceof SkippedCheck) return undefined;
    throw error;
  }
}

function asConnectionError(error: unknown): ConnectionError {
  if (error instanceof ConnectionError) return error;
  throw error;
}
