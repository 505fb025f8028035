// Tells when each of Playwright Test's tests begins, and how it ended. A worker tells its runner the same.
'use strict';
const { ownProcess } = require('./callers.cjs');
const { tell } = require('./driver.cjs');
const { onLoad } = require('./modules.cjs');

onLoad(/(playwright|patchright)[\\/]lib[\\/]index\.js$/, ({ test }) => {
  if (!process.send || !test?.info) return;
  process.send = new Proxy(process.send, {
    apply(send, self, args) {
      const { method, params } = args[0]?.params ?? {};
      if (method === 'testBegin') tell({ test: { name: nameOf(test.info()) }, caller: ownProcess });
      if (method === 'testEnd') {
        const passed = params.status === 'skipped' ? null : params.status === params.expectedStatus;
        const reason = passed ? '' : passed === null ? whySkipped(params) : (params.errors?.[0]?.message ?? `It ${params.status}`);
        tell({ test: { passed, reason, seconds: params.duration / 1000 }, caller: ownProcess });
      }
      return Reflect.apply(send, self, args);
    },
  });
});

function whySkipped({ annotations = [] }) {
  return annotations.findLast(({ type }) => type === 'skip' || type === 'fixme')?.description ?? '';
}

function nameOf({ project, titlePath, retry }) {
  return [project.name && `[${project.name}]`, titlePath.join(' › '), retry && `(retry ${retry})`].filter(Boolean).join(' ');
}
