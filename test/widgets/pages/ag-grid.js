import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';
import { api, app } from '../client.js';

ModuleRegistry.registerModules([AllCommunityModule]);
app.innerHTML = `<h1>Products</h1>
  <p><label>Search <input></label> <span role="status"></span></p>
  <div id="grid" style="height: 480px"></div>`;

const grid = createGrid(app.querySelector('#grid'), {
  rowData: await api('GET', 'products'),
  getRowId: ({ data }) => String(data.id),
  defaultColDef: { flex: 1, editable: true },
  columnDefs: [
    { field: 'sku', headerName: 'SKU', editable: false, pinned: location.search === '?pinned' },
    { field: 'name', filter: true },
    {
      field: 'finish',
      cellEditor: 'agSelectCellEditor',
      cellEditorParams: { values: ['Steel', 'Brass', 'Zinc', 'Nylon', 'Copper'] },
    },
    { field: 'stock' },
    { field: 'price', valueFormatter: ({ value }) => value?.toFixed(2) },
  ],
  async onCellValueChanged({ data, colDef, newValue }) {
    await api('PATCH', `products/${data.id}`, { [colDef.field]: newValue });
    app.querySelector('[role=status]').textContent = `Saved ${data.sku}`;
  },
});
app.querySelector('input').oninput = ({ target }) => grid.setGridOption('quickFilterText', target.value);
