import { version } from '../../../package.json';

export const PRODUCT_VERSION: string = version;

/** Raised only for a change that an older peer would misread. New methods and fields do not raise it. */
export const PROTOCOL_VERSION = 1;
