// Runs in the page, and shares no code with the server: what a person could see there, by the browser's own layout.
(() => {
  const CONTROLS = `a[href], button, input, select, textarea, summary, [contenteditable=true], [role=button],
    [role=link], [role=checkbox], [role=radio], [role=switch], [role=tab], [role=menuitem], [role=textbox]`;

  const hasArea = (box) => box.width > 1 && box.height > 1;
  const isOnPage = (box) => hasArea(box) && box.right + scrollX > 0 && box.bottom + scrollY > 0;

  function isClippedAway(element) {
    for (let above = element; above && above !== document.body; above = above.parentElement) {
      const { overflow, display } = getComputedStyle(above);
      if (overflow !== 'visible' && display !== 'inline' && !hasArea(above.getBoundingClientRect())) return true;
    }
    return false;
  }

  function isVisible(node) {
    const element = node instanceof Element ? node : node.parentElement;
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
    const contents = new Range();
    contents.selectNode(node);
    return [...contents.getClientRects()].some(isOnPage) && !isClippedAway(element);
  }

  // biome-ignore lint/performance/useDomNodeTextContent: hidden text is no part of a name that a person sees.
  const shownTextOf = (element) => element.innerText;

  function namesOf(control) {
    const attributes = ['aria-label', 'title', 'placeholder', 'value', 'alt'].map((name) => control.getAttribute(name));
    const labels = [...(control.labels ?? [])].map(shownTextOf);
    const pictures = [...control.querySelectorAll('img')].map((image) => image.alt);
    const shown = control.selectedOptions?.[0]?.label ?? shownTextOf(control);
    return [shown, ...attributes, ...labels, ...pictures].filter((name) => name?.trim());
  }

  const texts = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (walker.currentNode.data.trim() && isVisible(walker.currentNode)) texts.push(walker.currentNode.data);
  }
  const controls = [...document.querySelectorAll(CONTROLS)]
    .filter(isVisible)
    .map((control) => ({ names: namesOf(control), html: control.outerHTML.slice(0, 200) }));
  return { texts, controls };
})();
