import { audit } from './accessibility/audit.ts';
import { pointsInFrame } from './actions/actionability.ts';
import { prepareToLeave } from './actions/leaving.ts';
import { abandonAction, beginAction, resumeAction } from './actions/runner.ts';
import { diagnose } from './diagnosis/diagnose.ts';
import { progress, replaceAddress } from './diagnosis/progress.ts';
import { snapshot } from './outline/snapshot.ts';
import { pictureArea, restoreScrolling } from './picture-area.ts';
import { encodePicture, loadPicture, renderPicture } from './pictures.ts';
import { articleHtml } from './reading/article.ts';
import { html, text } from './reading/content.ts';
import { data } from './reading/data.ts';
import { check, presence } from './reading/expectations.ts';
import { info, links, query, siteMap } from './reading/page-info.ts';
import { noticingPdfs } from './reading/pdfs.ts';
import { isLoadingScripts } from './reading/pending-scripts.ts';
import { readiness, traverse } from './reading/readiness.ts';
import { readPromiseState } from './scripts/promises.ts';
import { awaitMainWorld, runScript } from './scripts/run.ts';
import { sameControl } from './selectors/same-control.ts';
import { holdStill, releaseStill } from './stillness.ts';

/** Everything that the host can ask of a page. Each command is synchronous, and takes and returns JSON. */
export const commands = {
  ping: () => null,
  readiness,
  isLoadingScripts,
  prepareToLeave,
  traverse,
  snapshot,
  text: noticingPdfs(text),
  html,
  articleHtml: noticingPdfs(articleHtml),
  data,
  query,
  links,
  info,
  siteMap,
  presence,
  check,
  diagnose,
  progress,
  replaceAddress,
  sameControl,
  // Every action, such as a click or a fill, runs through these two.
  beginAction,
  resumeAction,
  abandonAction,
  pointsInFrame,
  runScript,
  awaitMainWorld,
  readPromiseState,
  pictureArea,
  restoreScrolling,
  renderPicture,
  loadPicture,
  encodePicture,
  holdStill,
  releaseStill,
  audit,
};

export type Commands = typeof commands;
