import { fileURLToPath } from 'node:url';
import type { Node } from 'typescript/ast';
import { isCallExpression, isElementAccessExpression, isFunctionDeclaration } from 'typescript/ast/is';
import { API, type Checker, type Type } from 'typescript/sync';
import { type Key, shapeOf } from './shapes.ts';

const CONFIG = fileURLToPath(new URL('../../../tsconfig.json', import.meta.url));

/** The keys of one tool's result, or of one of its actions. */
export interface ResultKeys {
  tool: string;
  action?: string;
  keys: Key[];
}

function descendantsOf(node: Node): Node[] {
  const found: Node[] = [];
  const visit = (child: Node) => {
    found.push(child);
    child.forEachChild(visit);
  };
  node.forEachChild(visit);
  return found;
}

function keysReturnedBy(checker: Checker, handler: Type): Key[] {
  const returned = handler.getCallSignatures().map((signature) => checker.getAwaitedType(signature.getReturnType()));
  return shapeOf(checker, returned).keys ?? [];
}

/** A handler whose actions give different results picks one from a table, as `ACTIONS[args.action]`. */
function actionTableIn(definition: Node): Node | undefined {
  const lookups = descendantsOf(definition).filter(isElementAccessExpression);
  return lookups.find(({ argumentExpression }) => argumentExpression.getText() === 'args.action')?.expression;
}

function resultsOf(checker: Checker, definition: Node, added: Key[]): ResultKeys[] {
  const type = checker.getTypeAtLocation(definition);
  const table = actionTableIn(definition);
  const handlers = table ? checker.getTypeAtLocation(table).getProperties() : [type.getProperty('handler')];
  // One definition can serve several tools, and its name is then a union.
  const name = definition.properties.find((property) => property.name?.getText() === 'name');
  if (!name) return [];
  const names = shapeOf(checker, [checker.getTypeAtLocation(name.initializer ?? name.name)]).scalars;
  return names.flatMap((literal) =>
    handlers.flatMap((handler) => {
      const own = keysReturnedBy(checker, checker.getTypeOfSymbol(handler));
      // The flow runner defines a tool for its own use, which returns nothing.
      if (own.length === 0) return [];
      const keys = [...own, ...added.filter((key) => !own.some(({ name }) => name === key.name))];
      return { tool: JSON.parse(literal), action: table && handler.name, keys };
    }),
  );
}

/** Asks the compiler what every handler in src/tools returns, and what the code around the handlers adds. */
export function readResultKeys() {
  const api = new API();
  try {
    const [{ program, checker }] = api.createSnapshot({ openProjects: [CONFIG] }).getProjects();
    const files = program.getRootFileNames().filter((path) => path.includes('/src/tools/'));
    const nodes = files.flatMap((path) => descendantsOf(program.getSourceFile(path)));
    const keysOfFunction = (name: string) => {
      const declaration = nodes.filter(isFunctionDeclaration).find((node) => node.name?.text === name);
      if (!declaration) throw new Error(`src/tools has no function ${name}, whose keys docs/results.md lists.`);
      return keysReturnedBy(checker, checker.getTypeAtLocation(declaration));
    };
    const tabKeys = keysOfFunction('withTab');
    const addedBy = { defineTool: [], defineTabTool: tabKeys };
    const results = nodes.filter(isCallExpression).flatMap(({ expression, arguments: [definition] }) => {
      const definer = expression.getText();
      return Object.hasOwn(addedBy, definer) ? resultsOf(checker, definition, addedBy[definer]) : [];
    });
    return { results, tabKeys, actionKeys: keysOfFunction('reportAction') };
  } finally {
    api.close();
  }
}
