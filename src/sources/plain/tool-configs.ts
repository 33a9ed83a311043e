import { splitApiVersion } from '../../model/target/discovery';

/** Groups that a program reads from a file, and that no cluster serves. Each covers the groups below it too. */
const FILE_GROUPS = [
  // Kubernetes' own components and clients
  ...['config.k8s.io', 'config.kubernetes.io', 'componentconfig', 'kubeadm.k8s.io', 'audit.k8s.io'],
  ...['admission.k8s.io', 'client.authentication.k8s.io', 'abac.authorization.kubernetes.io'],
  // Tools that make clusters
  ...[
    'kind.x-k8s.io',
    'kind.sigs.k8s.io',
    'k3d.io',
    'eksctl.io',
    'ctlptl.dev',
    'kubeone.k8c.io',
    'k0sctl.k0sproject.io',
  ],
  // Tools that build, package and test manifests
  ...['skaffold', 'kpt.dev', 'kbld.k14s.io', 'kapp.k14s.io', 'vendir.k14s.io', 'imgpkg.carvel.dev', 'viaduct.ai'],
  ...[
    'kuttl.dev',
    'chainsaw.kyverno.io',
    'cli.kyverno.io',
    'test.gatekeeper.sh',
    'krew.googlecontainertools.github.com',
  ],
  ...['scorecard.operatorframework.io', 'controller-runtime.sigs.k8s.io', 'meta.pkg.crossplane.io'],
  // Catalogs and pipelines
  ...['backstage.io', 'tanka.dev', 'garden.io', 'score.dev', 'deploy.cloud.google.com'],
];

/** Whether the type is one of a tool's or a component's configuration file. */
export function isToolConfig(apiVersion: string, kind: string, hasMetadata: boolean): boolean {
  const { group } = splitApiVersion(apiVersion);
  if (FILE_GROUPS.some((name) => group === name || group.endsWith(`.${name}`))) return true;
  // A kustomize plugin, and clusterctl's list of releases.
  if (apiVersion === 'builtin' || (group === 'clusterctl.cluster.x-k8s.io' && kind === 'Metadata')) return true;
  // The first kustomizations had no group.
  if (group === '' && kind === 'Kustomization') return true;
  // A kubeconfig, a Talos machine, and the first forms of the API server's and the scheduler's own files.
  return (
    (group === '' || group === 'apiserver.k8s.io') && /^(\w*Config|\w+Configuration|Policy)$/.test(kind) && !hasMetadata
  );
}
