self.onmessage = async ({ data: { url, init }, ports: [port] }) => {
  const answer = await fetch(url, init).catch(() => undefined);
  port.postMessage(answer && { status: answer.status, text: await answer.text() });
};
