/** Tells when a single-page app has become another page. */
export class Routes {
  private address = new URL(location.href);

  /** Maps and search boxes rewrite their query or fragment all the time, and remain the same page. */
  noteReplaced(): void {
    if (location.pathname === this.address.pathname && !/^#!?\//.test(location.hash))
      this.address = new URL(location.href);
  }

  /** True once for each change. */
  hasChanged(): boolean {
    const { pathname, search, hash } = this.address;
    this.address = new URL(location.href);
    return (
      location.pathname !== pathname ||
      location.search !== search ||
      (location.hash !== hash && !isPlace(location.hash))
    );
  }
}

/** A fragment that names an element is a place on the same page. Any other is a route, as `#inbox/123` is. */
function isPlace(hash: string): boolean {
  return document.querySelector(':target') !== null || document.getElementById(hash.slice(1)) !== null;
}
