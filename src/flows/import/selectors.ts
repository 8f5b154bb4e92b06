import { quote } from '../../core/selectors.ts';
import { NotImportable, type RecordedStep, type StepContext } from './format.ts';

/** Chrome also records roles that only its accessibility tree has, which a `role=` selector cannot find. */
const ARIA_ROLES = /^(?:button|link|textbox|searchbox|checkbox|radio|combobox|option|tab|menuitem|switch|heading)$/;
const XPATH_STEP = /(\/\/?)(\*|[a-z][\w-]*)(?:\[(\d+)\]|\[@([\w-]+)="([^"]*)"\])?/gy;
/** Lower is preferred. A name with no role could be a label or a text, so it ranks after the recorded CSS. */
const RANKS = { testAttribute: 0, role: 1, css: 2, name: 3, text: 4, xpath: 5 };

type Translation = StepContext['selectors'][number] & { rank: number };

interface Preferences {
  /** The attribute that the person had the Recorder prefer. */
  attribute?: string;
  isField: boolean;
}

/** The Recorder writes paths of tags, positions and one attribute, all of which CSS has too. */
function cssOfXpath(xpath: string): string | undefined {
  const steps = [...xpath.matchAll(XPATH_STEP)];
  if (steps.map(([whole]) => whole).join('') !== xpath) return undefined;
  const parts = steps.map(([, axis, tag, position, attribute, value = ''], index) => {
    const combinator = axis === '/' ? ' > ' : ' ';
    const place = position ? `:nth-${tag === '*' ? 'child' : 'of-type'}(${position})` : '';
    return `${index > 0 ? combinator : ''}${tag}${place}${attribute ? `[${attribute}=${quote(value)}]` : ''}`;
  });
  return parts.join('');
}

function translateAria(query: string, isField: boolean): Translation[] {
  const [, name = '', role] = /^(.*?)(?:\[role="([^"]*)"\])?$/s.exec(query) ?? [];
  if (!name.trim()) return [];
  if (role && ARIA_ROLES.test(role)) {
    return [{ selector: `role=${role}[name=${quote(name)}]`, isCss: false, rank: RANKS.role }];
  }
  const engines = isField ? ['label', 'text'] : ['text', 'label'];
  return engines.map((engine) => ({ selector: `${engine}=${quote(name)}`, isCss: false, rank: RANKS.name }));
}

function translate(recorded: string, { attribute = 'data-test', isField }: Preferences): Translation[] {
  const [, engine, rest = ''] = /^(?:(aria|text|xpath|pierce)\/)?(.*)$/s.exec(recorded) ?? [];
  if (!rest.trim()) return [];
  if (engine === 'aria') return translateAria(rest, isField);
  if (engine === 'text') {
    // The Recorder may keep only the start of a text, and quotes would demand the whole.
    const wording = /^'|"|>>/.test(rest) ? quote(rest) : rest.trim();
    return [{ selector: `text=${wording}`, isCss: false, rank: RANKS.text }];
  }
  if (engine === 'xpath') {
    const selector = cssOfXpath(rest);
    return selector ? [{ selector, isCss: true, rank: RANKS.xpath }] : [];
  }
  return [{ selector: rest, isCss: true, rank: rest.includes(`[${attribute}`) ? RANKS.testAttribute : RANKS.css }];
}

/** The step's selectors in the language of flows, best first. */
export function translateSelectors({ selectors = [] }: RecordedStep, preferences: Preferences): Translation[] {
  const ranked = selectors.flatMap((alternative) => {
    const links = [alternative].flat().map((link) => translate(link, preferences));
    if (links.length === 1) return links.flat();
    const chain = links.flatMap((options) => options.slice(0, 1));
    if (chain.length === 0 || chain.length < links.length) return [];
    const selector = chain.map((link) => link.selector).join(' >> ');
    return [{ selector, isCss: chain.every((link) => link.isCss), rank: Math.max(...chain.map((link) => link.rank)) }];
  });
  return ranked.sort((a, b) => a.rank - b.rank);
}

/** The whole selectors of the step's element, with its frame. */
export function selectorsIn({ frame, selectors }: StepContext): [string, ...string[]] {
  const [best, ...others] = new Set(selectors.map(({ selector }) => (frame ? `${frame} >> ${selector}` : selector)));
  if (best === undefined) throw new NotImportable('it has no selector that a flow can use');
  return [best, ...others];
}
