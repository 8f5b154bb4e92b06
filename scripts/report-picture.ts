// Runs three flows on the sample page, one of which fails, and writes a picture of their HTML report for the README.
// An argument names another file to write.
import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execa } from 'execa';

const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
const picture = resolve(process.argv[2] ?? pathOf('../docs/images/run-report.png'));
const folder = await mkdtemp(join(tmpdir(), 'arc-report-picture-'));
const report = join(folder, 'report.html');
const env = {
  ARC_MCP_BROWSER: 'chromium',
  ARC_MCP_HEADLESS: '1',
  ARC_MCP_TOOLSETS: 'browser,devtools',
  ARC_MCP_STATE_DIR: folder,
  ARC_MCP_FLOWS_DIR: folder,
  ARC_MCP_FILE_ROOTS: `${folder},${dirname(picture)}`,
  ARC_MCP_SECRET_PASSWORD: 'analytical engine',
};

const step = (tool: string, args: object) => ({ tool, args });

/** The last flow forgets to accept the terms, so its button stays disabled. */
function flowsFor(url: string) {
  const open = step('open_url', { url });
  const fillIn = step('fill_form', {
    fields: [
      { selector: 'label=Name', value: 'Ada Lovelace' },
      { selector: 'label=Email', value: 'ada@example.com' },
      { selector: 'label=Password', value: '{{secret:PASSWORD}}' },
    ],
  });
  const chooseTeam = step('select_option', { selector: 'label=Plan', option: 'Team' });
  const accept = step('click', { selector: 'label=I accept the terms' });
  const submit = step('click', { selector: 'role=button[name="Sign up"]', timeout_ms: 1000 });
  const expectPlan = (plan: string) => step('expect', { text: `Your plan is ${plan}` });
  return {
    'free-plan': [open, fillIn, accept, submit, expectPlan('Free')],
    'team-plan': [open, fillIn, chooseTeam, accept, submit, expectPlan('Team')],
    'without-terms': [open, fillIn, submit, expectPlan('Free')],
  };
}

function cli(args: string[], options: { input?: string; reject?: boolean }) {
  return execa(process.execPath, [pathOf('../dist/main.js'), ...args], { env, all: true, ...options });
}

async function writeReport(url: string) {
  for (const [name, steps] of Object.entries(flowsFor(url))) {
    await writeFile(join(folder, `${name}.flow.json`), JSON.stringify({ version: 1, name, steps }));
  }
  const { exitCode, all } = await cli(['run', '--html', report], { reject: false });
  if (exitCode !== 1) throw new Error(`One flow should have failed, but run exited with ${exitCode}:\n${all}`);
  console.log(all);
  const html = await readFile(report, 'utf8');
  const path = [folder, pathOf('..')].find((each) => html.includes(each));
  if (path) throw new Error(`The picture is published, so the report must not show ${path}.`);
}

async function writePicture() {
  await mkdir(dirname(picture), { recursive: true });
  const steps = [
    step('open_url', { url: pathToFileURL(report).href }),
    step('emulate', { width: 900, height: 600, color_scheme: 'light' }),
    step('save_page', { path: picture, confirm: true }),
  ];
  await cli(['batch', '-'], { input: JSON.stringify(steps) });
  console.log(`Wrote ${picture}`);
}

const page = await readFile(pathOf('../examples/sign-up.html'));
const site = createServer((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(page));
try {
  await once(site.listen(0, '127.0.0.1'), 'listening');
  await writeReport(`http://127.0.0.1:${(site.address() as AddressInfo).port}/sign-up.html`);
  await writePicture();
} finally {
  site.close();
  await rm(folder, { recursive: true, force: true });
}
