import { splitApiVersion } from '../../../model/target/discovery';
import type { Facts } from '../../../model/finding';
import { type Confirmation, confirmation } from '../confirmation';
import type { ClusterView } from './cluster-view';
import { confirmAggregatedApi } from './discovery';
import { backendOf } from './service';

export function confirmApiService({ apiVersion }: Facts, cluster: ClusterView): Confirmation | undefined {
  if (!apiVersion) return undefined;
  const { group, version } = splitApiVersion(apiVersion);
  const name = `${version}.${group}`;
  const found = cluster.get('APIService', { name });
  if (!found) return undefined;
  if (found === 'absent') return confirmation('active', `No APIService ${name} is registered.`);
  if (found === 'forbidden') {
    const discovery = cluster.discovery();
    return discovery && confirmAggregatedApi(apiVersion, discovery);
  }

  const { status, message, reason } = found.status?.conditions?.find(({ type }) => type === 'Available') ?? {};
  if (status === 'True') return confirmation('resolved', `APIService ${name} is available now.`);
  const { namespace, name: service } = found.spec?.service ?? {};
  const backend = namespace && service ? backendOf({ namespace, name: service }, cluster) : undefined;
  return confirmation(
    'active',
    `APIService ${name} is not available: ${message ?? reason ?? 'it has no status yet'}`,
    ...(backend ? [backend.evidence] : []),
  );
}
