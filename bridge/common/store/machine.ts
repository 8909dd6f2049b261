/** A home can be shared with other machines and containers, whose processes cannot be seen from here. */
import os from 'node:os';
import * as z from 'zod/mini';
import { platform } from '../platform/system';

/** The fields of a stored record that say where it was written. Earlier releases wrote only the host name. */
export const machineFields = { host: z.string(), machine: z.optional(z.string()) };
export type Machine = z.infer<z.ZodMiniObject<typeof machineFields>>;

export const thisMachine = (): Machine => ({ host: os.hostname(), machine: platform.machineId?.()?.id });

/** A host name can follow the network, so it decides only where the ids cannot. */
export function isThisMachine({ host, machine }: Machine): boolean {
  const own = machine === undefined ? undefined : platform.machineId?.();
  if (own && (own.id === machine || own.outlastsRestart)) return own.id === machine;
  return host === os.hostname();
}

/** Whether it was written since this boot where PIDs mean other processes: in a container, or outside this one. */
export function isOtherNamespace({ machine }: Pick<Machine, 'machine'>): boolean {
  const own = machine === undefined ? undefined : platform.machineId?.();
  return (
    own?.namespace !== undefined && machine !== own.id && machine?.startsWith(own.namespace.boot) === true
  );
}
