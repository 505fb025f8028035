// Serves the scripted provider over HTTP/2, which Amazon's SDK for Node insists on, and prints its port.
const http = require('node:http');
const http2 = require('node:http2');

const withoutHop = (headers) => Object.fromEntries(Object.entries(headers).filter(([name]) => !/^(:|connection|keep-alive|transfer-enc)/.test(name)));
const server = http2.createServer((request, response) => {
  const passed = http.request(process.argv[2] + request.url, { method: 'POST', headers: withoutHop(request.headers) }, (reply) => {
    reply.pipe(response.writeHead(reply.statusCode, withoutHop(reply.headers)));
  });
  request.pipe(passed);
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
