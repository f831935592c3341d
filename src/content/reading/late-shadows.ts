import { access } from './access';

const CHECKS_MS = [500, 2000, 8000];

/**
 * Attaching a shadow root fires no event. So a host that had none when it was read is asked again a few times,
 * and a custom element that is not yet defined is asked whenever the page stirs.
 */
export class LateShadows {
  private batch: Set<Element> | undefined;
  private readonly undefinedElements = new Set<Element>();

  constructor(private readonly onFound: (host: Element) => void) {
    for (const type of ['scrollend', 'load'])
      document.addEventListener(type, () => this.checkUndefined(), { capture: true });
  }

  watch(host: Element): void {
    if (!host.matches(':defined')) this.undefinedElements.add(host);
    if (!this.batch) {
      const batch = new Set<Element>();
      this.batch = batch;
      for (const delay of CHECKS_MS) setTimeout(() => this.check(batch), delay);
    }
    this.batch.add(host);
  }

  checkUndefined(): void {
    this.check(this.undefinedElements);
  }

  private check(hosts: Set<Element>): void {
    if (hosts === this.batch) this.batch = undefined;
    for (const host of hosts) {
      const hasRoot = access.shadowRootOf(host) !== null;
      if (hasRoot) this.onFound(host);
      if (hasRoot || !host.isConnected) hosts.delete(host);
    }
  }
}
