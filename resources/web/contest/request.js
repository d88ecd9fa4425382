// Sends a request with a token to a contest's server, or to that of `botfield edit`.

const REQUEST_TIMEOUT_MS = 60_000;

/**
 * Sends a GET, or with a body a POST. If the server refuses it, the error has the HTTP `status`.
 * @type {(url: string, token: string, body?: Blob | object, headers?: Record<string, string>) => Promise<Response>}
 */
export async function sendRequest(url, token, body, headers) {
  const postOptions =
    body === undefined
      ? {}
      : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const options = {
    headers: { ...headers, authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    ...postOptions,
  };
  const response = await fetch(url, options).catch(() =>
    Promise.reject(new Error("The server doesn't answer, so this may not have arrived.")),
  );
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(error), { status: response.status });
}
