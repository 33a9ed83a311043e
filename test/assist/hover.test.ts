import { expect, test } from 'vitest';
import { describeAt } from '../../src/assist/hover';
import { facts, open } from './editor';

const POD = 'apiVersion: v1\nkind: Pod\n';
const WIDGET = 'apiVersion: shop.example/v1\nkind: Widget\n';

/** The hovered text, then the hover's lines. */
function hover(screen) {
  const { text, file, offset } = open(screen);
  const shown = describeAt(file, offset, facts);
  return shown && [text.slice(shown.span.start, shown.span.end), shown.heading, ...shown.paragraphs];
}

test.each([
  [`${POD}---\n${WIDGET}si▮ze: 1`, ['size', 'size: integer', 'How large it is.', 'In *centimetres*.', 'Default: 0.']],
  [`${WIDGET}ready: Mayb▮e`, ['Maybe', 'ready: string', 'Allowed: True, False, a: b.', 'Default: False.']],
  [`${POD}spec:\n  containers:\n    - ▮name: a`, ['name', 'name: string, required']],
  [`${POD}spec:\n  ▮overhead: {}`, ['overhead', 'overhead: map of quantity']],
  [
    `${POD}spec: {containers: [{livenessProbe: {tcpSocket: {▮port: 1}}}]}`,
    ['port', 'port: integer or string, required'],
  ],
  ['apiVersion: shop.example/v1\nkind: ▮Widget', ['Widget', 'Widget', 'A thing for sale.']],
])('describes a field: %j', (screen, expected) => {
  expect(hover(screen)).toEqual(expected);
});

test("tells which of a CRD's versions are served, stored and deprecated", () => {
  expect(hover('apiVersion: ▮shop.example/v0\nkind: Widget')).toEqual([
    'shop.example/v0',
    'Versions of Widget',
    'prod serves Widget as shop.example/v2 and shop.example/v1.',
    'It is stored as shop.example/v2.',
    'shop.example/v1 is deprecated: v2 has more room',
    'shop.example/v0 is not served.',
  ]);
});

test.each([
  [
    'batch/v1',
    'CronJob',
    ['prod serves CronJob as batch/v1 and batch/v1beta1.', 'batch/v1beta1 is deprecated: use batch/v1'],
  ],
  ['extensions/v1beta1', 'Deployment', ['prod serves Deployment as apps/v1.']],
  [
    'shop.example/v1',
    'Gadget',
    ['crds/gadget.yaml defines Gadget as shop.example/v1.', 'It is stored as shop.example/v1.'],
  ],
])('tells the versions for %s %s', (apiVersion, kind, expected) => {
  expect(hover(`▮apiVersion: ${apiVersion}\nkind: ${kind}`).slice(2)).toEqual(expected);
});

test.each([
  `${POD}▮spek: {}`,
  `${POD}spec:\n  hostPID: true\n  # a ▮comment\n  hostIPC: true`,
  `${POD}spec:\n  hostname: |\n    a ▮text`,
  '▮apiVersion: a/v1\nkind: Unknown',
  '▮services: {}',
])('says nothing of %j', (screen) => {
  expect(hover(screen)).toBeUndefined();
});
