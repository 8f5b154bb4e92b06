import type { ComparedPictures } from '../../core/result.ts';
import type { Evidence } from '../runner/evidence.ts';
import { Markup, markup } from './markup.ts';

/** The pages show text from websites, so they may run no script and load nothing. */
const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const STYLE = `
:root { color-scheme: light dark; --line: #8884; --faint: #8881; --quiet: light-dark(#5b6470, #9aa4b0); }
.passed { --tone: light-dark(#17753a, #52c47a); }
.failed { --tone: light-dark(#c22a2a, #ff7b72); }
.flaky, .healed { --tone: light-dark(#956000, #e3b341); }
.cancelled, .running { --tone: var(--quiet); }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin: 0; color: var(--tone); }
h2 { margin-top: 2rem; font-size: 1.15rem; }
h3 { margin: 1rem 0 .25rem; font-size: .95rem; }
p { margin: .25rem 0; }
code, pre { font: 13px/1.5 ui-monospace, monospace; overflow-wrap: anywhere; }
pre { margin: 0; padding: .6rem .75rem; max-height: 24rem; overflow: auto; white-space: pre-wrap; }
pre { background: var(--faint); border-radius: 4px; }
details { margin: .5rem 0; border: 1px solid var(--line); border-left: 4px solid var(--tone); border-radius: 6px; }
summary { padding: .5rem .75rem; cursor: pointer; }
details > div { padding: 0 .75rem .75rem; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: .25rem .5rem; border-top: 1px solid var(--line); text-align: left; }
th { border: 0; color: var(--quiet); font-weight: 500; }
img { max-width: 100%; border: 1px solid var(--line); border-radius: 4px; box-sizing: border-box; }
.quiet { color: var(--quiet); }
.status { color: var(--tone); font-weight: 600; }
.number { width: 1%; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.time { float: right; color: var(--quiet); }
.timing { width: 18%; }
.bar { display: block; height: 6px; min-width: 2px; background: var(--tone); border-radius: 3px; }
.mark { display: inline-block; width: 9px; height: 16px; margin-right: 2px; vertical-align: middle; }
.mark { background: var(--tone); border-radius: 2px; }
.mark.passed { height: 8px; }
.page { display: grid; grid-template-columns: repeat(auto-fit, minmax(20rem, 1fr)); gap: 0 1rem; }
.comparison { display: grid; grid-template-columns: repeat(3, 1fr); gap: 0 1rem; }
.comparison:has(:checked) { grid-template-columns: 1fr; }
.comparison label { grid-column: 1 / -1; color: var(--quiet); }
`;

export function section(title: string, lines: (string | undefined)[]) {
  const text = lines.filter((line) => line !== undefined).join('\n');
  return text !== '' && markup`<section><h3>${title}</h3><pre>${text}</pre></section>`;
}

/** A screenshot and an outline, side by side. */
export function pageAtFailure(screenshot: Evidence['screenshot'], outline: (string | undefined)[]) {
  const source = screenshot && `data:${screenshot.mimeType};base64,${screenshot.data}`;
  const image = markup`<img alt="The page when the step failed" src="${source}">`;
  const picture = screenshot && markup`<section><h3>Screenshot</h3>${image}</section>`;
  return markup`<div class="page">${picture}${section('Outline', outline)}</div>`;
}

/** The pictures of a failed comparison, side by side. */
export function comparison({ expected, actual, difference }: ComparedPictures) {
  const figures = Object.entries({ Expected: expected, Actual: actual, Difference: difference }).map(
    ([title, data]) =>
      data && markup`<section><h3>${title}</h3><img alt="${title}" src="data:image/png;base64,${data}"></section>`,
  );
  const enlarge = markup`<label><input type="checkbox"> Show them large</label>`;
  return actual && markup`<div class="comparison">${figures}${enlarge}</div>`;
}

/** A self-contained HTML file. */
export function htmlDocument(title: string, body: Markup): string {
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>${body}
</html>
`.source;
}
