import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Document, parse, visit } from 'yaml';
import { binding, project, refused, role, yamlOf } from '../../support/refusals';

const VERBS = ['get', 'list', 'watch', 'create', 'delete'];
// `on` and `no` are not strings unless they are quoted.
const RESOURCES = ['pods', 'pods/log', 'on', 'no'];
const GROUPS = ['', 'apps', 'acme.io'];

const some = (words) => fc.subarray(words, { minLength: 1 });
const rules = fc.array(fc.record({ apiGroups: some(GROUPS), resources: some(RESOURCES), verbs: some(VERBS) }), {
  maxLength: 3,
});
const [verb, resource, group] = [VERBS, RESOURCES, GROUPS].map((words) => fc.constantFrom(...words));
const requests = fc.uniqueArray(fc.record({ verb, resource, group, informer: fc.boolean() }), {
  minLength: 1,
  maxLength: 4,
  selector: ({ resource, group }) => resource + group,
});
const styles = fc.record({
  indent: fc.constantFrom(2, 4),
  indentSeq: fc.boolean(),
  defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE'),
  flowBelow: fc.constantFrom(0, 3, 4, 6, Infinity),
  lineEnd: fc.constantFrom('\n', '\r\n'),
  lastLineEnd: fc.boolean(),
});

function write(object, { flowBelow, lineEnd, lastLineEnd, ...options }) {
  const document = new Document(object, { version: '1.1', aliasDuplicateObjects: false });
  let comments = 0;
  visit(document, {
    Collection(_, node, path) {
      node.flow = path.length >= flowBelow || node.items.length === 0;
      if (path.length === 4) node.commentBefore = ` note ${comments++}`;
      if (path.length === 6) node.comment = ` note ${comments++}`;
    },
  });
  const text = document.toString({ ...options, defaultKeyType: 'PLAIN', directives: false }).replaceAll('\n', lineEnd);
  return lastLineEnd ? text : text.trimEnd();
}

const pairsOf = (all) =>
  all.flatMap(({ apiGroups, resources, verbs }) =>
    apiGroups.flatMap((g) => resources.flatMap((r) => verbs.map((v) => `${v} ${r} ${g}`))),
  );
const commentsOf = (text) => text.match(/# note \d+/g);

test('a fix parses, keeps comments and line ends, grants exactly what was asked, and changes nothing the second time', async () => {
  await fc.assert(
    fc.asyncProperty(rules, requests, styles, async (had, asked, style) => {
      const before = write(role('backup', JSON.parse(JSON.stringify(had))), style);
      const { texts, fix } = project({ 'role.yaml': before, 'binding.yaml': yamlOf(binding('backup')) });
      const log = asked
        .map(({ verb, resource, group, informer }) =>
          refused(`${verb} ${resource.replace(/$|(?=\/)/, group && `.${group}`)}`, { informer }),
        )
        .join('');
      const options = { grants: asked.map(({ verb, resource }) => `${verb}:${resource}`) };
      await fix(log, options);
      const after = texts['role.yaml'];

      const old = new Set(pairsOf(had));
      const wanted = asked.map(({ verb, resource, group, informer }) => {
        const listing = old.has(`list ${resource} ${group}`) ? ['watch'] : ['get', 'list', 'watch'];
        return { apiGroups: [group], resources: [resource], verbs: informer && verb === 'list' ? listing : [verb] };
      });
      const now = parse(after, { version: '1.1' }).rules;
      expect(now.slice(0, had.length)).toEqual(had);
      expect(pairsOf(now.slice(had.length)).sort()).toEqual(
        pairsOf(wanted)
          .filter((pair) => !old.has(pair))
          .sort(),
      );
      expect(commentsOf(after)).toEqual(commentsOf(before));
      expect(new Set(after.match(/\r?\n/g))).toEqual(new Set([style.lineEnd]));
      expect((await fix(log, options)).changed).toEqual([]);
    }),
    { numRuns: 80 },
  );
});
