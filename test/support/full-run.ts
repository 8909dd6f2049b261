/** `npm test -- --full` runs every case of a matrix, where the default run takes those that differ in kind. */
export const isFullRun = process.env.SOCRATIC_SHELL_FULL === '1';
