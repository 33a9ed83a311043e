// A small operator on @kubernetes/client-node: `node node-informer.mjs KUBECONFIG NAMESPACE` watches that namespace's
// ConfigMaps, and prints RECOVERED once it sees one change. A refused watch has no body, so it logs the path as well.
import { CoreV1Api, KubeConfig, makeInformer } from '@kubernetes/client-node';

const [kubeconfig, namespace] = process.argv.slice(2);
const config = new KubeConfig();
config.loadFromFile(kubeconfig);
const api = config.makeApiClient(CoreV1Api);
const path = `/api/v1/namespaces/${namespace}/configmaps`;
const informer = makeInformer(config, path, () => api.listNamespacedConfigMap({ namespace }));

function retry(error) {
  console.error(`${new Date().toISOString()} ERROR informer on ${path} failed:`, error);
  setTimeout(() => informer.start().catch(retry), 500);
}
informer.on('error', retry);
informer.on('update', () => console.error('RECOVERED'));
informer.start().catch(retry);
