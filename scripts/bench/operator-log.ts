import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';

const LINES_A_CHUNK = 500;

const KINDS = ['Backup', 'Database', 'Certificate', 'Queue', 'Tenant', 'Pipeline'];
const NAMESPACES = ['shop', 'billing', 'search', 'media', 'identity', 'staging', 'ml-training', 'edge'];
const APPS = ['orders', 'ledger', 'indexer', 'thumbnails', 'sessions', 'gateway', 'reports', 'mailer'];

/** What one entry is about. */
interface Subject {
  readonly time: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly id: string;
  readonly number: number;
}

const HEALTHY: readonly ((subject: Subject) => string)[] = [
  ({ kind }) => `Reconciling ${kind}`,
  ({ number }) => `Reconcile succeeded in ${number}ms, next run in 5m0s`,
  ({ name }) => `Deployment ${name} is up to date, nothing to change`,
  ({ number }) => `Status updated: ${number % 7} of 7 replicas ready, 0 errors`,
  ({ name }) => `Secret for ${name} not found, creating it`,
  ({ name }) => `Waiting for the pods of ${name} to become ready`,
  ({ name, number }) => `Uploaded ${number} blocks to https://storage.example.com/${name}`,
  ({ id }) => `Finished syncing, observed revision ${id.slice(0, 8)}`,
];

const ERRORS: readonly ((subject: Subject) => string)[] = [
  ({ kind, name }) =>
    `Operation cannot be fulfilled on ${kind.toLowerCase()}s.example.com "${name}": the object has been modified; please apply your changes to the latest version and try again`,
  ({ namespace }) =>
    `secrets is forbidden: User "system:serviceaccount:ops:operator" cannot list resource "secrets" in API group "" in the namespace "${namespace}"`,
  ({ namespace, name }) =>
    `Get "https://10.96.0.1:443/api/v1/namespaces/${namespace}/pods/${name}": dial tcp 10.96.0.1:443: connect: connection refused`,
  ({ name }) =>
    `pods "${name}" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on: , <nil>`,
  ({ name }) => `configmaps "${name}" not found`,
  ({ name }) =>
    `Deployment.apps "${name}" is invalid: spec.replicas: Invalid value: -1: must be greater than or equal to 0`,
  () =>
    'Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: Post "https://check.ops.svc:443/validate?timeout=10s": context deadline exceeded',
  ({ number }) => `connect to database: dial tcp 10.4.${number % 250}.17:5432: connect: connection refused`,
  ({ name, id }) => `upload of ${name} stopped: status code 503, request id ${id}`,
];

const GO_STACK = ['reconcileHandler', 'processNextWorkItem', 'Start.func2.2']
  .map(
    (method) =>
      `sigs.k8s.io/controller-runtime/pkg/internal/controller.(*Controller).${method}\n\t/go/pkg/mod/sigs.k8s.io/controller-runtime@v0.19.0/pkg/internal/controller/controller.go:316`,
  )
  .join('\n');

function context({ kind, namespace, name, id }: Subject): object {
  return { controllerGroup: 'example.com', controllerKind: kind, namespace, name, reconcileID: id };
}

const FORMATS: readonly ((subject: Subject, message: string, error?: string) => string)[] = [
  (subject, msg, error) =>
    JSON.stringify({
      level: error ? 'error' : 'info',
      ts: subject.time,
      msg,
      ...context(subject),
      ...(error && { error, stacktrace: GO_STACK }),
    }),
  (subject, message, error) =>
    `${subject.time}\t${error ? 'ERROR' : 'INFO'}\t${message}\t${JSON.stringify({ ...context(subject), error })}${error ? `\n${GO_STACK}` : ''}`,
  ({ time, namespace, name }, message, error) =>
    `${error ? 'E' : 'I'}${time.slice(5, 7)}${time.slice(8, 10)} ${time.slice(11, 23)}000       1 controller.go:212] "${message}" ${error ? `err=${JSON.stringify(error)} ` : ''}object="${namespace}/${name}"`,
  ({ time, namespace, name }, message, error) =>
    `time="${time}" level=${error ? 'error' : 'info'} msg="${message}" ${error ? `error=${JSON.stringify(error)} ` : ''}name=${name} namespace=${namespace}`,
  ({ time, namespace, name }, message, error) =>
    `[${time.slice(0, 23).replace('T', ' ')}] kopf.objects [${error ? 'ERROR   ' : 'INFO    '}] [${namespace}/${name}] ${message}${error ? `: ${error}` : ''}`,
];

/** Operator output in five formats, in chunks of whole lines, to at least `bytes`. It is always the same. */
export function* operatorLog(bytes: number, errorShare = 0.05): Generator<string> {
  const random = seeded(1);
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)] as T;
  const hex = (): string => random().toString(16).slice(2, 10).padEnd(8, '0');
  let clock = Date.UTC(2025, 2, 1);
  const entry = (): string => {
    clock += Math.floor(random() * 200);
    const subject = {
      time: new Date(clock).toISOString(),
      kind: pick(KINDS),
      namespace: pick(NAMESPACES),
      name: `${pick(APPS)}-${hex().slice(0, 5)}`,
      id: `${hex()}-${hex()}-${hex()}`,
      number: Math.floor(random() * 1000),
    };
    const format = pick(FORMATS);
    if (random() < errorShare) return format(subject, 'Reconciler error', pick(ERRORS)(subject));
    return format(subject, pick(HEALTHY)(subject));
  };
  for (let written = 0; written < bytes;) {
    const chunk = `${Array.from({ length: LINES_A_CHUNK }, entry).join('\n')}\n`;
    written += chunk.length;
    yield chunk;
  }
}

export function writeOperatorLog(path: string, bytes: number, errorShare: number): Promise<void> {
  return pipeline(operatorLog(bytes, errorShare), createWriteStream(path));
}

/** The minimal standard generator of Park and Miller. */
function seeded(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = seed;
  return () => (state = (state * 48_271) % modulus) / modulus;
}
