import { batch } from './browser/batch.ts';
import { CONTENT_TOOLS } from './browser/content.ts';
import { DIAGNOSTIC_TOOLS } from './browser/diagnostics.ts';
import { handleDialog } from './browser/dialog.ts';
import { FORM_TOOLS } from './browser/forms.ts';
import { KEYBOARD_TOOLS } from './browser/keyboard.ts';
import { NAVIGATION_TOOLS } from './browser/navigation.ts';
import { POINTER_TOOLS } from './browser/pointer.ts';
import { executeJavascript } from './browser/script.ts';
import { SEEING_TOOLS } from './browser/seeing.ts';
import { SPACE_TOOLS } from './browser/spaces.ts';
import { arcStatus } from './browser/status.ts';
import { TAB_TOOLS } from './browser/tabs.ts';
import { uploadFile } from './browser/upload.ts';
import { WAIT_TOOLS } from './browser/waits.ts';
import { bug } from './bugs/definition.ts';
import { FLOW_TOOLS } from './flows/definitions.ts';
import { crawlSite } from './testing/crawl.ts';
import { probePage } from './testing/probe.ts';
import type { Tool } from './tool.ts';

/** In the order that a client lists them. */
export const ALL_TOOLS: Tool[] = [
  arcStatus,
  ...TAB_TOOLS,
  ...NAVIGATION_TOOLS,
  ...SEEING_TOOLS,
  ...CONTENT_TOOLS,
  ...POINTER_TOOLS,
  ...FORM_TOOLS,
  ...KEYBOARD_TOOLS,
  uploadFile,
  handleDialog,
  ...WAIT_TOOLS,
  ...DIAGNOSTIC_TOOLS,
  ...SPACE_TOOLS,
  executeJavascript,
  batch,
  ...FLOW_TOOLS,
  bug,
  probePage,
  crawlSite,
];
