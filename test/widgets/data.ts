const pad = (number, digits) => String(number).padStart(digits, '0');
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

const KINDS = ['Bolt', 'Hinge', 'Washer', 'Bracket', 'Rivet', 'Spring', 'Gasket'];
const FINISHES = ['Steel', 'Brass', 'Zinc', 'Nylon', 'Copper'];
const TERMS = ['Due on receipt', 'Net 15', 'Net 30', 'Net 60'];

/** The records that the pages start with, by collection. */
export const seed = () => ({
  customers: times(200, (id) => ({ id, name: `Customer ${pad(id, 3)}` })),
  invoices: times(45, (id) => ({
    id,
    number: `INV-${pad(id, 4)}`,
    customer: `Customer ${pad(((id * 7) % 200) + 1, 3)}`,
    terms: TERMS[id % 4],
    due: `2027-01-${pad((id % 28) + 1, 2)}`,
    amount: id * 25,
  })),
  products: times(500, (id) => ({
    id,
    sku: `SKU-${pad(id, 4)}`,
    name: `${FINISHES[id % 5]} ${KINDS[id % 7]} ${id}`,
    finish: FINISHES[id % 5],
    stock: (id * 37) % 400,
    price: ((id * 53) % 9000) / 100 + 1,
  })),
  contacts: [],
  documents: [],
});

/** The field that no two records of a collection may share. */
export const UNIQUE = { invoices: 'number', products: 'sku' };
