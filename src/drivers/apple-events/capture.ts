import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { ExecaError as ExecaFailure } from 'execa';
import type { Deadline } from '../../core/deadline.ts';
import { ToolError } from '../../core/errors.ts';
import { abbreviate, foldSpace } from '../../core/text.ts';
import type { DriverContext } from './context.ts';

const CAPTURE_MS = 10_000;
/** A client may start us with a PATH that lacks this folder. */
const SYSTEM_PROGRAMS = '/usr/sbin';
const GRANT_SCREEN_RECORDING =
  'Allow the app that runs this server in System Settings > Privacy & Security > Screen & System Audio Recording ' +
  '(Screen Recording before macOS 15).';

function cannotCapture(reason: string): ToolError {
  return new ToolError('unsupported', `The browser's window cannot be captured: ${reason}`);
}

function causeOf({ code, timedOut, stderr }: ExecaFailure): string {
  if (code === 'ENOENT') return `screencapture is neither on the PATH nor in ${SYSTEM_PROGRAMS}.`;
  if (timedOut) return `screencapture took over ${CAPTURE_MS / 1_000} s.`;
  const said = abbreviate(foldSpace(String(stderr ?? '')), 200) || code;
  return `screencapture failed${said ? ` (${said})` : ''}. It may lack a permission. ${GRANT_SCREEN_RECORDING}`;
}

async function screencapture(windowNumber: number, deadline: Deadline): Promise<Uint8Array> {
  const { execa, ExecaError } = await import('execa');
  const folder = await mkdtemp(join(tmpdir(), `arc-capture-${process.pid}-`));
  const file = join(folder, 'window.png');
  try {
    const env = { PATH: [process.env.PATH, SYSTEM_PROGRAMS].filter(Boolean).join(delimiter) };
    const options = { env, timeout: CAPTURE_MS, cancelSignal: deadline.signal };
    await execa('screencapture', ['-x', '-o', '-l', String(windowNumber), file], options);
    return await readFile(file);
  } catch (error) {
    deadline.throwIfCancelled();
    throw cannotCapture(error instanceof ExecaError ? causeOf(error) : 'screencapture wrote no picture.');
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export function captureWindow(context: DriverContext, tabId: string, deadline: Deadline): Promise<Uint8Array> {
  const windowShowingIt = async () => {
    const windows = await context.registry.windowsOf(tabId, deadline);
    return windows.find(({ visible, activeTabId }) => visible && activeTabId === tabId)?.id;
  };
  return captureShownTab(context, windowShowingIt, deadline);
}

export async function captureShownTab(
  { bridge }: DriverContext,
  windowShowingIt: () => Promise<string | undefined>,
  deadline: Deadline,
): Promise<Uint8Array> {
  const windowId = await windowShowingIt();
  if (!windowId) throw cannotCapture('no visible window is showing the tab.');

  const { numbers, hasTitles } = await bridge.read('screenWindows', { windowId }, deadline);
  const [number] = numbers;
  if (!hasTitles)
    throw cannotCapture(`macOS hides it from apps that may not record the screen. ${GRANT_SCREEN_RECORDING}`);
  if (number === undefined) throw cannotCapture('it is on another desktop.');
  if (numbers.length > 1) throw cannotCapture('another window has the same title, and could be taken for it.');

  const picture = await screencapture(number, deadline);
  // Otherwise the picture could be of a tab that no call named.
  if ((await windowShowingIt()) !== windowId) throw cannotCapture('another tab was selected meanwhile.');
  return picture;
}
