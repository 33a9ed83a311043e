import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { helmPrograms } from '../../../../scripts/sandbox/programs';
import { ignoreComment } from '../../../../src/sources/plain/edit/ignore-comment';
import { parseYaml } from '../../../../src/yaml/parse/parse';
import { applyTextEdits } from '../../../../src/yaml/text';
import { describeWith } from '../../../support/cluster';
import { folderWith } from '../../../support/command';

const TEMPLATE = `kind: ConfigMap
data:
  kept: |+
    x

    y


  name: a
    {{- "b" }}
  {{ if true -}}
  first: c
  {{- end }}
  last: {{ "d" }}
`;

describeWith('helm')('an ignore comment in a template', () => {
  test("leaves helm's output as it is, on any line", async () => {
    const edits = TEMPLATE.split('\n').flatMap(
      (_, line) => ignoreComment(parseYaml(TEMPLATE, { template: true }), line, 'wrong-type', { inChart: true }) ?? [],
    );
    const templates = [[], ...edits.map((edit) => [edit])].map((some, at) => [
      `templates/${at}.yaml`,
      applyTextEdits(TEMPLATE, some),
    ]);
    const chart = folderWith({
      'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n',
      ...Object.fromEntries(templates),
    });
    const output = execFileSync((await helmPrograms()).helm, ['template', chart], { encoding: 'utf8' });
    const documents = output.split(/^---\n# Source: .*\n/m).slice(1);
    expect([documents.length, new Set(documents.map((text) => text.trimEnd())).size]).toEqual([12, 1]);
  });
});
