import { expect, test } from 'vitest';
import { readHelmComplaints } from '../../../src/diagnostics/renderings/helm-complaints';

// Helm 4's wordings are tested against the program itself. These are Helm 3's, where they differ.

test('a failure in a named template gives the innermost place first', () => {
  const stderr =
    'Error: template: shop/templates/a.yaml:4:11: executing "shop/templates/a.yaml" at <include "shop.name" .>: error calling include: template: shop/templates/_helpers.tpl:2:10: executing "shop.name" at <.Values.image.tag>: nil pointer evaluating interface {}.tag\n\nUse --debug flag to render out invalid YAML\n';
  expect(readHelmComplaints(stderr)).toMatchObject([
    {
      places: [{ template: 'shop/templates/_helpers.tpl', line: 2, column: 10 }, { line: 4 }],
      words: '.Values.image is not set, so it has no tag',
    },
  ]);
});

test("each of a schema's complaints has its chart and its path", () => {
  const stderr = `Error: values don't meet the specifications of the schema(s) in the following chart(s):
shop:
- (root): domain is required
- image: Additional property tga is not allowed
redis:
- ports.0: Invalid type. Expected: integer, given: string
`;
  expect(readHelmComplaints(stderr)).toMatchObject([
    { chart: 'shop', path: ['domain'], key: 'missing' },
    { chart: 'shop', path: ['image', 'tga'], key: 'unknown' },
    { chart: 'redis', path: ['ports', '0'], words: expect.stringContaining('Expected: integer') },
  ]);
});

test.each(['Error: unknown flag: --skip-schema-validation\n', 'No version is set for command helm\n'])(
  '%j is no fault of the chart',
  (stderr) => expect(readHelmComplaints(stderr)).toMatchObject([{ type: 'program' }]),
);
