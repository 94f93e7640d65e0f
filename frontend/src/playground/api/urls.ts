/** Resolves a URL from the API. Its root is this page's directory, even behind a proxy. */
export function serverUrl(url: string): string {
  return new URL(url.startsWith("/") ? `.${url}` : url, document.baseURI).href;
}

export const HTTP_ENDPOINT = serverUrl("/graphql");
export const SOCKET_ENDPOINT = HTTP_ENDPOINT.replace(/^http/, "ws");
