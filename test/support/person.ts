/** Clicks an element of the tab's own document with real input, as the person would. */
export async function personClicks(app, tabId: string, selector: string) {
  const { x, y, width, height } = await app.read(
    `document.querySelector('${selector}').getBoundingClientRect().toJSON()`,
    tabId,
  );
  const at = { x: x + width / 2, y: y + height / 2 };
  const send = (event) => app.browser.send(tabId, 'Input.dispatchMouseEvent', { ...at, ...event });
  await send({ type: 'mouseMoved' });
  await send({ type: 'mousePressed', button: 'left', buttons: 1, force: 0.5, clickCount: 1 });
  await send({ type: 'mouseReleased', button: 'left', clickCount: 1 });
}

/** Presses a key that types a character, or Enter. */
export async function personPresses(app, tabId: string, key: string) {
  const text = key === 'Enter' ? '\r' : key;
  const press = { key, windowsVirtualKeyCode: text.toUpperCase().charCodeAt(0) };
  await app.browser.send(tabId, 'Input.dispatchKeyEvent', { ...press, type: 'keyDown', text });
  await app.browser.send(tabId, 'Input.dispatchKeyEvent', { ...press, type: 'keyUp' });
}
