import jsonServerProvider from 'ra-data-json-server';
import * as ra from 'react-admin';
import { createRoot } from 'react-dom/client';

const Products = () => (
  <ra.List filters={[<ra.SearchInput key="q" source="q" alwaysOn />]}>
    <ra.Datagrid>
      <ra.TextField source="name" />
      <ra.TextField source="sku" />
      <ra.ReferenceField source="category_id" reference="categories" link={false} />
      <ra.NumberField source="price" />
      <ra.BooleanField source="available" />
    </ra.Datagrid>
  </ra.List>
);

const form = (
  <ra.SimpleForm>
    <ra.TextInput source="name" validate={ra.required()} />
    <ra.TextInput source="sku" />
    <ra.ReferenceInput source="category_id" reference="categories" />
    <ra.NumberInput source="price" />
    <ra.BooleanInput source="available" />
    <ra.TextInput source="notes" multiline />
  </ra.SimpleForm>
);

createRoot(document.getElementById('app')).render(
  <ra.Admin dataProvider={jsonServerProvider('/api')} disableTelemetry>
    <ra.Resource
      name="products"
      list={Products}
      create={<ra.Create>{form}</ra.Create>}
      edit={<ra.Edit>{form}</ra.Edit>}
    />
    <ra.Resource name="categories" recordRepresentation="name" />
  </ra.Admin>,
);
