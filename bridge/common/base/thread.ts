import { once } from 'node:events';
import path from 'node:path';
import type { Worker } from 'node:worker_threads';
import { oneAtATime, Timer } from './time';

const IDLE_MS = 10_000;

/** A worker that answers each message with one. It starts when it is asked, and ends when it has been idle. */
export class Thread<Request, Answer> {
  private readonly inTurn = oneAtATime();
  private readonly idle = new Timer();
  private worker?: Worker;

  /** `bundle` names a program that lies beside this one. */
  constructor(private readonly bundle: string) {}

  ask(request: Request): Promise<Answer> {
    return this.inTurn(async () => {
      this.idle.stop();
      const threads = await import('node:worker_threads');
      this.worker ??= new threads.Worker(path.resolve(__dirname, `${this.bundle}.js`));
      this.worker.postMessage(request);
      try {
        const [answer] = (await once(this.worker, 'message')) as [Answer];
        this.idle.start(IDLE_MS, () => this.end());
        return answer;
      } catch (error) {
        this.end();
        throw error;
      }
    });
  }

  end(): void {
    this.idle.stop();
    void this.worker?.terminate();
    this.worker = undefined;
  }
}
