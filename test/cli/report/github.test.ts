import { expect, test } from 'vitest';
import { folderWith, kubeTriage } from '../../support/command';
import { configMap, widget } from '../check/manifests';

test('annotates lines by their path in the repository, and lets no text become a command', async () => {
  const cwd = folderWith({
    '.git/HEAD': '',
    'deploy/a,b:%.yaml': configMap('a', '"x%0A\\n::stop-commands::y": 1\n'),
    'deploy/widget.yaml': widget().replace('Widget', '"##[error]"'),
  });
  const { status, stdout } = await kubeTriage(['check', '--format', 'github'], { cwd: `${cwd}/deploy` });
  const lines = stdout.trimEnd().split('\n');
  expect(status).toBe(1);
  expect(lines.filter((line) => /^\s*::/.test(line))).toEqual([
    expect.stringContaining(
      '::error file=deploy/a%2Cb%3A%25.yaml,line=4,endLine=4,col=1,endColumn=27,title=unknown-field::ConfigMap has no field "x%250A%0A::stop',
    ),
    expect.stringMatching(/^::notice title=Kube Triage::1 of 2 objects checked, 1 unchecked\./),
  ]);
  expect(lines.filter((line) => !line.startsWith('::') && line.includes('##['))).toEqual([]);
});
