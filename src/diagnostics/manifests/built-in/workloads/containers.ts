import {
  atLeast,
  atMostOne,
  exactlyOne,
  forbidden,
  must,
  notNegative,
  oneOf,
  optionalOneOf,
  required,
  textMust,
  unique,
} from '../engine/checks';
import { is, lacks, when } from '../engine/conditions';
import { UNSET } from '../engine/field';
import { fieldAt } from '../engine/paths';
import { each, type Rules, since, type Table } from '../engine/rules';
import * as format from '../fields/formats';
import { resources } from '../fields/resources';
import { env, envFrom } from './environment';
import { containerSecurityContext } from './security-contexts';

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

const volumeMount: Rules = [
  { name: required, mountPath: required, subPath: format.relativePath, subPathExpr: format.relativePath },
  atMostOne('subPath', 'subPathExpr'),
  { mountPropagation: optionalOneOf('None', 'HostToContainer', 'Bidirectional') },
  when(is('^.^.securityContext.privileged', false, UNSET), {
    mountPropagation: must('not be Bidirectional', ({ value }) => value === 'Bidirectional'),
  }),
  since(31, { recursiveReadOnly: oneOf('Disabled', 'IfPossible', 'Enabled') }),
];

export const container: Table = {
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
  ),
  volumeMounts: [each(volumeMount), unique('[].mountPath')],
  volumeDevices: [each({ name: required, devicePath: [required, format.noBackstep] }), unique('[].devicePath')],
  livenessProbe: restartingProbe,
  startupProbe: restartingProbe,
  readinessProbe: [probe, { successThreshold: notNegative, terminationGracePeriodSeconds: since(25, forbidden) }],
  lifecycle: { postStart: hook, preStop: hook },
  securityContext: containerSecurityContext,
};

export const initContainer: Rules = [
  when(lacks('restartPolicy'), {
    livenessProbe: forbidden,
    readinessProbe: forbidden,
    startupProbe: forbidden,
    lifecycle: forbidden,
  }),
  container,
  { restartPolicy: since(29, oneOf('Always', 'OnFailure', 'Never')) },
];
