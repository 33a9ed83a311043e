import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { beforeAll, expect, test } from 'vitest';
import oniguruma from 'vscode-oniguruma';
import textmate, { type IGrammar } from 'vscode-textmate';

let grammar: IGrammar;

beforeAll(async () => {
  await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm')));
  const source = readFileSync('syntaxes/kube-log.tmLanguage.json', 'utf8');
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(source, 'kube-log.json'),
  });
  grammar = (await registry.loadGrammar('text.log.kube'))!;
});

/** The coloured pieces of a line, each with the last word of its scope. */
function colours(line: string) {
  return grammar
    .tokenizeLine(line, textmate.INITIAL)
    .tokens.filter(({ scopes }) => scopes.length > 1)
    .map(({ startIndex, endIndex, scopes }) => {
      const role = scopes.at(-1)!.replace('.log.kube', '').split('.').at(-1);
      return `${role} ${line.slice(startIndex, endIndex)}`;
    });
}

test('klog', () => {
  expect(colours('E0304 10:00:01.000123       1 sync.go:41] "Sync failed" err="no \\"x\\"" tries=3')).toEqual([
    'error E',
    'date 0304 10:00:01.000123',
    'constant 1',
    'location sync.go:41',
    'string "Sync failed"',
    'key err',
    'string "no \\"x\\""',
    'key tries',
    'constant 3',
  ]);
});

test('JSON', () => {
  expect(colours('{"level":"warn","ts":"2025-03-04T10:00:01Z","ok":false}')).toEqual([
    'key "level"',
    'warning "warn"',
    'key "ts"',
    'date "2025-03-04T10:00:01Z"',
    'key "ok"',
    'constant false',
  ]);
});

test.each([
  ['time="2025-03-04T10:00:01Z" level=debug msg=hello', 'debug debug'],
  ['2025-03-04T10:00:01Z\tINFO\tsetup\tstarting', 'info INFO'],
  ['2025-03-04 10:00:01,120 [ERROR] worker: stopped', 'error ERROR'],
  ['2025-03-04T10:00:01.5Z W0304 10:00:01.500000 1 a.go:1] slow', 'warning W'],
  ['panic: boom', 'error panic:'],
  ['java.io.IOException: closed', 'exceptiontype java.io.IOException'],
])('%s', (line, piece) => {
  expect(colours(line)).toContain(piece);
});

test('a level inside a message is not coloured as one', () => {
  expect(colours('level=info msg="ERROR count is level=error"')).toEqual([
    'key level',
    'info info',
    'key msg',
    'string "ERROR count is level=error"',
  ]);
});

test.each([
  'goroutine 7 [running]:',
  'example.com/op/controllers.(*Reconciler).Reconcile(0xc000, {0x1, 0x2})',
  '\t/src/controllers/backup.go:88 +0x1c',
  '\tat com.example.Operator.run(Operator.java:12)',
  '  File "/app/main.py", line 3, in <module>',
])('the stack frame %s', (frame) => {
  expect(colours(frame)).toEqual([`exception ${frame}`]);
  expect(colours(`2025-03-04T10:00:01.5Z ${frame}`)).toEqual(['date 2025-03-04T10:00:01.5Z ', `exception ${frame}`]);
});

test('an open quote ends with its line', () => {
  expect(grammar.tokenizeLine('msg="cut sho', textmate.INITIAL).ruleStack.depth).toBe(1);
});
