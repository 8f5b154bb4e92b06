import type { Deadline } from '../../../core/deadline.ts';
import { groupBy } from '../../../core/group.ts';
import type { Bridge } from '../bridge.ts';
import { hasTwin, type Match, type Row, type TabRecord } from './evidence.ts';
import type { Records } from './records.ts';
import { agreementOn, findMatch, isCertain, rowByAddress, surveyUntilSteady } from './search.ts';
import type { Survey } from './survey.ts';

/** Where a record's tab is: by its address alone, or by a match. */
type Placement = { record: TabRecord; row?: Row; match?: Match };

/** Every tab with its record. It is not complete if a tab that may be open could not be placed. */
export async function listTabs(bridge: Bridge, records: Records, deadline: Deadline) {
  await records.loadSaved();
  const followed = records.all.filter(({ identity }) => identity.kind !== 'listed');
  const everPlaced = new Set<TabRecord>();

  async function placeAll(survey: Survey): Promise<Placement[]> {
    const { byUrl } = records;
    const placements: Placement[] = [];
    for (const record of followed) {
      const row = rowByAddress(record, survey, byUrl);
      const match = row ? undefined : await findMatch(record, records, survey, deadline);
      placements.push({ record, match, row: match && 'row' in match ? match.row : row });
    }
    for (const { record, row } of placements) if (row) everPlaced.add(record);
    return placements;
  }

  /** If one of the person's tabs is missed, it only gets a new id, which is not worth a second look. */
  const mayBeDropped = ({ record, row }: Placement) => !row && !records.isOwn(record);

  function agreement(placements: Placement[], survey: Survey) {
    const counts = placements
      .filter((each) => !mayBeDropped(each))
      .map(({ record, match }) => (match ? agreementOn(record, match, survey).count : 1));
    return { count: Math.max(1, ...counts), outline: survey.outline };
  }

  const { result, survey, isSteady } = await surveyUntilSteady(bridge, placeAll, agreement, deadline);
  const placed = new Map<Row, TabRecord>();
  let isComplete = true;
  for (const placement of result) {
    const { record, row, match } = placement;
    const isSure = isSteady || !match || isCertain(record, match);
    // Tabs that never hold still would otherwise make every listing look for a closed one again.
    const wasAlwaysMissed = !isSteady && !everPlaced.has(record);
    if (mayBeDropped(placement) || wasAlwaysMissed) await drop(records, record, survey);
    else if (!isSure || (row && placed.has(row))) isComplete = false;
    else if (row) placed.set(row, match ? await records.update(record, match, survey) : record);
    else await (match?.kind === 'gone' ? records.forget(record) : records.retire(record));
  }
  await nameTheRest(records, survey, placed);
  return { tabs: survey.rows.map((row) => ({ row, record: placed.get(row) as TabRecord })), isComplete };
}

/** A tab that has never been sent a script keeps its id for as long as it keeps its address. */
async function nameTheRest(records: Records, survey: Survey, placed: Map<Row, TabRecord>): Promise<void> {
  const earlier = new Set(records.all.filter(({ identity }) => identity.kind === 'listed'));
  const earlierByUrl = groupBy([...earlier], ({ url }) => url);
  const unplaced = survey.rows.filter((row) => !placed.has(row));
  for (const [url, rows] of groupBy(unplaced, (row) => row.url)) {
    const areTwins = rows.length > 1;
    const reusable = earlierByUrl.get(url)?.filter((record) => hasTwin(record) === areTwins) ?? [];
    for (const [at, row] of rows.entries()) {
      const record = reusable[at] ?? records.addListed(row, survey, areTwins);
      earlier.delete(record);
      placed.set(row, record);
    }
  }
  await Promise.all([...earlier].map((record) => drop(records, record, survey)));
}

function drop(records: Records, record: TabRecord, survey: Survey): Promise<void> {
  return survey.withUrl(record.url).length > 0 ? records.retire(record) : records.forget(record);
}
