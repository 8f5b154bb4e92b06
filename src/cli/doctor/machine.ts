import { mkdtemp, rmdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import { makePrivateFolder } from '../../core/files.ts';
import { PACKAGE } from '../../core/package.ts';
import { readSettings, SECRET_PREFIX, SETTINGS, type Settings } from '../../core/settings.ts';
import { checkAuthentication } from '../../mcp/http/authenticator.ts';
import { MIN_SEARCHED_CHARS } from '../../privacy/finder.ts';
import { isTooShortToMask } from '../../privacy/masker.ts';
import { Secrets } from '../../privacy/secrets.ts';
import { AuditLog } from '../../session/audit.ts';
import { type Check, type Finding, fail, note, pass } from './finding.ts';

const VARIABLES = Object.values(SETTINGS).map(({ variable }) => variable);

export function checkNode(): Finding {
  const minimum = PACKAGE.engines.node.replace('>=', '');
  const { node } = process.versions;
  const isTooOld = node.localeCompare(minimum, 'en', { numeric: true }) < 0;
  return isTooOld ? fail(`Node ${node} is too old.`, `Install Node ${minimum} or newer.`) : pass(node);
}

/** Runs the parts of start-up that a bad setting can break. */
async function tryToStart(env: NodeJS.ProcessEnv): Promise<void> {
  const { auditLog } = readSettings(env);
  if (auditLog !== undefined) await AuditLog.open(auditLog);
}

async function checkSecrets(settings: Settings): Promise<Finding[]> {
  const { byName } = await Secrets.load(settings);
  const names = [...byName].filter(([, { value }]) => value !== '' && isTooShortToMask(value)).map(([name]) => name);
  if (names.length === 0) return [];
  const rule = `A secret of under ${MIN_SEARCHED_CHARS} characters is hidden only in the field where it was entered.`;
  return [note(`These secrets are too short to hide in a page's text: ${names.join(', ')}. ${rule}`)];
}

/** Start-up stops at the first bad setting. This names them all, and gives the rest so that other checks can run. */
export async function checkSettings(): Promise<{ checks: Check[]; settings: Settings }> {
  const findings: Finding[] = [];
  const usable = { ...process.env };
  const given = Object.keys(process.env).filter((name) => name.startsWith('ARC_MCP_') && process.env[name]?.trim());
  for (const variable of given) {
    const isKnown = VARIABLES.includes(variable) || variable.startsWith(SECRET_PREFIX);
    if (!isKnown) findings.push(note(`${variable} is not a setting, and is ignored. See --help.`));
    await tryToStart({ [variable]: process.env[variable] }).catch((error: unknown) => {
      findings.push(fail(messageOf(error), `Correct or unset ${variable}.`));
      delete usable[variable];
    });
  }
  const settings = readSettings(usable);
  try {
    findings.push(...(await checkSecrets(settings)));
  } catch (error) {
    findings.push(fail(messageOf(error), `Correct or unset ${/^\w+/.exec(messageOf(error))}.`));
    Object.assign(settings, { secretsFile: undefined, secretVariables: {} });
  }
  try {
    checkAuthentication(settings);
  } catch (error) {
    findings.push(fail(messageOf(error), 'Correct or unset that setting, or `serve --http` will not start.'));
  }
  // Names only: a value may be a token, or tell which sites the person uses.
  if (findings.length === 0) findings.push(pass(given.length > 0 ? `${given.sort().join(', ')} set` : 'all defaults'));
  return { checks: findings.map((finding) => ({ name: 'settings', ...finding })), settings };
}

export async function checkStateFolder({ stateDir }: Settings): Promise<Finding> {
  try {
    await makePrivateFolder(stateDir);
    await rmdir(await mkdtemp(join(stateDir, 'doctor-')));
  } catch (error) {
    const fix = 'Make it writable, or set ARC_MCP_STATE_DIR to a folder that is.';
    return fail(`${stateDir} cannot be written: ${messageOf(error)}.`, fix);
  }
  const { mode } = await stat(stateDir);
  if (process.platform === 'win32' || (mode & 0o077) === 0) return pass(stateDir);
  if ((mode & 0o022) === 0) return note(`Other users can list ${stateDir}. \`chmod 700\` stops that.`);
  const fix = 'Run `chmod 700` on it, or set ARC_MCP_STATE_DIR to a folder of your own.';
  return fail(`Other users can write to ${stateDir}, and so replace the token or a flow.`, fix);
}
