import { flow } from '../flows/definitions.ts';
import { defineToolset } from '../tool.ts';
import { batch } from './batch.ts';
import { CONTENT_TOOLS } from './content.ts';
import { DIAGNOSTIC_TOOLS } from './diagnostics.ts';
import { handleDialog } from './dialog.ts';
import { FORM_TOOLS } from './forms.ts';
import { KEYBOARD_TOOLS } from './keyboard.ts';
import { NAVIGATION_TOOLS } from './navigation.ts';
import { POINTER_TOOLS } from './pointer.ts';
import { savePage } from './save.ts';
import { executeJavascript } from './script.ts';
import { SEEING_TOOLS } from './seeing.ts';
import { SPACE_TOOLS } from './spaces.ts';
import { arcStatus } from './status.ts';
import { TAB_TOOLS } from './tabs.ts';
import { uploadFile } from './upload.ts';
import { WAIT_TOOLS } from './waits.ts';

export const BROWSER_TOOLSET = defineToolset({
  name: 'browser',
  tools: [
    arcStatus,
    ...TAB_TOOLS,
    ...NAVIGATION_TOOLS,
    ...SEEING_TOOLS,
    ...CONTENT_TOOLS,
    savePage,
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
    flow,
  ],
});
