// Answers HTTP on port 80 with its argument, and every DNS question with the outside host's address.
import { createSocket } from 'node:dgram';
import { createServer } from 'node:http';

const resolver = createSocket('udp4').on('message', (query, { port, address }) => {
  const question = query.subarray(12, query.indexOf(0, 12) + 5);
  const wantsIPv4 = question.at(-3) === 1;
  const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Number(wantsIPv4), 0, 0, 0, 0];
  const answer = wantsIPv4 ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4, 203, 0, 113, 2] : [];
  resolver.send(Buffer.from([...header, ...question, ...answer]), port, address);
});
resolver.bind(53, '127.0.0.53');
createServer((_request, response) => response.end(process.argv[2])).listen(80, '0.0.0.0');
