// json-server, with the rules that a database would add: a unique SKU, no negative price, and notes that are cut.
const jsonServer = require('json-server');

const router = jsonServer.router({ products: [], categories: [] });
function rules({ body, params }, response, next) {
  const others = router.db.get('products').reject({ id: Number(params.id) });
  if (body.sku && others.some({ sku: body.sku }).value())
    return response.status(409).json({ message: 'Another product has this SKU' });
  if (body.price < 0) return response.status(422).json({ message: 'The price is below zero' });
  body.notes &&= body.notes.slice(0, 2000);
  next();
}

jsonServer
  .create()
  .use(jsonServer.defaults({ static: '.', logger: false, bodyParser: true }))
  .post('/api/products', rules)
  .put('/api/products/:id', rules)
  .use('/api', router)
  .listen(Number(process.argv[2]), '127.0.0.1');
