import { isDeepStrictEqual } from 'node:util';
import { execa } from 'execa';
import { ToolError, toFailure } from '../core/errors.ts';
import { readSettings, type Settings } from '../core/settings.ts';
import { ask, confirm } from './ask.ts';
import { givenSettings } from './launch.ts';
import { asVariables, type BrowserChoice, browserUseOf, findBrowserChoices, OWN_CHROMIUM } from './setup/browser.ts';
import {
  applyChange,
  type Change,
  describeChange,
  type EntryOptions,
  envOf,
  isNeeded,
  planEntry,
  type Target,
} from './setup/change.ts';
import { type Client, clientsNamed, findInstalledClients } from './setup/clients.ts';
import { cancelled, choose } from './setup/menu.ts';
import { copyProgram, locateProgram, type Program } from './setup/program-copy.ts';

type Flags = { client?: string[]; yes?: boolean; dryRun?: boolean; remove?: boolean };

const KEEP: BrowserChoice = { title: 'The one that is set up already', env: {} };

const mayAsk = ({ yes }: Flags) => !yes && process.stdin.isTTY;

/** One client's trouble is reported, and does not stop the others. */
async function forEachClient<Item extends { client: Client }, Result>(
  items: Item[],
  step: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    try {
      results.push(await step(item));
    } catch (error) {
      console.error(`${item.client.title} was left alone. ${toFailure(error).error}`);
    }
  }
  return results;
}

async function chooseClients(flags: Flags): Promise<Client[]> {
  if (flags.client) return clientsNamed(flags.client);
  const found = findInstalledClients();
  if (!mayAsk(flags)) return found;
  return choose({ question: 'Which clients?', choices: found, suggested: found, allowsSeveral: true });
}

async function chooseBrowser(targets: Target[], settings: Settings, flags: Flags): Promise<EntryOptions['browser']> {
  const { ARC_MCP_BROWSER, ARC_MCP_APP } = givenSettings(settings);
  if (ARC_MCP_BROWSER) return { env: { ARC_MCP_BROWSER, ...(ARC_MCP_APP && { ARC_MCP_APP }) }, isChosen: true };

  const found = await findBrowserChoices(settings);
  const existing = targets.find(({ config }) => config.entry)?.config.entry;
  const inUse = Object.entries(existing ? envOf(existing) : {}).filter(([name]) =>
    /^ARC_MCP_(?:BROWSER|APP)$/.test(name),
  );
  const suggested = inUse.length > 0 ? Object.fromEntries(inUse) : (found[0] ?? OWN_CHROMIUM).env;
  if (!mayAsk(flags)) return { env: suggested, isChosen: false };

  const choices = existing ? [KEEP, ...found] : found;
  const [choice = KEEP] = await choose({ question: 'Which browser?', choices, suggested: choices.slice(0, 1) });
  return choice === KEEP ? { env: suggested, isChosen: false } : { env: choice.env, isChosen: true };
}

async function planEntries(targets: Target[], flags: Flags): Promise<{ changes: Change[]; program?: Program }> {
  if (flags.remove || targets.length === 0) return { changes: targets };
  const settings = readSettings();
  const { ARC_MCP_BROWSER, ARC_MCP_APP, ...given } = givenSettings(settings);
  const browser = await chooseBrowser(targets, settings, flags);
  // A browser that cannot be driven here is refused once, and not for each client.
  if (browser.isChosen) await browserUseOf({ ...given, ...browser.env });
  const program = await locateProgram(settings);
  const changes = await forEachClient(targets, (target) => planEntry(target, { main: program.main, given, browser }));
  return { changes, program: changes.length > 0 ? program : undefined };
}

async function requireConsent({ yes }: Flags): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) {
    const message = 'Nothing was changed, as there is no terminal to ask on. Give --yes to make these changes.';
    throw new ToolError('invalid_arguments', message);
  }
  if (!(await confirm('Make these changes?'))) throw cancelled();
}

/** Doctor is started as the client will start the server, so it also proves the entry's paths. */
async function finish({ client, wanted, browser }: Change, flags: Flags): Promise<void> {
  if (!wanted || !browser) return;
  console.log(`\n${browser.advice}`);
  if (flags.dryRun) return;
  if (browser.hasSwitch && mayAsk(flags) && (await ask('Press Enter when that is done.')) === undefined) return;
  console.log(`\nRunning doctor with the settings of ${client.title}. To repeat this check, run setup again.\n`);
  const args = [...[wanted.args].flat().map(String), 'doctor'];
  await execa(String(wanted.command), args, { env: asVariables(wanted.env), stdio: 'inherit', reject: false });
}

/** The first change for each browser, since doctor may raise that browser's prompt. */
function onePerBrowser(changes: Change[]): Change[] {
  const firstLike = ({ browser }: Change) => changes.find((other) => isDeepStrictEqual(other.browser, browser));
  return changes.filter((change) => firstLike(change) === change);
}

/** Exits 2 if a client was left alone. Doctor's failures do not count: the switch is often still off. */
export async function setup(flags: Flags): Promise<number> {
  const clients = (await chooseClients(flags)).map((client) => ({ client }));
  const targets = await forEachClient(clients, async ({ client }) => ({
    client,
    config: await client.open(client.file),
  }));
  const { changes, program } = await planEntries(targets, flags);
  for (const change of changes) console.log(describeChange(change));
  if (program?.copy) console.log(`Copy the program to ${program.copy.to}, because npm may empty the cache of npx.`);

  let done = changes;
  if (flags.dryRun) console.log('Nothing was changed, because of --dry-run.');
  else if (changes.some(isNeeded) || program?.copy) {
    await requireConsent(flags);
    if (program?.copy) await copyProgram(program.copy);
    done = await forEachClient(changes, async (change) => {
      if (isNeeded(change)) await applyChange(change);
      return change;
    });
  }
  for (const change of onePerBrowser(done)) await finish(change, flags);
  return done.length === clients.length ? 0 : 2;
}
