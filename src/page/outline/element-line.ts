import { excerpt } from '../../core/excerpt.ts';
import { foldSpace, withoutSpace } from '../../core/text.ts';
import { copiedTexts } from '../dom/editors.ts';
import { fieldKindOf } from '../dom/fields.ts';
import { hasWording, shownNameOf } from '../dom/icons.ts';
import { isShown, labelOrTitleOf, nameOf } from '../dom/names.ts';
import { attribute, is, textContentOf } from '../dom/nodes.ts';
import { CONTROL_ROLES } from '../dom/roles.ts';
import { isFrame, readableDocumentOf, selectEverywhere } from '../dom/roots.ts';
import { fieldsBySurface, isBehindSurface } from '../dom/surfaces.ts';
import { visibleTextOf } from '../dom/text.ts';
import { boxOf, isVisible } from '../dom/visibility.ts';
import { isDraggable, isInnerControl, looksClickable, mayHoldControls, type Surroundings } from './clickables.ts';
import { containerDetailOf, controlDetailOf, type Line } from './lines.ts';
import { opaqueLineOf } from './opaque.ts';

/** Containers that get a line as soon as anything in them does. */
const LANDMARKS =
  /^(?:main|navigation|banner|contentinfo|complementary|search|(?:alert)?dialog|table|(?:tree)?grid|tree|tablist|menu(?:bar)?|radiogroup|toolbar)$/;
/** Containers that get a line only if they have a name. */
const NAMED_CONTAINERS = /^(?:form|region|group|tabpanel|list|article)$/;
/** Containers whose first text goes on their own line. */
export const TEXT_HOLDERS = /^(?:heading|row|alert|status|tooltip)$/;
export const PICTURES = /^(?:img|image|progressbar|meter)$/;
export const CELLS = /^(?:cell|gridcell|columnheader|rowheader)$/;
const MAX_SHORT_TEXT_CHARS = 60;

/** What the nodes inside an element inherit from it. */
export interface Context extends Surroundings {
  element: Element;
  /** Text that an enclosing line already shows, with its spaces removed. */
  alreadyShown: string;
  showsText: boolean;
  /** Inside an editor whose line gives its whole text, where only controls and messages have more to say. */
  isInCopiedEditor?: boolean;
}

export function lineFor(element: Element, { parent }: Context, parts: Partial<Line>): Line {
  const depth = parent ? parent.depth + 1 : 0;
  return { depth, element, name: '', detail: '', isActionable: false, parent, ...parts };
}

function containerNameOf(element: Element, role: string): string {
  const isLabelled = attribute(element, 'aria-label') !== null || attribute(element, 'aria-labelledby') !== null;
  if (is(element, 'img') && !isLabelled) return foldSpace(element.alt || element.title);
  return isLabelled || PICTURES.test(role) ? nameOf(element) : '';
}

/** A small thing is known by its words, wherever in it they come. */
function shortTextOf(element: Element): string {
  return foldSpace(textContentOf(element)).length <= MAX_SHORT_TEXT_CHARS ? foldSpace(visibleTextOf(element)) : '';
}

/** Decides which elements get a line, for the length of one walk. */
export class Describer {
  readonly #mayHaveDisabled = selectEverywhere(':disabled, [aria-disabled=true], [inert]').length > 0;
  readonly #fieldsBySurface = fieldsBySurface();

  /** The element's own line, if it gets one. Records its text in `context`, so that children do not repeat it. */
  lineOf(element: Element, tag: string, role: string, style: CSSStyleDeclaration, context: Context): Line | undefined {
    const field = this.#fieldsBySurface.get(element);
    if (field) {
      context.isInCopiedEditor = copiedTexts.has(element);
      const detail = controlDetailOf(field, 'textbox', this.#mayHaveDisabled);
      return lineFor(field, context, { role: 'textbox', name: nameOf(field), detail, isActionable: true });
    }
    if (role === 'textbox' && isBehindSurface(element)) return undefined;
    if (CONTROL_ROLES.has(role) || (role === 'group' && fieldKindOf(element))) {
      if (!(is(element, 'input') ? isShown(element) : boxOf(element))) return undefined;
      const name = shownNameOf(element);
      const detail = controlDetailOf(element, role, this.#mayHaveDisabled);
      context.alreadyShown = withoutSpace(name + detail);
      context.isPointer = true;
      context.card = mayHoldControls(element, role) ? element : undefined;
      return lineFor(element, context, { role, name, detail, isActionable: true });
    }
    // What is drawn inside a control is its icon.
    const opaque = CONTROL_ROLES.has(context.parent?.role ?? '') ? undefined : opaqueLineOf(element, tag, style);
    if (opaque) return lineFor(element, context, opaque);
    if (isFrame(element)) {
      if (!isVisible(element)) return undefined;
      const detail = readableDocumentOf(element) ? '' : ` (unreadable: ${excerpt(element.src, 200, '')})`;
      return lineFor(element, context, { role: 'iframe', name: foldSpace(element.title), detail });
    }
    if (is(element, 'label') && element.control && isShown(element.control)) {
      context.alreadyShown = withoutSpace(nameOf(element.control));
      context.isPointer = true;
      context.card = undefined;
      return undefined;
    }

    const isContainer = LANDMARKS.test(role) || NAMED_CONTAINERS.test(role) || PICTURES.test(role);
    const name = isContainer ? containerNameOf(element, role) : '';
    const mayBeClickable = !LANDMARKS.test(role) && !/^(?:body|html)$/.test(tag);
    const isInner = () => context.card && !CELLS.test(role) && isInnerControl(element, context.card);
    const isClickable = mayBeClickable && (looksClickable(element, style, context) || isInner());
    if ((isClickable || (mayBeClickable && isDraggable(element, style))) && boxOf(element)) {
      const given = name || labelOrTitleOf(element);
      const label = given || (isClickable ? '' : shortTextOf(element));
      const use = isClickable ? 'clickable' : 'draggable';
      const shownRole = TEXT_HOLDERS.test(role) || CELLS.test(role) ? role : use;
      const detail = containerDetailOf(element, role);
      context.alreadyShown = withoutSpace(label);
      // A focusable pane is no card: nothing in it inherits a pointer.
      const isCard = context.isPointer || attribute(element, 'onclick') !== null;
      const line = lineFor(element, context, { role: shownRole, name: label, detail, isActionable: true });
      line.isIcon = context.card && !hasWording(textContentOf(element));
      context.card = isCard ? element : undefined;
      return line;
    }
    const isImage = role === 'img' || role === 'image';
    if (isImage && (!name || context.alreadyShown.includes(withoutSpace(name)))) return undefined;
    if (!isContainer && !TEXT_HOLDERS.test(role)) return undefined;
    if (NAMED_CONTAINERS.test(role) && !name) return undefined;
    if (context.alreadyShown && TEXT_HOLDERS.test(role)) return undefined;
    return lineFor(element, context, { role, name, detail: containerDetailOf(element, role) });
  }
}
