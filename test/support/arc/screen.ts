import type { App } from './app.ts';
import { windowName } from './dictionary.ts';
import { WINDOW_SIZE } from './pages.ts';
import { isShown } from './sidebar.ts';

const entry = (owner: string, number: number, layer: number, name: string, height = WINDOW_SIZE.height) => ({
  kCGWindowOwnerName: owner,
  kCGWindowNumber: number,
  kCGWindowLayer: layer,
  kCGWindowName: name,
  kCGWindowBounds: { X: 0, Y: 0, Width: WINDOW_SIZE.width, Height: height },
});

const onScreen = (app: App) => app.sidebar.windows.filter((window) => window.state === 'open');

/** CoreGraphics' list of the windows on screen, front first. It always has other programs' windows too. */
export async function listWindows(app: App) {
  await app.readTitles();
  const entries = [
    entry('Window Server', 11, 24, 'Menubar', 24),
    ...(app.running ? [entry('Arc', 12, 3, '', 40)] : []),
    ...onScreen(app).map((window) => entry('Arc', window.number, 0, windowName(window))),
    entry('Terminal', 13, 0, 'zsh'),
  ];
  return app.settings.screenRecording ? entries : entries.map(({ kCGWindowName: _name, ...rest }) => rest);
}

/** A picture of the window's active tab, in base64. */
export async function captureWindow(app: App, number: number, format: 'png' | 'jpeg') {
  const window = onScreen(app).find((candidate) => candidate.number === number);
  const tab = app.sidebar.tabs.find((candidate) => candidate.ownerWindow === window && isShown(candidate));
  if (!app.settings.screenRecording || !tab?.page) throw new Error('could not create image from window');
  await tab.page.ready;
  const { data } = await tab.page.send('Page.captureScreenshot', { format });
  return data;
}
