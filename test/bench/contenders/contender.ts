import assert from 'node:assert/strict';

/** Calls a tool and gives the text of its reply. A reply that is an error throws. */
type Call = (tool: string, args?: object) => Promise<string>;

interface Account {
  email: string;
  password: string;
}

/** How one server does each job. A list holds several ways, of which the best counts. */
interface Jobs {
  navigate(url: string): Promise<string>;
  evaluate(expression: string): Promise<string>;
  /** The ways to name a control that has this line in a snapshot, and this CSS selector. */
  targets(snapshot: string, line: RegExp, css: string): string[];
  click(target: string): Promise<string>;
  fill(target: string, value: string): Promise<string>;
  /** Waits until the page shows the text. */
  expectText(text: string): Promise<string>;
  wholeSnapshots: (() => Promise<string>)[];
  /** Each opens the form, learns its controls from the page, signs in and gives the reply that shows the outcome. */
  signIns: ((url: string, account: Account) => Promise<string>)[];
  /** Ends whatever would outlive the server. */
  cleanUp?(): Promise<unknown>;
}

export interface Contender {
  name: string;
  /** `chromium` is the executable to launch, and `folder` is the place for any files. */
  command(chromium: string, folder: string): { command: string; args: string[]; env?: Record<string, string> };
  /** Arguments that turn on tools which the jobs use. Start-up is measured without them. */
  jobArgs?: string[];
  jobs(call: Call): Jobs;
}

export const SIGN_IN_LINES = [/textbox\W+Email/, /textbox\W+Password/, /button\W+Sign in/];

/** The ref on the snapshot's first line that matches. `ref` captures it, in that server's notation. */
export function refIn(snapshot: string, line: RegExp, ref: RegExp) {
  const found = ref.exec(snapshot.split(/\n|\\n/).find((text) => line.test(text)) ?? '');
  assert.ok(found, `No ref for ${line} in: ${snapshot.slice(0, 1000)}`);
  return found[1];
}
