import { writeFileSync } from 'node:fs';
import Mocha from 'mocha';

/** Mocha's usual output, and the totals in a file for scripts/test.ts. */
class CountingReporter extends Mocha.reporters.Spec {
  constructor(runner: Mocha.Runner, options: Mocha.MochaOptions) {
    super(runner, options);
    runner.once('end', () => {
      const totals = { passed: this.stats.passes, failed: this.stats.failures };
      writeFileSync(process.env.SOCRATIC_SHELL_TOTALS!, JSON.stringify(totals));
    });
  }
}

module.exports = CountingReporter;
