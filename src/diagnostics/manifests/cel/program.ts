import { type ASTNode, Environment, EvaluationError, ParseError, type ParseResult } from '@marcbachmann/cel-js';
import { Budget } from './budget';
import { COLLECTIONS } from './collections';
import { EXACTNESS } from './exactness';
import { NETWORK, NETWORK_TYPES } from './network';
import { ORDERED, ORDERED_TYPES } from './ordered';
import { STRING_TYPES, STRINGS } from './strings';
import { stepsOf, translate } from './translate';
import { areEqual, BAD_ARGUMENT, isIn, type Library, membersOf } from './values';

/** `fault` is why the server would fail to evaluate the rule too. With no value and no fault, the result is unknown. */
interface Outcome {
  readonly value?: unknown;
  readonly fault?: string;
}

/** Errors that the server would meet too. The library's messages for them quote no value, so they show no secret. */
const SERVER_FAULTS = new Set([
  ...['no_such_key', 'index_out_of_bounds', 'division_by_zero', 'modulo_by_zero', 'optional_value_missing'],
  ...['int_conversion_error', 'double_conversion_error', BAD_ARGUMENT],
]);

/** What translated rules call. */
const RUNTIME: Library = {
  'areEqual(dyn, dyn): bool': areEqual,
  'membersOf(dyn): list<list<dyn>>': membersOf,
  'isIn(dyn, dyn): bool': isIn,
  'Budget.loop(dyn, int): dyn': (budget: Budget, range: unknown, steps: bigint) => budget.loop(range, steps),
  'Budget.read(dyn): dyn': (budget: Budget, value: unknown) => budget.read(value),
};

const MOST_PROGRAMS = 5000;
const programs = new Map<string, ParseResult | undefined>();
let environment: Environment | undefined;
/** How many operands have had an unknown result so far. */
let unknowns = 0;

function isServerFault(error: unknown): error is EvaluationError {
  return error instanceof EvaluationError && SERVER_FAULTS.has(error.code);
}

/**
 * A macro for the operands whose errors `||`, `&&`, `all` and `exists` may drop. If one is unknown, it may have decided
 * the rule on the server, and another's fault then proves nothing.
 */
function watched({ args: [operand] }: { args: ASTNode[] }): object {
  type Step = (node: ASTNode | undefined, context: unknown) => unknown;
  return {
    async: false,
    typeCheck: (checker: { check: Step }, _: unknown, context: unknown) => checker.check(operand, context),
    evaluate(evaluator: { run: Step }, _: unknown, context: unknown) {
      try {
        return evaluator.run(operand, context);
      } catch (error) {
        if (!isServerFault(error)) unknowns++;
        throw error;
      }
    },
  };
}

/** Each expression is compiled when it is first evaluated, and once, however many CRDs and versions repeat it. */
export function evaluate(expression: string, self: unknown, budget: Budget): Outcome {
  if (!programs.has(expression)) {
    if (programs.size >= MOST_PROGRAMS) programs.clear();
    programs.set(expression, compile(expression));
  }
  if (!budget.spend(stepsOf(expression))) return {};
  const unknownsBefore = unknowns;
  try {
    const value: unknown = programs.get(expression)?.({ self, _budget: budget });
    return budget.exhausted ? {} : { value };
  } catch (error) {
    // A CRD's rule is dynamically typed code, which can make a function throw anything. Its result is then unknown.
    return isServerFault(error) && unknowns === unknownsBefore && !budget.exhausted ? { fault: error.summary } : {};
  }
}

/** `oldSelf` is not declared, so a rule that needs it does not compile, like one that calls a function that we lack. */
function compile(expression: string): ParseResult | undefined {
  environment ??= createEnvironment();
  try {
    const program = environment.parse(translate(environment.parse(expression).ast));
    return program.check().valid ? program : undefined;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

function createEnvironment(): Environment {
  const created = new Environment({ enableOptionalTypes: true, homogeneousAggregateLiterals: false });
  const types = { Budget, ...NETWORK_TYPES, ...ORDERED_TYPES, ...STRING_TYPES };
  for (const [name, constructor] of Object.entries(types)) created.registerType(name, constructor);
  for (const [signature, handler] of Object.entries({
    ...RUNTIME,
    ...EXACTNESS,
    ...STRINGS,
    ...COLLECTIONS,
    ...NETWORK,
    ...ORDERED,
  })) {
    created.registerFunction({ signature, handler, async: false });
  }
  created.registerFunction('watched(ast): dyn', watched);
  return created.registerVariable('self', 'dyn').registerVariable('_budget', 'Budget');
}
