import { eventTopOf, is } from '../dom/nodes.ts';
import { interceptor } from '../interception/interceptor-link.ts';
import { addNotice } from '../interception/notices.ts';
import type { Activity } from './activity.ts';

export interface Chooser {
  /** Missing if the page called `showOpenFilePicker`. */
  input?: HTMLInputElement;
  multiple: boolean;
}

export function isFileInput(element: Element | undefined): element is HTMLInputElement {
  return element !== undefined && is(element, 'input') && element.type === 'file';
}

/** Keeps the browser from showing a file chooser for our input, and notes which one the page asked for. */
export class ChooserWatcher {
  chooser: Chooser | undefined;
  /** The action has files to give. */
  isExpected = false;

  constructor(private readonly activity: Activity) {
    // A click that a script dispatches may not leave its shadow root.
    for (const root of activity.roots) {
      activity.listen(eventTopOf(root), 'click', (event) => this.watchClickOn(event.composedPath()[0] as Element));
    }
  }

  /** The listener is added late, so that the page's own ones run first and can still cancel the click. */
  watchClickOn(element: Element | undefined): void {
    if (!isFileInput(element)) return;
    const takeOver = (event: Event) => {
      if (event.defaultPrevented || !('button' in event) || this.activity.input.isPersonActing) return;
      event.preventDefault();
      this.note(element);
    };
    element.addEventListener('click', takeOver, { once: true, signal: interceptor.signal });
  }

  note(input: HTMLInputElement | undefined, multiple = input?.multiple ?? false): void {
    this.chooser = { input, multiple };
    if (this.isExpected) return;
    addNotice('That asks for a file chooser, which was not shown. Call upload_file on the same element.');
  }
}
