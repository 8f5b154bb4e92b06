import { parse } from 'csv-parse/sync';

/** The reply of `get_page_content` as CSV, with its text parsed into `lines`. */
export async function csvOf(app, args = {}) {
  const { raw } = await app.ok('get_page_content', { format: 'csv', max_chars: 1_000_000, ...args });
  const result = JSON.parse(raw.content[0].text);
  return { ...result, lines: parse(result.text) as string[][] };
}

/** A list in `#pane` that moves and rewrites the same 12 elements, with the frame after each scroll. */
export const virtualList = (texts: string[]) => `<div id="pane" style="height: 200px; overflow: auto">
  <div id="room" style="position: relative; height: ${texts.length * 20}px">${'<div style="position: absolute"></div>'.repeat(12)}</div>
</div><script>
  const texts = ${JSON.stringify(texts)};
  function draw() {
    const first = Math.min(Math.floor(pane.scrollTop / 20), texts.length - 12);
    for (let row = first; row < first + 12; row++) {
      Object.assign(room.children[row % 12], { textContent: texts[row] }).style.top = row * 20 + 'px';
    }
  }
  pane.onscroll = () => requestAnimationFrame(draw);
  draw();
</script>`;
