// promptfoo's side of a conversation: it rewords the lines, and sends them to the agent in turn.
import { randomUUID } from "node:crypto";
import { Agent, request } from "node:http";

// node:http costs less CPU than fetch.
const agent = new Agent({ keepAlive: true });

function post(url, body) {
  const json = JSON.stringify(body);
  const headers = { "Content-Type": "application/json", "Content-Length": Buffer.byteLength(json) };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers, agent }, (response) => {
      let text = "";
      response.on("data", (chunk) => (text += chunk));
      response.on("end", () => resolve(JSON.parse(text)));
    })
      .on("error", reject)
      .end(json);
  });
}

export default class Conversation {
  constructor({ config }) {
    this.config = config;
  }

  id() {
    return "conversation";
  }

  async reword(persona, lines) {
    const messages = [
      { role: "system", content: `Reword each line as this person would type it: ${persona}` },
      { role: "user", content: JSON.stringify(lines) },
    ];
    const answer = await post(this.config.model, { model: "stand-in", messages });
    return JSON.parse(answer.choices[0].message.content);
  }

  async callApi(_, { vars }) {
    const lines = vars.lines.split("\n");
    const session_id = randomUUID();
    const said = [];
    while (lines.length) {
      const batch = lines.splice(0, this.config.linesPerCall);
      for (const message of await this.reword(vars.persona, batch)) {
        const { reply } = await post(this.config.agent, { message, session_id });
        said.push(`User: ${message}`, `Agent: ${reply}`);
      }
    }
    return { output: said.join("\n") };
  }
}
