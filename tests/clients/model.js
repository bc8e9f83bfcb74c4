// A stand-in for a model that calls tools. It gives each reply only when the test says it.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export async function startModel(test) {
  const replies = [];
  const waiting = [];
  const prompts = [];
  const server = createServer(async (request, response) => {
    prompts.push(JSON.stringify((await json(request)).messages));
    waiting.push(response);
    answer();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());

  function answer() {
    while (waiting.length > 0 && replies.length > 0) {
      const response = waiting.shift();
      if (response.destroyed) continue;
      response.setHeader("Content-Type", "application/json");
      response.end(JSON.stringify({ choices: [{ message: replies.shift() }] }));
    }
  }

  function say(content) {
    replies.push({ content });
    answer();
  }

  /** A call on the run's set. */
  function call(name, args = {}) {
    const called = { name, arguments: JSON.stringify({ session_id: "run", ...args }) };
    replies.push({
      tool_calls: [{ id: `call-${prompts.length}-${replies.length}`, type: "function", function: called }],
    });
    answer();
  }

  const variables = { FLUENTCMS_MODEL: "made-up", FLUENTCMS_MODEL_URL: `http://127.0.0.1:${server.address().port}` };
  return { variables, prompts, say, call };
}
