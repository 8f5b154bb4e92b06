import type { App } from './app.ts';
import { WINDOW_SIZE } from './engine.ts';

const entry = (owner: string, number: number, layer: number, name: string, height = WINDOW_SIZE.height) => ({
  kCGWindowOwnerName: owner,
  kCGWindowNumber: number,
  kCGWindowLayer: layer,
  kCGWindowName: name,
  kCGWindowBounds: { X: 0, Y: 0, Width: WINDOW_SIZE.width, Height: height },
});

const onScreen = (app: App) => app.windows.filter((window) => window.state === 'open');

/** CoreGraphics' list of the windows on screen, front first. It always has other programs' windows too. */
export async function listWindows(app: App) {
  await app.readTitles();
  const entries = [
    entry('Window Server', 11, 24, 'Menubar', 24),
    ...(app.running ? [entry(app.scripting.name, 12, 3, '', 40)] : []),
    ...onScreen(app).map((window) => entry(app.scripting.name, window.number, 0, app.windowName(window))),
    entry('Terminal', 13, 0, 'zsh'),
  ];
  return app.settings.screenRecording ? entries : entries.map(({ kCGWindowName: _name, ...rest }) => rest);
}

/** A picture of the window's active tab, in base64. */
export async function captureWindow(app: App, number: number, format: 'png' | 'jpeg') {
  const window = onScreen(app).find((candidate) => candidate.number === number);
  const tab = app.tabs.find((candidate) => app.windowOf(candidate) === window && app.isShown(candidate));
  if (!app.settings.screenRecording || !tab?.page) throw new Error('could not create image from window');
  await tab.page.ready;
  return tab.page.screenshot(format);
}
