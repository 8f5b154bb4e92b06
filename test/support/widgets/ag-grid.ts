import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';

ModuleRegistry.registerModules([AllCommunityModule]);

/** A cell says its row and column, as in `r2c5`. The first and last columns are pinned. */
function showGrid({ rows, columns, loads = false, ...options }) {
  const pane = document.querySelector('main');
  pane.style.cssText = 'width: 700px; height: 500px';
  const fields = Array.from({ length: columns }, (_, column) => `c${column}`);
  const pinned = { 0: 'left', [columns - 1]: 'right' };
  const columnDefs = fields.map((field, column) => ({ field, headerName: field, width: 110, pinned: pinned[column] }));
  const rowData = Array.from({ length: rows }, (_, row) =>
    Object.fromEntries(fields.map((key) => [key, `r${row}${key}`])),
  );
  const getRows = ({ startRow, endRow, successCallback }) =>
    fetch('/favicon.ico').then(() => successCallback(rowData.slice(startRow, endRow), endRow >= rows ? rows : -1));
  const data = loads ? { rowModelType: 'infinite', cacheBlockSize: 40, datasource: { getRows } } : { rowData };
  Object.assign(window, { grid: createGrid(pane, { columnDefs, ...data, ...options }) });
}

Object.assign(window, { showGrid });
