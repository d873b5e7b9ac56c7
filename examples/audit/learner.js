// R2 in JavaScript, over the JSON Lines protocol:
//     pacproof audit --exec "node examples/audit/learner.js" --algorithm R2
"use strict";
const readline = require("node:readline");

const lines = readline.createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const STOP = Symbol("the auditor has seen enough of this task");

function send(message) {
  process.stdout.write(JSON.stringify(message) + "\n");
}

async function receive() {
  const { value, done } = await lines.next();
  if (done) process.exit(0);
  const message = JSON.parse(value);
  if (message.type === "stop") throw STOP;
  return message;
}

function ask(message) {
  send(message);
  return receive();
}

function trainingSize(d, epsilon, delta) {
  return Math.ceil(Math.max((4 / epsilon) * Math.log2(2 / delta), ((8 * d) / epsilon) * Math.log2(13 / epsilon)));
}

// Returns how many rounds chose each hypothesis.
async function learn(task) {
  const t = 150 * Math.ceil(Math.log2(task.k / task.delta));
  const epsilon = task.epsilon / 6;
  const m = trainingSize(task.d, epsilon / 16, task.delta / (4 * t));
  const n = Math.ceil(148 / epsilon);

  const doublings = Array(task.k).fill(0); // the weights themselves would overflow
  const tests = doublings.map((_, player) => `T${player}`);
  const votes = new Map();
  for (let round = 0; round < t; round++) {
    const most = Math.max(...doublings);
    send({ type: "mixture", sample: "S", weights: doublings.map((count) => 2 ** (count - most)), size: m });
    const { hypothesis } = await ask({ type: "oracle", samples: ["S"] });
    votes.set(hypothesis, (votes.get(hypothesis) ?? 0) + 1);
    tests.forEach((sample, player) => send({ type: "draw", sample, player, size: n }));
    const { errors } = await ask({ type: "errors", hypothesis, samples: tests });
    errors.forEach((error, player) => {
      if (error > (3 * epsilon) / 4) doublings[player] += 1;
    });
  }
  return votes;
}

async function majority(votes, X) {
  const { labels } = await ask({ type: "predict", hypotheses: [...votes.keys()], X });
  const counts = [...votes.values()];
  return X.map((_, row) => (labels.reduce((lead, own, h) => lead + (own[row] ? 1 : -1) * counts[h], 0) > 0 ? 1 : 0));
}

async function main() {
  send({ type: "hello", protocol: 1 });
  for (;;) {
    try {
      const votes = await learn(await receive());
      send({ type: "done" });
      for (;;) send({ type: "labels", labels: await majority(votes, (await receive()).X) });
    } catch (error) {
      if (error !== STOP) send({ type: "failed", message: String(error.stack) });
    }
  }
}

main();
