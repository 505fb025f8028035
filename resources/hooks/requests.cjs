// One way to patch `http.request` and `https.request`, whichever of their signatures a caller uses.
'use strict';
const http = require('node:http');
const https = require('node:https');
const { urlToHttpOptions } = require('node:url');

const plainRequest = http.request;

function parse(args, protocol) {
  const hasUrl = typeof args[0] === 'string' || args[0] instanceof URL;
  const given = args.slice(hasUrl ? 1 : 0).find((each) => each && typeof each === 'object');
  const options = { ...(hasUrl ? urlToHttpOptions(new URL(args[0])) : {}), ...given };
  const [host, path] = [String(options.hostname || options.host || 'localhost'), options.path ?? '/'];
  const origin = `${protocol}//${/^[^[].*:.*:|^::/.test(host) ? `[${host}]` : host}${options.port ? `:${options.port}` : ''}`;
  // A request to a proxy has the whole address as its path.
  return { url: path.includes('://') && !path.startsWith('/') ? path : origin + path, options, callback: args.find((each) => typeof each === 'function') };
}

/** `patch` gets the parsed call, and a function that sends it: as it is, or with other options. */
function patchRequest(patch) {
  for (const [module, protocol] of /** @type {[any, string][]} */ ([[http, 'http:'], [https, 'https:']])) {
    module.request = new Proxy(module.request, {
      apply(request, self, args) {
        const send = (options) => Reflect.apply(request, self, options ? [options] : args);
        const isInvalid = typeof args[0] === 'string' && !URL.canParse(args[0]);
        return isInvalid ? send() : patch(parse(args, protocol), send);
      },
    });
  }
}

// Node's own `get` calls the unpatched `request`.
for (const module of /** @type {any[]} */ ([http, https])) {
  module.get = (...args) => module.request(...args).end();
}

module.exports = { patchRequest, plainRequest };
