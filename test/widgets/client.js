export const app = document.getElementById('app');

/** Calls the pages' API, and throws the server's words when it refuses. */
export async function api(method, path, fields) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(fields) });
  const json = await response.json();
  if (!response.ok) throw new Error(json.error);
  return json;
}

/**
 * Adds a Save button that posts `read()` to a collection. `read` must ask the library for its own model, never the
 * DOM, so that text which only shows is not saved. Tests can also call it as `model()`.
 */
export function addSaveButton(collection, read) {
  window.model = read;
  app.insertAdjacentHTML(
    'beforeend',
    '<p><button type="button">Save</button> <span role="status"></span></p>',
  );
  const [button, status] = app.lastElementChild.children;
  button.onclick = async () => {
    status.textContent = '';
    const { id } = await api('POST', collection, read());
    status.textContent = `Saved as number ${id}`;
  };
}
