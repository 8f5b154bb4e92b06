import { TOOLSETS } from '../../../src/tools/registry.ts';
import { page } from '../markdown.ts';
import { TOOLSET_HEADINGS } from '../tools.ts';
import { FAILURE_HEADING } from './calls.ts';
import { type Example, exchangeOf } from './examples.ts';
import type { ResultKeys, readResultKeys } from './handlers.ts';
import { KeyTables, linkTo, signatureOf } from './key-tables.ts';
import type { Key } from './shapes.ts';

const INTRODUCTION = `This page is for someone who reads the tools' results in a program, a prompt or a flow's \`saveAs\`. For each tool it
shows a real call with its result, and then lists the keys that the result can have. [Tools](tools.md) has the arguments.

Every result has \`ok\`. A key that is not marked "always" is left out when it has nothing to say. A key inside an object,
such as \`tab.id\`, is marked if it is there whenever that object is. These are full replies: with
\`ARC_MCP_REPLIES=brief\` the server also leaves out what the agent knows already.

A few keys mean the same wherever they are. \`matched\` counts what the selector or the query found. \`truncated\` says that
something was cut to fit. \`nextOffset\` is the \`offset\` to pass for the next part. \`dropped\` counts the old entries
that a full log has lost. \`mine\` is true of the session's own tabs. A key that ends in \`Ms\` is a time in milliseconds.

The examples are one session in Chromium, on a small tea shop. Those about spaces ran on the stand-in for Arc. Ids, the port
and the folder were swapped for short fixed ones, and most examples leave out \`tab\`.`;

const FAILURES = `Any call can fail. Its result then has a \`code\` from [the list of error codes](tools.md#error-codes), an \`error\` in
words, and whatever details help to mend the call. The tables below are about calls that succeed.`;

const TAB_HEADING = 'Keys of every call on a tab';
const ACTION_HEADING = 'Keys of every action';
const ACTIONS = `An action is a call that gives the page input, such as \`click\` or \`fill\`. If the page navigates or opens a dialog
half-way, the action reports only what it knew by then, and may lack even those of its own keys that are marked "always".`;

export const headingOf = ({ tool, action }: ResultKeys) => (action ? `${tool} ${action}` : tool);

const hasName = (keys: Key[], { name }: Key) => keys.some((key) => key.name === name);
const without = (keys: Key[], shared: Key[]) => keys.filter((key) => !hasName(shared, key));

export function renderResults(
  { results, tabKeys, actionKeys }: ReturnType<typeof readResultKeys>,
  examples: Example[],
) {
  const tables = new KeyTables();
  const exampleUnder = (heading: string) =>
    examples.filter((each) => each.heading === heading).map((each) => `\`\`\`text\n${exchangeOf(each)}\n\`\`\``);
  const groups = [
    { heading: TAB_HEADING, keys: tabKeys },
    { heading: ACTION_HEADING, keys: without(actionKeys, tabKeys) },
  ];

  function describeResult(result: ResultKeys): string[] {
    const heading = headingOf(result);
    const shared = groups.filter(({ keys }) => without(keys, result.keys).length === 0);
    const told = new Set(shared.flatMap(({ keys }) => keys).map((key) => signatureOf([key])));
    const own = result.keys.filter((key) => !told.has(signatureOf([key])));
    const links = shared.map((group) => linkTo(group.heading));
    return [
      ...(result.action ? [`#### ${heading}`] : []),
      ...exampleUnder(heading),
      ...(own.length > 0 ? [tables.describe(own, heading)] : []),
      ...(links.length > 0 ? [`It also has the keys of ${links.join(' and of ')}.`] : []),
    ];
  }

  function describeTool({ name }: { name: string }): string[] {
    const found = results.filter(({ tool }) => tool === name);
    if (found.length === 0)
      throw new Error(`${name} has no result keys. Let the compiler infer the type that its handler returns.`);
    return [`### ${name}`, ...found.flatMap(describeResult)];
  }

  const [onTab, ofAction] = groups.map(({ keys, heading }) => tables.describe(keys, heading));
  return page('Results', 'the types in src/tools and the calls in scripts/docs/results', [
    INTRODUCTION,
    ...[`## ${FAILURE_HEADING}`, ...exampleUnder(FAILURE_HEADING), FAILURES],
    ...[`## ${TAB_HEADING}`, onTab],
    ...[`## ${ACTION_HEADING}`, ACTIONS, ofAction],
    ...TOOLSETS.flatMap(({ name, tools }) => [
      `## ${TOOLSET_HEADINGS[name][0]}`,
      `${tools.map((tool) => linkTo(tool.name)).join(', ')}.`,
      ...tools.flatMap(describeTool),
    ]),
  ]);
}
