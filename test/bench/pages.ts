import assert from 'node:assert/strict';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Bench, RunningServer } from './bench.ts';
import { missingControls, missingTexts, readVisible } from './coverage.ts';
import { bestOf, medianMs } from './measure.ts';
import { againstLimit, againstPeers, OURS, pick } from './report.ts';

const headers = { 'content-security-policy': "default-src 'self' 'unsafe-inline' data:" };

/** Below this share of the page's text, a reply is no whole snapshot and its figures would mean nothing. */
const MIN_SHARE = 0.5;

async function timeSnapshots(bench: Bench, { name, jobs, inspector, visit }: RunningServer, html: Buffer) {
  const replies: string[] = [];
  let visible;
  const ms = await bestOf(jobs.wholeSnapshots, (snapshot) => {
    const action = {
      prepare: () => visit(bench.site.file(html, 'text/html; charset=utf-8', { headers })),
      act: snapshot,
      async check(reply) {
        visible = await readVisible(inspector);
        const share = 1 - missingTexts(visible, reply).length / visible.texts.length;
        assert.ok(share >= MIN_SHARE, `The snapshot of ${name} holds ${share.toFixed(2)} of the page's text`);
        replies.push(reply);
      },
    };
    return medianMs(action, bench.repeats(5));
  });
  return { ms, characters: Math.min(...replies.map((reply) => reply.length)), reply: replies.at(-1), visible };
}

function coverageRows(page: string, { reply, visible }) {
  const { snapshot } = JSON.parse(reply);
  function row(what: string, all: unknown[], missing: string[]) {
    for (const item of missing) console.error(`  Not in our snapshot of ${page}: ${JSON.stringify(item)}`);
    const measure = `${page}: visible ${what} left out, of ${all.length.toLocaleString('en')}`;
    return againstLimit(measure, { [OURS]: missing.length }, 0);
  }
  return [
    row('controls', visible.controls, missingControls(visible, snapshot)),
    row('runs of text', visible.texts, missingTexts(visible, snapshot)),
  ];
}

export async function pages(bench: Bench) {
  const folder = bench.pagesFolder;
  const files = (await readdir(folder)).filter((file) => /\.html?$/i.test(file)).sort();
  assert.ok(files.length > 0, `There is no .html file in ${folder}`);
  const results = await bench.withEach(async (server) => {
    const byFile = {};
    for (const file of files) byFile[file] = await timeSnapshots(bench, server, await readFile(join(folder, file)));
    return byFile;
  });
  return files.flatMap((file) => {
    const figures = (key: string) => pick(results, (byFile) => byFile[file][key]);
    return [
      againstPeers(`${file}: whole snapshot, ms`, figures('ms'), 0.4),
      againstPeers(`${file}: whole snapshot, characters`, figures('characters'), 0.55),
      ...coverageRows(file, results[OURS][file]),
    ];
  });
}
