import { addressExcerpt } from '../../core/excerpt.ts';
import { resolveAddress } from '../dom/addresses.ts';
import { IS_WEBKIT } from '../dom/engine.ts';
import { boxOfText } from '../dom/legibility.ts';
import { labelOrTitleOf } from '../dom/names.ts';
import {
  attribute,
  documentOf,
  firstElementIn,
  flatChildrenOf,
  isLaidOut,
  isText,
  matches,
  parentOf,
  rectOf,
  shadowOf,
  textContentOf,
} from '../dom/nodes.ts';
import { isFrame, readableDocumentOf } from '../dom/roots.ts';
import { layoutOf, styleOf } from '../dom/visibility.ts';
import type { Line } from './lines.ts';

const MIN_SIDE_PX = 10;
const PDF_ADDRESS = /^[^?#]*\.pdf(?:$|[?#])|^data:application\/pdf/i;
const MAY_HOST_SHADOW = new Set(['div', 'span', 'section', 'article', 'aside', 'p']);

export const isPdf = (owner: Document | undefined) => owner?.contentType === 'application/pdf';

/** Whether an empty element has a size that only content could have given it. */
function isSizedByContent(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.display === 'inline') return true;
  const parent = styleOf(parentOf(element) ?? element);
  const isFlexItem = parent.display.endsWith('flex');
  const isPositioned = /absolute|fixed/.test(style.position);
  const side = isFlexItem && !isPositioned && parent.flexDirection.startsWith('row') ? 'width' : 'height';
  const declared = element.computedStyleMap?.();
  const isAuto = (name: string) => /^(?:auto|0px)$/.test(String(declared?.get(name)));
  if (![side, `min-${side}`, 'aspect-ratio', 'flex-basis'].every(isAuto)) return false;
  if (isPositioned) return ['top', 'bottom'].some((edge) => String(declared?.get(edge)) === 'auto');
  return !/grid|table/.test(parent.display + style.display) && !(isFlexItem && style.flexGrow !== '0');
}

/** A child that no slot takes is not laid out, and in Chromium it has no style either. */
function isUnslotted(child: Element): boolean {
  const { display } = layoutOf(child);
  return display === '' || (IS_WEBKIT && display !== 'none' && display !== 'contents' && !isLaidOut(child));
}

/** No script can ask whether an element has a closed shadow root, but it shows: something other than its children is drawn. */
function hasClosedShadow(element: Element, tag: string, style: CSSStyleDeclaration): boolean {
  const isCustom = tag.includes('-');
  if (!isCustom && !MAY_HOST_SHADOW.has(tag)) return false;
  const child = firstElementIn(element);
  if (child) return isUnslotted(child) && !shadowOf(element) && style.contentVisibility !== 'hidden';
  if (!isCustom && textContentOf(element).trim()) return false;
  const isDrawnText = (node: Node) => isText(node) && node.data.trim() !== '' && boxOfText(node, element).height > 0;
  if (shadowOf(element) || flatChildrenOf(element).some(isDrawnText)) return false;

  const { width, height } = rectOf(element);
  if (width < MIN_SIDE_PX || height < MIN_SIDE_PX || style.backgroundImage !== 'none') return false;
  const edges = (...sides: string[]) =>
    sides
      .flatMap((side) => [`padding-${side}`, `border-${side}-width`])
      .reduce((sum, name) => sum + Number.parseFloat(style.getPropertyValue(name)), 0);
  if (width - edges('left', 'right') < 1 || height - edges('top', 'bottom') < 1) return false;
  if (['::before', '::after'].some((pseudo) => getComputedStyle(element, pseudo).content !== 'none')) return false;
  if (style.display === 'list-item' || matches(element, ':read-write')) return false;
  return (isCustom && matches(element, ':defined')) || isSizedByContent(element, style);
}

function addressOf(element: Element): string {
  const written = attribute(element, 'src') ?? attribute(element, 'data') ?? '';
  return resolveAddress(written, element.baseURI) ?? written;
}

/** The address of the PDF that an `embed`, an `object` or a frame shows. */
export function embeddedPdfOf(element: Element): string | undefined {
  const content = isFrame(element) ? readableDocumentOf(element) : undefined;
  if (content && content.URL !== 'about:blank') return isPdf(content) ? content.URL : undefined;
  const address = addressOf(element);
  const looksLikePdf = attribute(element, 'type') === 'application/pdf' || PDF_ADDRESS.test(address);
  return looksLikePdf && URL.canParse(address) ? address : undefined;
}

const shortened = (address: string) => addressExcerpt(address.replace(/,.*/s, ''));
const pdfLine = (address: string) => ({ role: 'pdf', detail: ` (get_page_content reads it: ${shortened(address)})` });

function embeddedLine(element: Element): Partial<Line> | undefined {
  const pdf = embeddedPdfOf(element);
  if (pdf) return pdfLine(pdf);
  return isFrame(element) ? undefined : { role: 'embed', detail: ` (unreadable: ${shortened(addressOf(element))})` };
}

function partsOf(element: Element, tag: string, style: CSSStyleDeclaration): Partial<Line> | undefined {
  if (tag === 'embed' || tag === 'object' || tag === 'iframe') return embeddedLine(element);
  if (tag === 'canvas') {
    const { width, height } = rectOf(element);
    return { role: tag, detail: ` (${Math.round(width)}x${Math.round(height)})`, isActionable: true };
  }
  if (!hasClosedShadow(element, tag, style)) return undefined;
  return { role: 'component', name: tag, detail: ' (unreadable: probably a closed shadow root)', isActionable: true };
}

/** The line of something that a person sees and the DOM does not describe: a canvas, a PDF or a closed shadow root. */
export function opaqueLineOf(element: Element, tag: string, style: CSSStyleDeclaration): Partial<Line> | undefined {
  if (tag === 'body' && isPdf(documentOf(element))) return pdfLine(documentOf(element).URL);
  const parts = partsOf(element, tag, style);
  if (!parts) return undefined;
  const { width, height } = rectOf(element);
  if (width < MIN_SIDE_PX || height < MIN_SIDE_PX) return undefined;
  const label = labelOrTitleOf(element);
  return { ...parts, name: label || (parts.name ?? '') };
}
