// The way to the `webtools debug` that started this program: see gateway.py.
'use strict';
const net = require('node:net');

const GREETING_BYTES = 1024;
const settings = JSON.parse(process.env.WEBTOOLS_TAP ?? '{}');

function connect(hello) {
  const socket = net.connect({ host: '127.0.0.1', port: settings.port, noDelay: true });
  socket.write(JSON.stringify({ token: settings.token, ...hello }).padEnd(GREETING_BYTES));
  return socket.on('error', () => socket.destroy());
}

module.exports = { settings, connect };
