/** The server's root is this page's directory, even behind a proxy. */
function fromRoot(path: string): string {
  return new URL(`.${path}`, document.baseURI).href;
}

/**
 * Resolves a signed link. An absolute one names the server's public address, which need not be
 * the one that this page came from, and the page may load nothing from another host.
 */
export function serverUrl(link: string): string {
  const path = /\/download\/[^/]+$/.exec(link)?.[0] ?? link;
  return path.startsWith("/") ? fromRoot(path) : path;
}

/** Resolves a link to give to someone else, for whom the server's public address is the best. */
export function publicUrl(link: string): string {
  return link.startsWith("/") ? fromRoot(link) : link;
}

export const TUS_ENDPOINT = fromRoot("/tus");
export const HEALTH_ENDPOINT = fromRoot("/healthz");
export const HTTP_ENDPOINT = fromRoot("/graphql");
export const SOCKET_ENDPOINT = HTTP_ENDPOINT.replace(/^http/, "ws");
