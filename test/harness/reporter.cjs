const { writeFileSync } = require("node:fs");
const { reporters } = require("mocha");

/** Mocha's usual output. It also leaves its counts where `npm test` adds them up over the suites. */
module.exports = class TallyReporter extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const file = process.env.WGSL_LAB_TEST_TALLY;
    if (file) runner.once("end", () => writeFileSync(file, JSON.stringify(runner.stats)));
  }
};
