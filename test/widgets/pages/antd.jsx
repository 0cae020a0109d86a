import {
  App,
  Button,
  Checkbox,
  DatePicker,
  Form,
  Input,
  InputNumber,
  Modal,
  Popconfirm,
  Radio,
  Select,
  Switch,
  Table,
} from 'antd';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import { api, app } from '../client.js';

const options = (labels) => labels.map((label) => ({ label, value: label }));
const TERMS = options(['Due on receipt', 'Net 15', 'Net 30', 'Net 60']);
const TAGS = options(['Export', 'Recurring', 'Disputed', 'Priority']);
const REGIONS = options(Array.from({ length: 60 }, (_, index) => `Region ${index + 1}`));
const required = [{ required: true }];

const [customers, stored] = await Promise.all([api('GET', 'customers'), api('GET', 'invoices')]);

function InvoiceForm({ form, onFinish }) {
  return (
    <Form form={form} name="invoice" labelCol={{ span: 6 }} size="small" onFinish={onFinish}>
      <Form.Item name="number" label="Number" rules={required}>
        <Input />
      </Form.Item>
      <Form.Item name="customer" label="Customer">
        <Select showSearch options={options(customers.map(({ name }) => name))} />
      </Form.Item>
      <Form.Item name="terms" label="Terms">
        <Select options={TERMS} />
      </Form.Item>
      <Form.Item name="due" label="Due date">
        <DatePicker />
      </Form.Item>
      <Form.Item name="region" label="Region">
        <Select options={REGIONS} />
      </Form.Item>
      <Form.Item name="tags" label="Tags">
        <Select mode="multiple" options={TAGS} />
      </Form.Item>
      <Form.Item name="amount" label="Amount">
        <InputNumber min={0} max={10000} />
      </Form.Item>
      <Form.Item name="currency" label="Currency">
        <Radio.Group options={['EUR', 'USD']} />
      </Form.Item>
      <Form.Item name="reminders" label="Reminders">
        <Switch />
      </Form.Item>
      <Form.Item name="paid" valuePropName="checked" label={null}>
        <Checkbox>Paid</Checkbox>
      </Form.Item>
      <Form.Item name="notes" label="Notes">
        <Input.TextArea />
      </Form.Item>
    </Form>
  );
}

function Invoices() {
  const [invoices, setInvoices] = useState(stored);
  const [open, setOpen] = useState(false);
  const [form] = Form.useForm();
  const { message } = App.useApp();
  const read = () => ({ ...form.getFieldsValue(), due: form.getFieldValue('due')?.format('YYYY-MM-DD') });
  window.model = read;

  async function create() {
    try {
      setInvoices([await api('POST', 'invoices', read()), ...invoices]);
      message.success('Invoice created');
      setOpen(false);
      form.resetFields();
    } catch (error) {
      message.error(error.message);
    }
  }
  async function remove({ id }) {
    await api('DELETE', `invoices/${id}`);
    setInvoices(invoices.filter((invoice) => invoice.id !== id));
  }
  const columns = [
    { title: 'Number', dataIndex: 'number' },
    { title: 'Customer', dataIndex: 'customer' },
    { title: 'Terms', dataIndex: 'terms' },
    { title: 'Due date', dataIndex: 'due' },
    { title: 'Amount', dataIndex: 'amount', sorter: (a, b) => a.amount - b.amount },
    {
      title: 'Actions',
      render: (invoice) => (
        <Popconfirm title={`Delete ${invoice.number}?`} onConfirm={() => remove(invoice)}>
          <Button size="small">Delete</Button>
        </Popconfirm>
      ),
    },
  ];
  return (
    <>
      <h1>Invoices</h1>
      <Button type="primary" onClick={() => setOpen(true)}>
        New invoice
      </Button>
      <Table rowKey="id" size="small" columns={columns} dataSource={invoices} />
      <Modal
        title="New invoice"
        okText="Create"
        open={open}
        onOk={form.submit}
        onCancel={() => setOpen(false)}
      >
        <InvoiceForm form={form} onFinish={create} />
      </Modal>
    </>
  );
}

createRoot(app).render(
  <App>
    <Invoices />
  </App>,
);
