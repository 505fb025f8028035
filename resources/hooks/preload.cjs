// `webtools debug` has every Node process of a program load this first, Playwright's driver among them.
'use strict';

if (process.env.WEBTOOLS_TAP) {
  require('./timers.cjs');
  require('./browsers.cjs');
  require('./driver.cjs');
}
