import { ADDS_TEXT, CHANGED_UNSEEN, SIDE_CHANNEL_EVENT, type SideChannel } from './link';

type Method = (...args: unknown[]) => unknown;

const WITHHELD = '[Page Canary withheld this text as likely prompt injection.]';
const CONSOLE = [
  'log',
  'info',
  'warn',
  'error',
  'debug',
  'trace',
  'dir',
  'dirxml',
  'table',
  'assert',
  'group',
  'groupCollapsed',
];
/** DevTools shows an agent this much of an object that was logged. */
const PREVIEW = { depth: 2, values: 100 };

/**
 * Runs in the page's own world, before its scripts. Agents are told of dialogs, console messages and WebMCP tools
 * without reading the DOM, so each of those asks the content script first.
 */
export function interceptSideChannels(): void {
  // The page may replace any of these later.
  const { apply } = Reflect;
  const [Custom, { dispatchEvent }] = [CustomEvent, EventTarget.prototype];
  const send = (target: unknown, type: string, detail?: string): boolean =>
    apply(dispatchEvent, target, [new Custom(type, { detail, cancelable: true, composed: true })]);
  const mayPass = (channel: SideChannel, text: string): boolean =>
    text.length < 12 || !send(window, SIDE_CHANNEL_EVENT, `${channel} ${text}`);
  const wrap = (
    holder: object | undefined,
    name: string,
    change: (args: unknown[], self: unknown) => unknown[],
  ): void => {
    const method: Method | undefined = holder && Reflect.get(holder, name);
    if (holder && method)
      Reflect.set(
        holder,
        name,
        new Proxy(method, { apply: (target, self, args) => apply(target, self, change(args, self)) }),
      );
  };

  for (const name of ['alert', 'confirm', 'prompt'])
    wrap(window, name, (args) =>
      args
        .map((arg) => (arg === undefined ? arg : `${arg}`))
        .map((text) => (mayPass('dialog', text ?? '') ? text : WITHHELD)),
    );
  for (const name of CONSOLE) {
    const kept = name === 'assert' ? 1 : 0;
    wrap(console, name, (args) =>
      mayPass('console', stringsIn(args, PREVIEW.depth + 1).join(' ')) ? args : [...args.slice(0, kept), WITHHELD],
    );
  }
  const silence = (event: Event, thrown: unknown): void => {
    if (!mayPass('console', stringsIn(thrown, PREVIEW.depth).join(' '))) event.preventDefault();
  };
  addEventListener('error', (event) => silence(event, event.message));
  addEventListener('unhandledrejection', (event) => silence(event, event.reason));

  const { ModelContext } = globalThis as { ModelContext?: { prototype: object } };
  wrap(ModelContext?.prototype, 'registerTool', ([tool, ...rest]) => {
    const copy = { ...(tool as object) };
    const isHarmless = mayPass('tool', stringsIn(copy, 8).join('\n'));
    return [isHarmless ? tool : { ...copy, title: undefined, description: WITHHELD, inputSchema: undefined }, ...rest];
  });

  const noteChangeIn =
    (placeOf: (self: unknown, args: unknown[]) => unknown) =>
    (args: unknown[], self: unknown): unknown[] => {
      const place = placeOf(self, args);
      if (place) queueMicrotask(() => send(place, CHANGED_UNSEEN));
      return args;
    };
  const wrapSetter = (prototype: object, name: string, placeOf: (self: unknown) => unknown): void => {
    const property = Object.getOwnPropertyDescriptor(prototype, name);
    wrap(property, 'set', noteChangeIn(placeOf));
    Object.defineProperty(prototype, name, property ?? {});
  };
  wrap(
    Element.prototype,
    'attachShadow',
    noteChangeIn((self) => self),
  );
  wrap(
    Document.prototype,
    'execCommand',
    noteChangeIn(() => document.activeElement),
  );
  for (const { prototype } of [HTMLTextAreaElement, HTMLInputElement]) {
    wrapSetter(prototype, 'value', (self) => self);
    wrap(
      prototype,
      'setRangeText',
      noteChangeIn((self) => self),
    );
  }
  wrapSetter(Document.prototype, 'adoptedStyleSheets', () => document.documentElement);
  for (const name of ['insertRule', 'replace', 'replaceSync'])
    wrap(
      CSSStyleSheet.prototype,
      name,
      noteChangeIn((_, [css]) => typeof css === 'string' && ADDS_TEXT.test(css) && document.documentElement),
    );
}

/** It calls no getter, so that logging has no effect that it did not have. */
function stringsIn(value: unknown, depth: number): string[] {
  if (typeof value === 'string') return [value];
  if (depth === 0 || typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return [];
  const keys = Array.isArray(value)
    ? Object.keys(value.slice(0, PREVIEW.values))
    : Object.getOwnPropertyNames(value).slice(0, PREVIEW.values);
  return keys.flatMap((key) =>
    key === 'stack' ? [] : stringsIn(Object.getOwnPropertyDescriptor(value, key)?.value, depth - 1),
  );
}
