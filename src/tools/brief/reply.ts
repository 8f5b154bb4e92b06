import { isRecord } from '../../core/json.ts';
import type { Told } from '../../session/told.ts';
import { STANDING_NOTES } from '../browser/action-report.ts';
import { loadingNote } from '../browser/loading-note.ts';
import type { Call } from '../call.ts';
import { isReadOnly, jsonSchemaOf } from '../tool.ts';
import { withoutKnown } from './known.ts';
import { type Fields, prune } from './prune.ts';

/** These stay the same for as long as a document does. */
const DOCUMENT_FACTS = ['hidden', 'trusted', 'coverage'];

function argumentsOf({ tool, given }: Call): Fields {
  const defaults = Object.entries(jsonSchemaOf(tool).properties ?? {}).map(([name, schema]) => [name, schema.default]);
  return { ...Object.fromEntries(defaults), ...given };
}

/** A read's note is the same when the read is, unless it tells of a load or of something that the page has just done. */
function hasLastingNote({ tool, tab }: Call): boolean {
  if (!tab || !isReadOnly(tool)) return false;
  return tab.notices.isEmpty && !loadingNote(tab);
}

function newPartOf(note: string, call: Call, isNew: (...fact: unknown[]) => boolean): string {
  if (hasLastingNote(call) && !isNew(note, call.given)) return '';
  const known = STANDING_NOTES.filter((standing) => note.includes(standing) && !isNew(standing));
  const rest = known.reduce((text, standing) => text.replace(standing, ''), note);
  return rest.replace(/ {2,}/g, ' ').trim();
}

function briefResult(result: Fields, call: Call, told: Told): Fields {
  const isNew = (...fact: unknown[]) => told.isNewFact(call.tab?.page?.documentId, ...fact);
  const reply = withoutKnown(result, argumentsOf(call));
  if (reply.ok) {
    for (const key of DOCUMENT_FACTS) if (key in reply && !isNew(key, reply[key])) delete reply[key];
    if (typeof reply.note === 'string') reply.note = newPartOf(reply.note, call, isNew);
  }
  if (!call.session.host.driver.spaces) delete reply.agentSpaceName;
  const { tab } = reply;
  if (isRecord(tab) && typeof tab.id === 'string') {
    const isNews = told.isNewTab({ ...tab, id: tab.id });
    reply.tab = isNews ? { ...tab, mine: tab.mine === false ? false : undefined } : undefined;
  }
  return prune(reply);
}

/** A batch names its usual tab once for all steps. Here each step names it only where it has changed. */
function briefBatch(batch: Fields, steps: Call[], told: Told): Fields {
  const { results, tab: usualTab, ran, total, ...rest } = batch;
  const briefSteps = (results as Fields[]).map(({ index, tool, result, tab, ...step }, place) => {
    const call = steps[Number(index)] as Call;
    const whole = { ...(result as Fields), ...step, tab: tab ?? (call.tab && usualTab) };
    const { ok, code, error, truncated, tab: newTab, ...news } = briefResult(whole, call, told);
    const position = index === place ? undefined : index;
    const hasNews = Object.keys(news).length > 0;
    return { index: position, ok, code, error, result: hasNews ? news : undefined, truncated, tab: newTab };
  });
  return { ...prune(rest), ...(ran === total ? {} : { ran, total }), results: briefSteps };
}

/** The part of a result that the agent does not know yet. `calls` has the steps of a batch, and last the call itself. */
export function briefReply(result: Fields, calls: Call[], told: Told): Fields {
  const call = calls.at(-1);
  if (!call) return result;
  const isBatch = call.tool.runsSteps && Array.isArray(result.results);
  return isBatch ? briefBatch(result, calls, told) : briefResult(result, call, told);
}
