/** What a page can do without a pause that costs the browser more than itself. `n` counts. */
export const STORMS = {
  addresses: "history.replaceState(null, '', '#' + n)",
  titles: "document.title = 'Title ' + n",
  cookies: "document.cookie = 'storm' + (n % 20) + '=' + n",
  messages: "console.log('Message', n)",
  requests: "fetch('/nothing?' + n).catch(() => {})",
};

/** It asks for /storming once it is well under way, and never stops. */
export const stormPage = (kind) => `<title>Storm</title><script>
  let n = 0;
  onload = () => setInterval(() => {
    for (let turn = 0; turn < 100; turn++, n++) ${STORMS[kind]};
    if (n === 500) fetch('/storming');
  });
</script>`;
