/** A model's API has turned a request down. */
export interface Trouble {
  /** `rateLimit` covers every limit on use: requests, tokens, a quota or a plan's allowance. */
  readonly kind: 'rateLimit' | 'error';
  /** The agent is still in its turn, and will try again by itself. */
  readonly isRetrying: boolean;
  /** One line in the agent's words. */
  readonly message?: string;
}
