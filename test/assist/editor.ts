import { customResourceSchema } from '../../src/model/target/openapi';
import { parseYaml } from '../../src/yaml/parse/parse';
import { builtInSchemaOf } from '../diagnostics/manifests/schema/checks';
import { dedent, targetOf } from '../support/screen';

const widget = customResourceSchema({
  type: 'object',
  description: 'A thing for sale.',
  properties: {
    size: { type: 'integer', description: 'How large it is.\n\nIn *centimetres*.', default: 0 },
    ready: { type: 'string', enum: ['True', 'False', 'a: b'], default: 'False' },
    colour: { type: 'string', description: 'The paint. Deprecated: it is always blue.' },
    template: { type: 'object', 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true },
  },
});

const version = (name, rest = {}) => ({ name, served: true, storage: false, deprecated: false, ...rest });
const BUILT_IN = ['v1 Pod', 'v1 Service', 'v1 PersistentVolumeClaim', 'apps/v1 Deployment', 'batch/v1 CronJob'];

export const facts = targetOf({
  kinds: [...BUILT_IN, 'batch/v1beta1 CronJob', 'shop.example/v2 Widget', 'shop.example/v1 Widget'],
  schemas: {
    ...Object.fromEntries(BUILT_IN.map((type) => [type, builtInSchemaOf(...type.split(' '))])),
    'shop.example/v1 Widget': widget,
  },
  deprecations: { 'batch/v1beta1 CronJob': 'use batch/v1' },
  definitions: [
    {
      group: 'shop.example',
      kind: 'Widget',
      versions: [
        version('v2', { storage: true }),
        version('v1', { deprecated: true, deprecationWarning: 'v2 has more room' }),
        version('v0', { served: false }),
      ],
    },
  ],
  workspaceDefinitions: [
    {
      group: 'shop.example',
      kind: 'Gadget',
      file: 'crds/gadget.yaml',
      versions: [version('v1', { storage: true })],
      schemaOf: () => widget,
    },
  ],
});

/** `▮` is the cursor. */
export function open(screen, { lineEnd = '\n', template = false } = {}) {
  const shown = dedent(screen).replaceAll('\n', lineEnd);
  const text = shown.replace('▮', '');
  return { text, file: parseYaml(text, { template }), offset: shown.indexOf('▮') };
}
