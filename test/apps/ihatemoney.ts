import { prepareServer } from '../support/server-process.ts';
import { fromPyPi } from './python.ts';

// It has no setting that keeps it from fetching exchange rates.
const SERVER = `
import os, sys
from ihatemoney.currency_convertor import CurrencyConverter
CurrencyConverter.get_rates = lambda self: {'XXX': 1.0}
from ihatemoney.run import create_app
class Settings:
    SQLALCHEMY_DATABASE_URI = 'sqlite:///' + os.path.abspath('data.sqlite')
    SECRET_KEY = os.urandom(16).hex()
    SESSION_COOKIE_SECURE = False
    MAIL_SUPPRESS_SEND = True
create_app(Settings, instance_path=os.getcwd()).run('127.0.0.1', int(sys.argv[1]))
`;

/** I Hate Money on loopback, with one project, whose name is the `user`. */
export async function startIHateMoney({ user = 'ogrod', password = 'correct-Horse-battery-7' } = {}) {
  const { bin } = fromPyPi('ihatemoney');
  const { port, app, start, request } = await prepareServer('ihatemoney');
  await start([bin('python'), '-c', SERVER, `${port}`], '/');
  await request(
    'POST',
    '/api/projects',
    {},
    { id: user, name: user, password, contact_email: 'ada@example.com' },
  );
  const basic = { authorization: `Basic ${btoa(`${user}:${password}`)}` };
  const { token } = await request('GET', `/api/projects/${user}/token`, basic);
  /** Calls the REST API. `path` follows the project's. */
  const api = (method, path, body = undefined) =>
    request(method, `/api/projects/${user}${path}`, { authorization: `Bearer ${token}` }, body);
  return { ...app, user, password, token, api };
}
