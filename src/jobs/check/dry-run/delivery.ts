// How an object gets to the cluster, which decides what the server is asked and how far its answer holds.
import { isRecreated } from '../../../diagnostics/installs/immutable/recreated';
import type { KubeObject } from '../../../model/object';
import { asObject, type JsonObject } from '../../../model/target/json';
import { DEFAULT_RELEASE, type Rendering } from '../../../sources/render/rendering';
import { stringAt } from '../../../yaml/tree';
import { writtenValueOf } from '../../../yaml/value';

/** `kubectl get -o yaml` prints these. They belong to the exported object, so they are not sent. */
const SET_BY_SERVER = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];
const RELEASE_NAME = 'meta.helm.sh/release-name';
const RELEASE_NAMESPACE = 'meta.helm.sh/release-namespace';

/** What an object is deployed with. */
export interface DeployedWith {
  /** Those of its file, or of its rendering. */
  readonly objects: readonly KubeObject[];
  readonly rendering?: Rendering;
}

export interface Delivery {
  /** By `kubectl apply`, and not by Helm, Flux or a server-side apply, which write no last-applied annotation. */
  readonly byKubectl: boolean;
  /** It is never sent as a change to a live object, as a hook is not. */
  readonly recreates: boolean;
  /** The object's own, or the one that it is put in. */
  readonly namespace: string;
  readonly rendering?: Rendering;
  /** Why the real request may differ from the one that is sent, as a sentence. */
  readonly doubt?: string;
}

export function deliveryOf(object: KubeObject, rendering: Rendering | undefined, contextNamespace: string): Delivery {
  const annotation = (key: string): string | undefined => stringAt(object.root, 'metadata', 'annotations', key);
  const syncOptions = annotation('argocd.argoproj.io/sync-options') ?? '';
  const [written] = [stringAt(object.root, 'metadata', 'namespace')].filter(Boolean);
  const release = rendering?.renderer === 'helm' ? rendering : undefined;
  const isDeclared = rendering?.declaredIn !== undefined;
  const isGuessed =
    release && !isDeclared && (release.release === DEFAULT_RELEASE || release.namespace !== contextNamespace);
  const doubt = isGuessed
    ? "The release's name and namespace are guessed: give --release and -n."
    : isDeclared && !release && !written
      ? 'Argo CD or Flux may put it in another namespace.'
      : undefined;
  return {
    byKubectl: !release && !isDeclared && !/(ServerSideApply|Replace)=true/.test(syncOptions),
    recreates: isRecreated(object),
    namespace: written ?? release?.namespace ?? contextNamespace,
    rendering,
    doubt,
  };
}

/** The object as its tool would hand it to the server. `namespace` is absent for a cluster-scoped kind. */
export function manifestOf({ root }: KubeObject, { rendering }: Delivery, namespace: string | undefined): JsonObject {
  const manifest = asObject(writtenValueOf(root)) ?? {};
  const written = Object.entries(asObject(manifest.metadata) ?? {});
  const kept = written.filter(([key]) => key !== 'namespace' && !SET_BY_SERVER.includes(key));
  const metadata: JsonObject = { ...Object.fromEntries(kept), ...(namespace && { namespace }) };
  if (rendering?.renderer !== 'helm') return { ...manifest, metadata };
  const labels = { ...asObject(metadata.labels), 'app.kubernetes.io/managed-by': 'Helm' };
  const owner = { [RELEASE_NAME]: rendering.release, [RELEASE_NAMESPACE]: rendering.namespace };
  return {
    ...manifest,
    metadata: { ...metadata, labels, annotations: { ...asObject(metadata.annotations), ...owner } },
  };
}

/** Helm changes only the objects of its own release. Argo CD renders a chart, and marks nothing as Helm would. */
export function isOfAnotherRelease(live: JsonObject, { rendering }: Delivery): boolean {
  if (rendering?.renderer !== 'helm') return false;
  const { [RELEASE_NAME]: name, [RELEASE_NAMESPACE]: namespace } = asObject(asObject(live.metadata)?.annotations) ?? {};
  if (name === undefined) return rendering.declaredIn === undefined;
  return name !== rendering.release || namespace !== rendering.namespace;
}
