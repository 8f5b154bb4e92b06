import { z } from 'zod/v3';
import { ToolError } from '../../core/errors.ts';
import { originOf } from '../../core/origins.ts';
import { abbreviate, includesIgnoringCase } from '../../core/text.ts';
import type { Mock, MockFinder } from '../../drivers/overrides.ts';
import { maskCredentials } from '../../privacy/credentials.ts';
import type { Session } from '../../session/session.ts';
import { onlyFor, requiredFor } from '../arguments.ts';
import { atMost, count, flag, MAX_VALUE_CHARS, name } from '../fields.ts';
import { defineTabTool } from '../targeting.ts';
import type { ArgsOf } from '../tool.ts';
import { debuggingInOwnTab } from './own-tab.ts';

const MAX_MOCKS = 50;
const MAX_DELAY_MS = 120_000;
const MAX_LISTED_BODY_CHARS = 200;

const shape = {
  action: z.enum(['add', 'list', 'clear']),
  url_contains: atMost(2_000, name()).optional().describe('add: which requests to mock. clear: which mock to remove'),
  method: name()
    .regex(/^[a-z]+$/i, 'Give a method such as POST')
    .optional(),
  status: count(200).max(599).optional(),
  body: atMost(MAX_VALUE_CHARS).optional(),
  delay_ms: count().max(MAX_DELAY_MS).optional(),
  abort: flag().describe('Fail as if the connection had dropped'),
};
type Args = ArgsOf<typeof shape>;

function mockFrom({ url_contains = '', method, status, body, delay_ms, abort }: Args, { host }: Session): Mock {
  const setting = body && host.settingThatBlocksScripts;
  if (setting) {
    const message = `A mocked body can hold a script, which could get round ${setting}. ARC_MCP_ALLOW_SCRIPTS=1 allows it anyway.`;
    throw new ToolError('blocked', message);
  }
  const isOnlyDelayed = delay_ms !== undefined && status === undefined && body === undefined;
  const answer = abort ? { abort } : { status: isOnlyDelayed ? undefined : (status ?? 200), body };
  return { urlContains: url_contains, method: method?.toUpperCase(), ...answer, delayMs: delay_ms, hits: 0 };
}

/** A mock sees an address as the agent does, or its count of hits would let calls guess a credential letter by letter. */
function finderOf(mocks: Mock[], session: Session): MockFinder {
  return (url, method) => {
    const masked = session.isRefused(url) ? originOf(url) : maskCredentials(session.maskAddress(url));
    return mocks.findLast(
      (mock) => includesIgnoringCase(masked, mock.urlContains) && (mock.method ?? method) === method,
    );
  };
}

function changed(mocks: Mock[], args: Args, session: Session): Mock[] {
  const { action, url_contains } = args;
  const method = args.method?.toUpperCase();
  if (action === 'clear') {
    const isNamed = (mock: Mock) =>
      (url_contains ?? mock.urlContains) === mock.urlContains && (method ?? mock.method) === mock.method;
    if (!url_contains || mocks.some(isNamed)) return mocks.filter((mock) => !isNamed(mock));
    throw new ToolError(
      'not_found',
      'No mock has that url_contains and method. List them, or leave both out to clear all.',
    );
  }
  const others = mocks.filter((mock) => mock.urlContains !== url_contains || mock.method !== method);
  if (others.length < MAX_MOCKS) return [...others, mockFrom(args, session)];
  throw new ToolError('invalid_arguments', `A tab can have ${MAX_MOCKS} mocks. Clear some first.`);
}

export const mockRequests = defineTabTool({
  name: 'mock_requests',
  description:
    "Answer, delay or fail the requests of a tab of this session's own, until clear or the session's end. The newest mock that matches wins. With delay_ms alone the real server still answers. Needs DevTools.",
  kind: 'script',
  shape,
  check(args) {
    requiredFor(args, 'url_contains', 'add');
    onlyFor(args, ['status', 'body', 'delay_ms', 'abort'], 'add');
    if (args.abort && (args.status ?? args.body) !== undefined) {
      throw new ToolError('invalid_arguments', 'abort: A request that fails has no status or body.');
    }
  },
  async handler(args, tab, call) {
    const { session } = call;
    const debugging = debuggingInOwnTab(tab, call);
    const overrides = await session.overrides.of(tab.id, debugging);
    if (args.action !== 'list') {
      const mocks = changed(overrides.mocks, args, session);
      const find = mocks.length > 0 ? finderOf(mocks, session) : undefined;
      await debugging.whileAnswering(() => overrides.inBrowser.intercept(find), tab.deadline);
      overrides.mocks = mocks;
    }
    const shorten = (body?: string) => body && abbreviate(session.mask(body), MAX_LISTED_BODY_CHARS);
    return { mocks: overrides.mocks.map((mock) => ({ ...mock, body: shorten(mock.body) })) };
  },
});
