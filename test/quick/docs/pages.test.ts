import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, it } from 'node:test';
import { ERROR_CODES } from '../../../src/core/errors.ts';
import { SETTINGS } from '../../../src/core/settings.ts';
import { PEER_PACKAGES } from '../../bench/peers.ts';
import { codeIn, PAGES, ROOT, read, rowsOf, textsOf, tokensOf } from '../../support/manual.ts';
import { flagsOf } from '../../surface/names.ts';

const manifest = JSON.parse(read('package.json'));
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

function leadsSomewhere(page: string, href: string) {
  const [file, anchor] = href.split('#');
  const target = file ? join(dirname(page), file) : page;
  if (!existsSync(join(ROOT, target))) return false;
  return !anchor || textsOf(target, 'heading').map(anchorOf).includes(anchor);
}

/** What the pages mention, by the pattern's first group. A pattern that finds nothing would check nothing. */
function mentions(pattern: RegExp, pages = PAGES) {
  const found = pages.flatMap((page) => [...read(page).matchAll(pattern)].map(([, name]) => name));
  assert.ok(found.length > 0, `No page has ${pattern}`);
  return found;
}

describe('the pages', () => {
  it('link to files and headings that exist', () => {
    const broken = PAGES.flatMap((page) =>
      tokensOf(page, 'link')
        .filter(({ href }) => !URL.canParse(href) && !leadsSomewhere(page, href))
        .map(({ href }) => `${page}: ${href}`),
    );
    assert.deepEqual(broken, []);
  });

  it('name only scripts and settings that exist', () => {
    for (const script of mentions(/npm run ([\w:]+)/g)) assert.ok(script in manifest.scripts, script);
    const variables = Object.values(SETTINGS).map(({ variable }) => variable);
    for (const variable of mentions(/(ARC_MCP_(?!SECRET_)[A-Z_]+)/g)) assert.ok(variables.includes(variable), variable);
  });

  it('name only commands and flags that exist', async () => {
    const known = await flagsOf([]);
    for (const usage of mentions(/`(?:arc-control-mcp )?((?:bug|service|serve|run|doctor|batch|setup) [^`]+)`/g)) {
      const [command] = /^(?:bug|service) \S+|^\S+/.exec(usage);
      const flags = usage.match(/(?<=[ [])--?[a-z][\w-]*/g) ?? [];
      for (const flag of ['--help', ...flags]) assert.ok(known.includes(`cli ${command} ${flag}`), usage);
    }
    for (const [page, command] of [
      ['docs/runs.md', 'run'],
      ['docs/daemon.md', 'serve'],
    ]) {
      for (const flag of mentions(/`(--[\w-]+)/g, [page])) assert.ok(known.includes(`cli ${command} ${flag}`), flag);
    }
  });

  it('explain every error code', () => {
    const explained = rowsOf('docs/calls.md', 'Code').flatMap(([codes]) => codeIn(codes));
    assert.deepEqual(explained.sort(), [...ERROR_CODES].sort());
  });

  it('give each fact about Arc a grade, and a source unless it is inferred', () => {
    const facts = rowsOf('docs/internals/assumptions.md', 'Assumption');
    assert.ok(facts.length > 0);
    for (const [fact, grade, sources] of facts) {
      assert.match(grade.text, /^[ABC]\b/, fact.text);
      assert.ok(grade.text === 'C' || sources.text, fact.text);
    }
  });
});

describe('the README', () => {
  it('opens with the two commands and setup, then an example, a comparison, limits, figures and pages', () => {
    const [opening] = read('README.md').split('\n## ');
    assert.match(opening, /npm run demo.*npm test.*main\.js setup/s);
    const sections = tokensOf('README.md', 'heading').filter(({ depth }) => depth === 2);
    assert.deepEqual(
      sections.map(({ text }) => text),
      ['What it looks like', 'Compared with others', 'Limits', 'Figures', 'Manual'],
    );
  });

  it('lists every page of the manual, and leaves the internals to their own index', () => {
    const links = rowsOf('README.md', 'Page').flatMap(([pages]) => pages.tokens.map(({ href }) => href));
    const indexed = tokensOf('docs/internals/README.md', 'link').map(({ href }) => join('docs/internals', href));
    const reachable = [...links, ...indexed.filter((page) => page.startsWith('docs/internals/'))];
    const unlisted = PAGES.filter((page) => page.startsWith('docs/') && !reachable.includes(page));
    assert.deepEqual(unlisted, []);
  });

  it('compares with the versions that the benchmark installs', () => {
    const [{ header }] = tokensOf('README.md', 'table');
    const versions = header.slice(2).map(({ text }) => text.split(' ').at(-1));
    assert.deepEqual(
      versions,
      PEER_PACKAGES.slice(0, 2).map((name) => name.split('@').at(-1)),
    );
  });

  it("repeats the benchmark's ratios", () => {
    const measures = rowsOf('docs/performance.md', 'Measure').map((row) => row.map(({ text }) => text));
    const ratios = (name: RegExp) => measures.filter(([measure]) => name.test(measure)).map((row) => row.at(-3));
    const range = (all: string[]) => `${all.toSorted()[0]} to ${all.toSorted().at(-1)}`;
    const actions = [/^Run a script/, /^Click/, /^Fill, ms/, /^Navigate/].map((name) => ratios(name)[0]);
    const snapshots = [/html: whole snapshot, ms/, /html: whole snapshot, characters/].map(ratios).map(range);
    assert.deepEqual(
      rowsOf('README.md', 'Job').map(([, share]) => share.text),
      [actions.join('; '), snapshots.join('; '), ...ratios(/^50 flows/)],
    );
  });
});

it('the changelog begins with this release', () => {
  assert.equal(textsOf('CHANGELOG.md', 'heading')[1], manifest.version);
});
