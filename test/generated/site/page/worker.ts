async function onMessage({ data: { url, init }, ports: [port] }) {
  const answer = await fetch(url, init).catch(() => undefined);
  port.postMessage(answer && { status: answer.status, text: await answer.text() });
}

// It serves as a dedicated worker or as a shared one.
self.onmessage = onMessage;
self.onconnect = ({ ports: [port] }) => {
  port.onmessage = onMessage;
};
