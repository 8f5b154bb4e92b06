import { checkBrowser } from './doctor/browser.ts';
import { type Check, runCheck, untried } from './doctor/finding.ts';
import { checkInstalled } from './doctor/installed.ts';
import { checkLive } from './doctor/live/run.ts';
import { checkNode, checkSettings, checkStateFolder } from './doctor/machine.ts';
import { formatReport, makeReport } from './doctor/report.ts';
import { type Runtime, withRuntime } from './runtime.ts';

async function checkWithBrowser(runtime: Runtime, isLive?: boolean): Promise<Check[]> {
  const { driver, settings } = runtime.host;
  const checks = [...(await checkBrowser(driver, settings)), ...(await checkInstalled(driver, settings))];
  if (!isLive) return checks;
  // Calls carry on without DevTools.
  const isUsable = checks.every(({ name, status }) => status !== 'fail' || name === 'devtools');
  if (!isUsable) return [...checks, { name: 'live', ...untried('the browser cannot be used') }];
  return [...checks, ...(await checkLive(runtime))];
}

/** Exits 1 if any check fails. */
export async function doctor({ json, live }: { json?: boolean; live?: boolean }): Promise<number> {
  const { checks: settingChecks, settings } = await checkSettings();
  const report = makeReport([
    await runCheck('node', checkNode),
    ...settingChecks,
    await runCheck('state folder', () => checkStateFolder(settings)),
    ...(await withRuntime((runtime) => checkWithBrowser(runtime, live), settings)),
  ]);
  console.log(json ? JSON.stringify(report) : formatReport(report));
  return report.ok ? 0 : 1;
}
