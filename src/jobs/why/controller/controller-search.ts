import { Informer } from '../../../cluster/objects/informer';
import { PODS } from '../../../cluster/objects/queries';
import { readPolicy } from '../../../cluster/objects/rbac';
import type { ClusterCatalog } from '../../../cluster/targets/catalog';
import type { ChainLink } from '../../../diagnostics/health/objects/chain';
import { objectOf, statusOf } from '../../../diagnostics/health/pods/pod';
import { withStatus } from '../../../diagnostics/health/pods/pod-findings';
import { accountsOf, allows, rolesOf } from '../../../diagnostics/rbac/policy';
import type { ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/held-objects';
import type { ScanDependencies } from '../../operators/operator-scan';
import type { PodFinding } from '../../operators/report';

export interface ControllerReport {
  /** Depths start at 0. */
  readonly chain: ChainLink[];
  readonly findings: PodFinding[];
  readonly omissions: string[];
}

/** Finds the controller of a custom resource, and what keeps it from serving that object. */
export class ControllerSearch {
  constructor(private readonly deps: ScanDependencies & { readonly catalog: ClusterCatalog }) {}

  async of({ group, resource }: ServedKind, _object: JsonObject, signal: AbortSignal): Promise<ControllerReport> {
    const { connection } = this.deps;
    const policy = await readPolicy(connection, []);
    const access = { verb: 'update', group, resource: `${resource}/status` };
    const accounts = policy.bindings
      .filter((binding) =>
        rolesOf(policy, binding).some(({ rules }) =>
          allows(
            rules.filter((r) => r.apiGroups?.includes(group)),
            access,
          ),
        ),
      )
      .flatMap(accountsOf);
    const informer = new Informer(connection, PODS, [...new Set(accounts.map(({ namespace }) => namespace))], false);
    await informer.load(signal);
    const pods = informer.items.filter((pod) =>
      accounts.some(({ namespace, name }) => pod.namespace === namespace && pod.serviceAccount === name),
    );
    return {
      chain: pods.map((pod) => ({
        object: objectOf(pod),
        depth: 0,
        relation: 'controller',
        health: pod.ready ? 'healthy' : 'failing',
        state: statusOf(pod),
      })),
      findings: pods.flatMap((pod) => withStatus(pod, [], [], Date.now())),
      omissions:
        policy.hidden.length > 0 ? ['You may not list all roles and bindings, which show the controller.'] : [],
    };
  }
}
