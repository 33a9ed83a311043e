import { parseIp } from '../../formats/addresses';
import { isSubdomain } from '../../formats/names';
import {
  atLeastOne,
  dictatedBy,
  exactlyOne,
  forbidden,
  must,
  notEmpty,
  oneOf,
  required,
  textMust,
} from '../engine/checks';
import { has, is, when, where } from '../engine/conditions';
import { UNSET } from '../engine/field';
import { fieldAt } from '../engine/paths';
import { at, each, type KindRules, type Rules, since, type Table, unlessUpdate } from '../engine/rules';
import * as format from '../fields/formats';
import { namedAsSubdomain } from '../fields/metadata';
import { portOf } from '../workloads/containers/containers';

/** The server warns that this is deprecated. That is not repeated here, since many working installs use it. */
const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

const host = textMust(`${format.SUBDOMAIN}, after an optional '*.'`, (name) => isSubdomain(name.replace(/^\*\./, '')));

const objectReference: Table = {
  apiGroup: format.subdomain,
  kind: [required, format.pathSegment],
  name: [required, format.pathSegment],
};

const servicePort: Rules = [
  required,
  atLeastOne('number', 'name'),
  { name: format.portName },
  when(has('name'), { number: must('be left out', (number) => portOf(number) !== undefined) }),
  where((port) => port.get('name').isUnset, { number: format.portNumber }),
];

const backend: Rules = [
  exactlyOne('service', 'resource'),
  {
    service: { name: [required, format.dnsLabel, format.serviceNameStart], port: servicePort },
    resource: objectReference,
  },
];

const path: Rules = [
  {
    path: format.absolutePath,
    pathType: [required, oneOf('Prefix', 'Exact', 'ImplementationSpecific')],
    backend: [required, backend],
  },
  when(is('pathType', 'Prefix', 'Exact'), {
    path: [
      required,
      textMust(
        "not contain '//', '%2F', or '.' or '..' as a segment",
        (text) => !/\/\/|%2f|\/\.\.?(?:\/|$)/i.test(text),
      ),
    ],
  }),
];

const ingressSpec: Rules = [
  atLeastOne('rules', 'defaultBackend'),
  {
    ingressClassName: [
      notEmpty,
      format.subdomain,
      unlessUpdate(
        'any',
        dictatedBy(`the same as the annotation ${CLASS_ANNOTATION}`, (field) => {
          const { value } = fieldAt(field, '^.^.metadata.annotations').get(CLASS_ANNOTATION);
          return typeof value === 'string' ? value : undefined;
        }),
      ),
    ],
    defaultBackend: backend,
    tls: each({ hosts: each(host), secretName: format.subdomain }),
    rules: each({
      host: [host, textMust('be a DNS name, not an IP address', (name) => !parseIp(name))],
      http: { paths: [required, each(path)] },
    }),
  },
];

const controllerName = textMust('be a domain and a path, such as example.com/ingress', (name) => {
  const slash = name.indexOf('/');
  return slash > 0 && isSubdomain(name.slice(0, slash)) && slash < name.length - 1;
});

const classParameters: Rules = [
  objectReference,
  since(
    22,
    { scope: oneOf('Cluster', 'Namespace') },
    when(is('scope', 'Namespace'), { namespace: [required, format.dnsLabel] }),
    when(is('scope', 'Cluster', UNSET), { namespace: forbidden }),
  ),
];

export const INGRESS_KINDS: KindRules = {
  'networking.k8s.io/v1 Ingress': [namedAsSubdomain, { spec: [required, ingressSpec] }],
  'networking.k8s.io/v1 IngressClass': [
    namedAsSubdomain,
    at('spec.controller', required, controllerName),
    at('spec.parameters', classParameters),
  ],
};
