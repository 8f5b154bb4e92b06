import { existsSync } from 'node:fs';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { Command, InvalidArgumentError } from 'commander';
import { execa } from 'execa';
import { requireChromium } from '../../src/drivers/chromium/find.ts';
import { startSite } from '../support/site.ts';
import { actions } from './actions.ts';
import { Bench } from './bench.ts';
import { agentBrowser } from './contenders/agent-browser.ts';
import { chromeDevTools } from './contenders/chrome-devtools.ts';
import { ours } from './contenders/ours.ts';
import { playwright } from './contenders/playwright.ts';
import { endurance } from './endurance.ts';
import { flows } from './flows.ts';
import { pages } from './pages.ts';
import { installPeers, PEER_PACKAGES } from './peers.ts';
import { protocol } from './protocol.ts';
import { replies } from './replies.ts';
import { markdownTable, type Row } from './report.ts';
import { scaling } from './scaling.ts';
import { signIn } from './sign-in.ts';
import { simulation } from './simulation.ts';
import { startUp } from './start-up.ts';
import { table } from './table.ts';

const ON_CHROMIUM = 'On Chromium';

/** Sections with the same heading share a table. */
const SECTIONS: Record<string, { heading: string; run(bench: Bench): Promise<Row[]> }> = {
  actions: { heading: ON_CHROMIUM, run: actions },
  'sign-in': { heading: ON_CHROMIUM, run: signIn },
  replies: { heading: ON_CHROMIUM, run: replies },
  pages: { heading: ON_CHROMIUM, run: pages },
  table: { heading: ON_CHROMIUM, run: table },
  'start-up': { heading: ON_CHROMIUM, run: startUp },
  protocol: { heading: 'Against the protocol itself', run: protocol },
  scaling: { heading: 'Ten times the rows', run: scaling },
  endurance: { heading: 'Long runs', run: endurance },
  flows: { heading: 'Saved flows and their exports', run: flows },
  simulation: { heading: 'A simulation of Arc: the stand-in at 75 ms a spawn and 10 ms an event', run: simulation },
};
const NAMES = Object.keys(SECTIONS);

function parseNames(list: string) {
  const names = list.split(',').map((name) => name.trim());
  const unknown = names.find((name) => !NAMES.includes(name));
  if (unknown !== undefined) throw new InvalidArgumentError(`The sections are ${NAMES.join(', ')}.`);
  return names;
}

function parseCount(text: string) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

const program = new Command('npm run bench --')
  .option('--only <names>', `run these sections, of ${NAMES.join(',')}`, parseNames)
  .option('--no-peers', 'measure this server alone')
  .option('--pages <folder>', 'add whole snapshots of the .html files in this folder')
  .option('--repeats <count>', 'time each action this often, for a quick look', parseCount)
  .parse();
const { only, peers, pages: pagesFolder, repeats } = program.opts();
if (only?.includes('pages') && !pagesFolder) program.error('The section "pages" needs --pages <folder>.');
if (pagesFolder && !existsSync(pagesFolder)) program.error(`There is no folder ${pagesFolder}.`);

async function describeRun(chromium: string) {
  const [version] = /\d+(?:\.\d+)+/.exec((await execa(chromium, ['--version'])).stdout);
  const machine = `${process.platform} on ${availableParallelism()} cores (${cpus()[0].model})`;
  const load = `load ${loadavg()[0].toFixed(1)} at the start`;
  const peerList = peers ? `\nPeers: ${PEER_PACKAGES.map((name) => `\`${name}\``).join(', ')}.` : '';
  return `Measured under ${machine}, ${load}, with Node ${process.versions.node} and Chromium ${version}.${peerList}`;
}

if (peers) await installPeers();
const chromium = await requireChromium(process.env.ARC_MCP_CHROMIUM);
const description = await describeRun(chromium);
const site = await startSite();
const contenders = peers ? [ours, playwright, chromeDevTools, agentBrowser] : [ours];
const bench = new Bench({ site, chromium, contenders, pagesFolder, repeats });

const tables = new Map<string, Row[]>();
const failures: string[] = [];
const canRun = (name: string) => (name !== 'pages' || pagesFolder) && (name !== 'flows' || peers);
for (const name of only ?? NAMES.filter(canRun)) {
  const { heading, run } = SECTIONS[name];
  console.error(`${name}, at ${Math.round(process.uptime())} s`);
  try {
    tables.set(heading, [...(tables.get(heading) ?? []), ...(await run(bench))]);
  } catch (error) {
    console.error(error);
    failures.push(name);
  }
}
site.stop();

console.log(description);
for (const [heading, rows] of tables) console.log(`\n### ${heading}\n\n${markdownTable(rows)}`);
if (failures.length > 0) console.log(`\n**These sections failed, and gave no figures: ${failures.join(', ')}.**`);
console.error(`Done in ${Math.round(process.uptime())} s`);
process.exitCode = failures.length > 0 ? 1 : 0;
