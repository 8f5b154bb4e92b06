import { type Prompt, procedure } from './prompt.ts';

const reportBug: Prompt = {
  name: 'report_bug',
  title: 'Report a bug',
  description: 'Capture a failure as a bug file that anyone can replay without the server.',
  arguments: [
    { name: 'problem', description: 'What goes wrong' },
    { name: 'url', description: 'Where it starts' },
    { name: 'run_id', description: 'A run in which it has already happened' },
  ],
  needs: ['bug', 'open_url', 'expect'],
  write({ problem, url, run_id }) {
    const inSession = [
      `Unless it has just happened in a tab of your own, call open_url${url ? ` with ${JSON.stringify(url)}` : ''}.`,
      'Take the fewest steps that lead to it. Ask before you repeat a step that pays, sends or deletes.',
      'Call expect with what should be true. Its failure is what the file will reproduce.',
      'Call bug with action: capture and a path that ends in .bug.',
    ];
    const fromRun = [`Call bug with action: capture, run_id: ${JSON.stringify(run_id)} and a path that ends in .bug.`];
    return procedure(`Hand over this failure as a bug file${problem ? `: ${problem}` : '.'}`, [
      ...(run_id ? fromRun : inSession),
      'If it says replay: offline, call bug with action: replay. Report any verdict but reproduced, with unrecorded.',
      'A live replay repeats the actions on the real server, so ask before you make one.',
      'Call bug with action: inspect, and read failedRequests and consoleErrors for the likely cause.',
      'Give the path, what was expected and what happened, the likely cause, and `arc-control-mcp bug replay FILE`.',
      'Say what was masked, and that page content and the screenshot may still be private.',
    ]);
  },
};

export const BUG_PROMPTS = [reportBug];
