import { ToolError } from '../../core/errors.ts';
import { withNotes } from '../../core/text.ts';
import { PLACEHOLDER } from '../../flows/fingerprint.ts';
import type { Flow } from '../../flows/format.ts';
import type { Inheritance } from '../../flows/runner/outcome.ts';
import type { ToolRunner } from '../../flows/runner/tool-runner.ts';
import { runFlow } from '../../flows/runner.ts';
import { rebase, startOf } from '../../flows/variables.ts';
import type { Host } from '../../session/host.ts';
import { Session } from '../../session/session.ts';
import type { Bug, State } from '../format.ts';

/** The state for a live replay: moved to the new origin, and without the placeholders that a real server would refuse. */
export function liveState({ cookies, storage }: State, from: URL | undefined, to: URL | undefined): State {
  const isReal = (value: unknown) => !PLACEHOLDER.test(JSON.stringify(value));
  const realItems = (items: Record<string, string>) =>
    Object.fromEntries(Object.entries(items).filter(([, value]) => isReal(value)));
  return {
    cookies: cookies
      .filter(({ value }) => isReal(value))
      .map((cookie) => (to && cookie.domain === from?.hostname ? { ...cookie, domain: to.hostname } : cookie)),
    storage: storage.map(({ origin, localStorage, sessionStorage, indexedDB }) => ({
      origin: to && origin === from?.origin ? to.origin : origin,
      localStorage: realItems(localStorage),
      sessionStorage: realItems(sessionStorage),
      indexedDB: indexedDB?.map((database) => ({
        ...database,
        stores: database.stores.map((store) => ({ ...store, records: store.records.filter(isReal) })),
      })),
    })),
  };
}

/** A setup that starts on another site than its flow, such as a sign-in service, stays there. */
export function liveSetups({ flow, setups = [] }: Bug, baseUrl: string | undefined): Flow[] {
  const origin = startOf(flow.steps)?.origin;
  return setups.map((setup) =>
    startOf(setup.steps)?.origin === origin ? { ...setup, steps: rebase(setup.steps, baseUrl) } : setup,
  );
}

interface SetupOptions {
  host: Host;
  signal?: AbortSignal;
  /** Added to the error if a setup fails. */
  advice?: string;
}

/** Runs each setup with what the one before it left. One that fails says nothing of the bug, and so is an error. */
export async function runSetups(setups: Flow[], tools: ToolRunner, { host, signal, advice }: SetupOptions) {
  let inherited: Inheritance | undefined;
  for (const setup of setups) {
    const session = new Session(host, true);
    const { failure, inheritance } = await runFlow(setup, tools, { session, signal, inherited, isSetup: true });
    if (failure) {
      const what = `The setup ${setup.name} failed at step ${failure.failedIndex}, so the flow was not run.`;
      throw new ToolError(failure.code, withNotes(what, failure.error, advice));
    }
    inherited = inheritance;
  }
  return inherited;
}
