import type { V1APIService, V1Namespace, V1ValidatingWebhook } from '@kubernetes/client-node';
import type { Discovery } from '../../../model/target/discovery';
import type { Wire } from '../../../model/wire';
import type { Pod } from '../pods/pod';

/** An object, or why there is none to show. `forbidden` says nothing of whether it exists. */
export type Lookup<T> = T | 'absent' | 'forbidden';

export interface ObjectName {
  readonly namespace?: string;
  readonly name: string;
}

/** The name of an object of any kind. */
export interface TypedName extends ObjectName {
  readonly apiVersion: string;
  readonly resource: string;
}

/** What an object's metadata says of the Helm release that it belongs to. */
export interface Release {
  readonly name?: string;
  readonly namespace?: string;
  readonly isLabelled: boolean;
}

export type ServiceState =
  | { readonly externalName: string }
  | { readonly selector: Readonly<Record<string, string>>; readonly endpoints: readonly { readonly ready: boolean }[] }
  /** The API server's error. It is data, so that it does not hide what else is known of a webhook or an APIService. */
  | { readonly error: string };

/** What a rule can look up by name, and the answer that it gets. */
export interface LiveObjects {
  APIService: Lookup<Wire<V1APIService>>;
  Namespace: Lookup<Wire<V1Namespace>>;
  Pod: Lookup<Pod>;
  Presence: Lookup<'present'>;
  Release: Lookup<Release | 'withheld'>;
  Service: Lookup<ServiceState>;
  /** A list, because a webhook's name is unique only within its configuration. */
  Webhook: readonly Wire<V1ValidatingWebhook>[] | 'forbidden';
}

export type NameOf<Kind extends keyof LiveObjects> = Kind extends 'Presence' | 'Release' ? TypedName : ObjectName;

/**
 * The cluster as a rule sees it. An answer is undefined until it has arrived: the rule then returns undefined too, and
 * is run again. Names from a log are only looked up on the API server, and no address in a log is dialled.
 */
export interface ClusterView {
  readonly now: number;
  discovery(): Discovery | undefined;
  get<Kind extends keyof LiveObjects>(kind: Kind, name: NameOf<Kind>): LiveObjects[Kind] | undefined;
}
