// A thread of its own, since an agent's settings can take longer to read or write than the extension host may stall.
import { parentPort } from 'node:worker_threads';
import { runJob } from '../../../bridge/common/setup/connect/file-work';
import type { Job } from '../../../bridge/common/setup/connect/workplace';

parentPort?.on('message', (job: Job) => void runJob(job).then((result) => parentPort?.postMessage(result)));
