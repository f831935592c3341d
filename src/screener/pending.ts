/** What another thread or process answers a numbered request with. */
export interface Answer<T> {
  id: number;
  value?: T;
  error?: { name: string; message: string };
}

/** Requests that wait for their answers. `channel` keeps the process alive only while one does. */
export class Pending<T> {
  private readonly open = new Map<number, { resolve(value: T): void; reject(error: unknown): void }>();
  private count = 0;

  constructor(private readonly channel: { ref(): unknown; unref(): unknown }) {}

  ask(send: (id: number) => void): Promise<T> {
    const id = this.count++;
    this.channel.ref();
    return new Promise<T>((resolve, reject) => {
      this.open.set(id, { resolve, reject });
      send(id);
    }).finally(() => {
      this.open.delete(id);
      if (this.open.size === 0) this.channel.unref();
    });
  }

  settle({ id, value, error }: Answer<T>): void {
    const Kind = error?.name === 'TypeError' ? TypeError : Error;
    if (error) this.fail(id, Object.assign(new Kind(error.message), error));
    else this.open.get(id)?.resolve(value as T);
  }

  fail(id: number, error: unknown): void {
    this.open.get(id)?.reject(error);
  }

  failAll(error: unknown): void {
    for (const id of this.open.keys()) this.fail(id, error);
  }
}

export function answerTo<T>(id: number, work: Promise<T>): Promise<Answer<T>> {
  return work.then(
    (value) => ({ id, value }),
    (error: Error) => ({ id, error: { ...error, name: error.name, message: error.message } }),
  );
}
