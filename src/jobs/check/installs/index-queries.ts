import { isDeepStrictEqual } from 'node:util';
import type { MemberIndex } from '../../../diagnostics/installs/members/member-index';

interface Query {
  readonly ask: (index: MemberIndex) => unknown;
  readonly answer: unknown;
}

/**
 * What the rules asked of a file's members for one document. Rules are pure, so while the answers stay the same, so do
 * its problems, and an edit to one name need not judge hundreds of other objects again.
 */
export class IndexQueries {
  private readonly queries: Query[] = [];

  /** The index, with every question to it noted. */
  noting(index: MemberIndex): MemberIndex {
    const note = (ask: Query['ask']): unknown => {
      const answer = ask(index);
      this.queries.push({ ask, answer });
      return answer;
    };
    return new Proxy(index, {
      get(_, name) {
        if (typeof Reflect.get(index, name) !== 'function') return note((one) => Reflect.get(one, name));
        return (...args: unknown[]) => note((one) => Reflect.apply(Reflect.get(one, name) as () => unknown, one, args));
      },
    });
  }

  holdFor(index: MemberIndex): boolean {
    return this.queries.every(({ ask, answer }) => isSame(ask(index), answer));
  }
}

/** The members of unchanged documents keep their identity, which makes nearly every comparison a quick one. */
function isSame(a: unknown, b: unknown): boolean {
  if (!Array.isArray(a) || !Array.isArray(b)) return isDeepStrictEqual(a, b);
  return a.length === b.length && a.every((item, index) => item === b[index]);
}
