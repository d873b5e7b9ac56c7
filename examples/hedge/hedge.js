// Hedge, for `pacproof audit --exec "node hedge.js" --algorithm hedge`.
const send = (message) => console.log(JSON.stringify(message));
let task, scores, round;

function play() {
  if (round++ === task.T) return send({ type: "done" });
  const top = scores.reduce((a, b) => Math.max(a, b));
  const weights = scores.map((score) => Math.exp(score - top));
  const total = weights.reduce((a, b) => a + b);
  send({ type: "call", name: "play", args: [weights.map((weight) => weight / total)] });
}

send({ type: "hello", protocol: 1 });
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "task") [task, scores, round] = [message.task, Array(message.task.n).fill(0), 0];
  if (message.type === "reply") scores = scores.map((score, i) => score - task.eta * message.value[i]);
  if (message.type !== "stop") play();
});
