import type Axe from 'axe-core';
import type { ElementFacts } from '../../core/cause.ts';
import { excerpt } from '../../core/excerpt.ts';
import { clearDomCaches } from '../dom/cache.ts';
import { describe } from '../dom/describe.ts';
import { attribute, documentOf, isWholePage } from '../dom/nodes.ts';
import { selectEverywhere } from '../dom/roots.ts';
import { isVisible } from '../dom/visibility.ts';
import { factsOf } from '../errors.ts';
import type { Target } from '../protocol.ts';
import { trackPromise } from '../scripts/promises.ts';
import { findAll, hasSelector, locate } from '../selectors/locate.ts';
import { type AxeScript, runAxe } from './axe.ts';

const MAX_ELEMENTS_PER_RULE = 10;
const MAX_ELEMENTS = 50;
const MAX_HTML_CHARS = 160;
const MAX_SELECTOR_CHARS = 300;

export interface Violation {
  id: string;
  impact?: string;
  help: string;
  /** How many elements break the rule. Only the first are listed. */
  count: number;
  elements: { selector: string; html: string }[];
}

export interface Audit {
  violations: Violation[];
  /** The first element of each violation. */
  facts: ElementFacts[];
  /** The rules that axe-core could not decide for some element. */
  undecided: string[];
  skippedFrames: number;
}

/** The snippets and selectors of axe-core quote attributes, cut and escaped, where no secret could be recognised. */
function present(element: Element, ancestry: Axe.CrossTreeSelector[]) {
  const { tag, attrs, text } = describe(element);
  const attributes = Object.entries(attrs).map(([name, value]) => ` ${name}="${value}"`);
  const html = `<${tag}${attributes.join('')}>${isWholePage(element) ? '' : (text ?? '')}`;
  const id = attribute(element, 'id') ?? '';
  const isNamedById = /^[a-z][\w-]*$/i.test(id) && selectEverywhere(`#${id}`).length === 1;
  const selector = isNamedById ? `#${id}` : ancestry.flat().join(' >> ');
  return { selector: excerpt(selector, MAX_SELECTOR_CHARS), html: excerpt(html, MAX_HTML_CHARS) };
}

function subjectsByDocument(target: Partial<Target>): [Document, Document | Element[]][] {
  if (!hasSelector(target)) return [[document, document]];
  const { element } = locate(target);
  const elements = target.nth === undefined ? findAll(target.selector, target.exact) : [element];
  const owners = new Set(elements.map(documentOf));
  return [...owners].map((owner) => [owner, elements.filter((each) => documentOf(each) === owner)]);
}

async function auditAll(script: AxeScript, subjects: ReturnType<typeof subjectsByDocument>): Promise<Audit> {
  const runs: Awaited<ReturnType<typeof runAxe>>[] = [];
  for (const [owner, subject] of subjects) runs.push(await runAxe(script, owner, subject));
  clearDomCaches();

  const broken = runs.flatMap(({ violations, elementAt }) => violations.map((rule) => ({ ...rule, elementAt })));
  const rules = new Map(broken.map((rule) => [rule.id, rule]));
  const listed = Math.max(1, Math.min(MAX_ELEMENTS_PER_RULE, Math.floor(MAX_ELEMENTS / rules.size)));
  const facts: ElementFacts[] = [];
  const sorted = [...rules.values()].sort((a, b) => a.id.localeCompare(b.id));
  const violations = sorted.map(({ id, impact, help }) => {
    const nodes = broken.flatMap((rule) => (rule.id === id ? rule.nodes.map((node) => ({ rule, node })) : []));
    const elements = nodes.slice(0, listed).flatMap(({ rule, node: { ancestry = [] } }, index) => {
      const element = rule.elementAt(ancestry);
      if (element && index === 0) facts.push({ ...factsOf(element), name: undefined });
      return element ? present(element, ancestry) : [];
    });
    return { id, impact: impact ?? undefined, help, count: nodes.length, elements };
  });
  const undecided = new Set(runs.flatMap(({ incomplete }) => incomplete.map(({ id }) => id)));
  // This rule stands for the frames that were skipped, which are counted.
  undecided.delete('frame-tested');
  const skippedFrames = runs.flatMap((run) => run.skippedFrames).filter((frame) => isVisible(frame)).length;
  return { violations, facts, undecided: [...undecided], skippedFrames };
}

/** Without `nth`, every match of the selector is checked. */
export function audit(request: Partial<Target> & { promiseId: string }, script: unknown) {
  return trackPromise(request.promiseId, auditAll(script as AxeScript, subjectsByDocument(request)));
}
