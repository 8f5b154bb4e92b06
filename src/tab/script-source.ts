import { type Options, type Program, parse, type Statement } from 'acorn';
import { messageOf, ToolError } from '../core/errors.ts';

export interface CompiledScript {
  form: 'expression' | 'statement';
  /** A function expression that takes the helpers. */
  source: string;
}

const SYNTAX: Options = { ecmaVersion: 'latest', allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true };

function tryParse(code: string, options: Options): Program | undefined {
  try {
    return parse(code, options);
  } catch {
    return undefined;
  }
}

/** The expression statements that a body can end on. */
function endingsOf(statement: Program['body'][number] | Statement | null | undefined): Statement[] {
  switch (statement?.type) {
    case 'ExpressionStatement':
      return [statement];
    case 'BlockStatement':
      return endingsOf(statement.body.findLast(({ type }) => type !== 'EmptyStatement'));
    case 'IfStatement':
      return [...endingsOf(statement.consequent), ...endingsOf(statement.alternate)];
    case 'TryStatement':
      return [...endingsOf(statement.block), ...endingsOf(statement.handler?.body)];
    default:
      return [];
  }
}

function returningLastValue(code: string, { body }: Program): string {
  const endings = endingsOf(body.findLast(({ type }) => type !== 'EmptyStatement'));
  return endings.reduceRight((text, { start }) => `${text.slice(0, start)}return ${text.slice(start)}`, code);
}

function bodyOf(code: string): { form: CompiledScript['form']; body: string } {
  // Parsing it in brackets too keeps out code such as `1) + (2`, which only brackets would make whole.
  const isExpression = tryParse(`(${code}\n)`, SYNTAX)?.body.length === 1 && tryParse(`[${code}\n]`, SYNTAX);
  if (isExpression) return { form: 'expression', body: `return (${code}\n)` };
  try {
    const program = parse(code, SYNTAX);
    const isOneExpression = program.body.length === 1 && program.body[0]?.type === 'ExpressionStatement';
    return { form: isOneExpression ? 'expression' : 'statement', body: returningLastValue(code, program) };
  } catch (error) {
    const text = `SyntaxError: ${messageOf(error)}`;
    throw new ToolError('script_error', `${text}. Nothing was run.`).because({ code: 'thrown', text });
  }
}

/** Turns an expression or a statement body into a function, by rewriting its source: no page has to allow `eval`. */
export function compileScript(code: string): CompiledScript {
  const { form, body } = bodyOf(code);
  // The inner block lets a script declare an `A` of its own.
  const plain = `function(A){{${body}\n}}`;
  const isSynchronous = !/\bawait\b/.test(code);
  return { form, source: isSynchronous ? plain : `async ${plain}` };
}
