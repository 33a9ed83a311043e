import {
  atLeast,
  exactlyOne,
  forbidden,
  must,
  notNegative,
  oneOf,
  required,
  textMust,
  unique,
} from '../../engine/checks';
import { is, lacks, when } from '../../engine/conditions';
import { type Field, UNSET } from '../../engine/field';
import { fieldAt, type FieldPath } from '../../engine/paths';
import { droppedBy, each, type Rules, Scope, since, type Table } from '../../engine/rules';
import * as format from '../../fields/formats';
import { resources } from '../../fields/resources';
import { env, envFrom } from './environment';
import { mounts } from './mounts';
import { containerSecurityContext } from './security-contexts';

export const inAllContainers = (path: FieldPath): FieldPath[] => [`containers[].${path}`, `initContainers[].${path}`];

export function containersOf(podSpec: Field): Field[] {
  return [...podSpec.get('initContainers').items, ...podSpec.get('containers').items];
}

/** From a pod's spec to its containers, the init containers among them. */
export const eachContainer = (...rules: Rules[]): Scope => new Scope(containersOf, rules);

/** A port's protocol, with the server's default. */
export function protocolOf(port: Field): Field['value'] {
  const { value } = port.get('protocol');
  return value === null ? 'TCP' : value;
}

/** The number, unless it is 0, which stands for none. */
export function portOf(field: Field): number | undefined {
  return field.isSet && field.number !== 0 ? field.number : undefined;
}

export const protocol = oneOf('TCP', 'UDP', 'SCTP');

const port: Rules = [required, format.portNumber, format.namedPort];
const headerName = textMust("be letters, digits and '-'", (name) => /^[-a-z0-9]+$/i.test(name));

const handlers: Table = {
  exec: { command: required },
  httpGet: { port, scheme: oneOf('HTTP', 'HTTPS'), httpHeaders: each({ name: [required, headerName] }) },
  tcpSocket: { port },
};

const probe: Rules = [
  exactlyOne('exec', 'httpGet', 'tcpSocket', 'grpc'),
  handlers,
  {
    grpc: since(24, { port: [required, format.portNumber] }),
    initialDelaySeconds: notNegative,
    timeoutSeconds: notNegative,
    periodSeconds: notNegative,
    failureThreshold: notNegative,
  },
];

const restartingProbe: Rules = [
  probe,
  {
    successThreshold: must('be 1', ({ number = 1 }) => number !== 0 && number !== 1),
    terminationGracePeriodSeconds: since(25, atLeast(1)),
  },
];

const withinGracePeriod = must("not be more than the pod's terminationGracePeriodSeconds, 30 by default", (seconds) => {
  const { value } = fieldAt(seconds, '^.^.^.^.^.^.terminationGracePeriodSeconds');
  const most = value === UNSET ? 30 : value;
  return typeof most === 'number' && most >= 0 && (seconds.number ?? 0) > most;
});

const hook: Rules = [
  exactlyOne('exec', 'httpGet', 'tcpSocket', 'sleep'),
  handlers,
  since(30, { sleep: { seconds: [notNegative, withinGracePeriod] } }),
];

const containerFields: Table = {
  name: [required, format.dnsLabel],
  image: required,
  imagePullPolicy: oneOf('Always', 'IfNotPresent', 'Never'),
  terminationMessagePolicy: oneOf('File', 'FallbackToLogsOnError'),
  ports: [
    each({
      name: format.portName,
      containerPort: [required, format.portNumber],
      hostPort: format.optionalPortNumber,
      protocol,
    }),
    unique('[].name'),
  ],
  env,
  envFrom,
  resources,
  resizePolicy: since(
    33,
    each({
      resourceName: [required, oneOf('cpu', 'memory')],
      restartPolicy: [required, oneOf('NotRequired', 'RestartContainer')],
    }),
    unique('[].resourceName'),
    when(
      { ...is('^.^.^.restartPolicy', 'Never'), clause: "the pod's restartPolicy is Never" },
      each({ restartPolicy: must('be NotRequired', ({ value }) => value === 'RestartContainer') }),
    ),
  ),
  livenessProbe: restartingProbe,
  startupProbe: restartingProbe,
  readinessProbe: [probe, { successThreshold: notNegative, terminationGracePeriodSeconds: since(25, forbidden) }],
  lifecycle: { postStart: hook, preStop: hook },
  securityContext: containerSecurityContext,
};

export const container: Rules = [containerFields, mounts];

export const initContainer: Rules = [
  when(lacks('restartPolicy'), {
    livenessProbe: forbidden,
    readinessProbe: forbidden,
    startupProbe: forbidden,
    lifecycle: forbidden,
  }),
  container,
  { restartPolicy: since(29, droppedBy(34, oneOf('Always', 'OnFailure', 'Never'))) },
];
