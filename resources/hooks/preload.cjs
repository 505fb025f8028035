// `webtools debug` has every Node process of a program load this first, Playwright's driver among them.
'use strict';

if (process.env.WEBTOOLS_TAP) {
  require('./timers.cjs');
  require('./children.cjs');
  require('./models/fetch.cjs');
  require('./models/http.cjs');
  require('./sockets.cjs');
  require('./driver.cjs');
  require('./playwright_test.cjs');
}
