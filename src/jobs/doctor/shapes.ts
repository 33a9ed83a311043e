// What the doctor's rules rely on in the objects that it lists.
import { DEFINITION_SHAPE } from '../../cluster/targets/definitions';

const CONDITIONS = [{ 'reason?': 'string', 'message?': 'string' }] as const;
const CONTAINER_STATUSES = [{ 'state?': { 'waiting?': {} } }] as const;
const STRINGS = ['string'] as const;
const CLIENT_CONFIG = { 'caBundle?': 'string', 'service?': { namespace: 'string', name: 'string' } } as const;

export const DEFINITION_STATE_SHAPE = {
  spec: { ...DEFINITION_SHAPE.spec, 'conversion?': { 'webhook?': { 'clientConfig?': CLIENT_CONFIG } } },
  'status?': { 'conditions?': CONDITIONS, 'storedVersions?': STRINGS },
} as const;

export const API_SERVICE_SHAPE = {
  'metadata?': { 'name?': 'string' },
  'spec?': { 'caBundle?': 'string', 'service?': { 'namespace?': 'string', 'name?': 'string' } },
  'status?': { 'conditions?': CONDITIONS },
} as const;

export const WEBHOOK_CONFIGURATION_SHAPE = {
  'webhooks?': [
    {
      clientConfig: CLIENT_CONFIG,
      'rules?': [{ 'operations?': STRINGS, 'apiGroups?': STRINGS, 'resources?': STRINGS }],
    },
  ],
} as const;

export const NODE_SHAPE = {
  'metadata?': { 'name?': 'string' },
  'spec?': { 'taints?': [{}] },
  'status?': { 'conditions?': CONDITIONS },
} as const;

export const POD_SHAPE = {
  'metadata?': { 'name?': 'string', 'namespace?': 'string' },
  'status?': {
    'conditions?': CONDITIONS,
    'initContainerStatuses?': CONTAINER_STATUSES,
    'containerStatuses?': CONTAINER_STATUSES,
  },
} as const;

export const EVENT_SHAPE = {
  involvedObject: {},
  'message?': 'string',
  'lastTimestamp?': 'string',
  'eventTime?': 'string',
} as const;
