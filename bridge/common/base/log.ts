/** The log explains decisions. It never gets the user's code, a question, or anything an agent said. */
export interface Log {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}
