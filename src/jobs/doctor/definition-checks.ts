import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { apiPath, type Connection } from '../../cluster/client/connection';
import { readService } from '../../cluster/objects/services';
import { DEFINITIONS } from '../../cluster/targets/definitions';
import { checkCaBundle } from '../../diagnostics/connection/ca-bundles';
import {
  checkEstablished,
  checkStoredVersions,
  conversionUnavailable,
  type DefinitionState,
  definitionStateOf,
} from '../../diagnostics/connection/definitions';
import type { CheckResult } from '../../diagnostics/connection/diagnosis';
import { tally } from '../../diagnostics/connection/problem';
import { describeBackend } from '../../diagnostics/health/confirm/service';
import type { Finding } from '../../model/finding';
import { groupBy } from '../../model/group-by';
import type { Wire } from '../../model/wire';
import { DEFINITION_STATE_SHAPE } from './shapes';

/** A whole CRD can weigh a megabyte. */
const DEFINITIONS_A_PAGE = 25;

/** Whether each CRD is established, can convert between its versions, and can lose its old ones. */
export async function checkDefinitions(connection: Connection, signal: AbortSignal): Promise<CheckResult> {
  const options = { query: { limit: DEFINITIONS_A_PAGE }, shape: DEFINITION_STATE_SHAPE, signal };
  const all: DefinitionState[] = [];
  const unestablished: Finding[] = [];
  for await (const page of connection.list<Wire<V1CustomResourceDefinition>>(apiPath(DEFINITIONS), options)) {
    all.push(...page.map(definitionStateOf));
    unestablished.push(...page.flatMap((definition) => checkEstablished(definition) ?? []));
  }
  const byService = groupBy(all, ({ conversion }) =>
    conversion?.service ? [`${conversion.service.namespace}/${conversion.service.name}`] : [],
  );
  const services = await Promise.all(
    [...byService.values()].map(async (definitions) => {
      const { namespace = '', name = '' } = definitions[0]?.conversion?.service ?? {};
      const service = { namespace, name };
      return { definitions, service, ...describeBackend(service, await readService(connection, service, signal)) };
    }),
  );
  const unready = services.filter(({ ready }) => !ready);
  const expired = [...groupBy(all, ({ conversion }) => (conversion?.caBundle ? [conversion.caBundle] : []))].flatMap(
    ([caBundle, [first]]) => {
      const object = { kind: 'CustomResourceDefinition', name: first?.name };
      const what = `the conversion webhook of ${first?.name ?? ''}`;
      return checkCaBundle({ code: 'webhook-unavailable', what, object, caBundle }, Date.now());
    },
  );
  return {
    evidence: [
      tally(all.length, unestablished.length, 'CRD', 'established'),
      ...(services.length > 0 ? [tally(services.length, unready.length, 'conversion Service', 'ready')] : []),
      ...unready.filter(({ ready }) => ready === undefined).map(({ evidence }) => evidence),
    ],
    findings: [
      ...unestablished,
      ...unready.filter(({ ready }) => ready === false).map(conversionUnavailable),
      ...expired,
      ...checkStoredVersions(all),
    ],
  };
}
