// Calls to the server that this page came from.

const TOKEN = new URLSearchParams(location.search).get("token");

const apiPath = (path) => `/api/${path.map(encodeURIComponent).join("/")}`;

export const featurePath = (path) => ["features", ...path.split("/")];

// For a link or an event stream, which can carry no header.
export const apiAddress = (path) => `${apiPath(path)}?token=${TOKEN}`;

export const get = (path, query) =>
  call(apiPath(path) + (query ? `?${new URLSearchParams(query)}` : ""));

const sending =
  (method) =>
  (path, body = {}) =>
    call(apiPath(path), { method, body: JSON.stringify(body) });

export const post = sending("POST");
export const put = sending("PUT");
export const deleteAt = sending("DELETE");

async function call(url, options) {
  const headers = { Authorization: `Bearer ${TOKEN}`, "Content-Type": "application/json" };
  const response = await fetch(url, { ...options, headers }).catch(() => {
    throw new Error(
      "The server has stopped. Run `anek ui` again, and open the address that it prints.",
    );
  });
  const data = await response.json().catch(() => null);
  if (!response.ok) {
    const why = data?.detail ?? `The server answered ${response.status}. Its terminal shows why.`;
    throw Object.assign(new Error(why), { status: response.status });
  }
  return data;
}
