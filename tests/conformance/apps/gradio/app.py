"""A streaming ChatInterface, with a slider beside it as most have."""

import json

import gradio as gr
import shop


def respond(message, history, temperature):
    if "menu" in message:
        options = [{"label": "Track it", "value": "track"}, {"value": "Not now"}]
        yield ["What next?", gr.ChatMessage(content="Pick one.", options=options)]
        return
    if message == "track":
        yield "It is on its way."
        return
    shown = [turn for turn in history if not (turn.get("metadata") or {}).get("title")]
    messages = [*shown, {"role": "user", "content": message}]
    thought = text = ""
    with shop.ask_model(messages, stream=True, temperature=float(temperature)) as response:
        for line in response:
            if line.startswith(b"data: [DONE]"):
                return
            for choice in json.loads(line[6:])["choices"] if line.strip() else ():
                thought += choice["delta"].get("reasoning_content", "")
                text += choice["delta"].get("content", "")
                thinking = gr.ChatMessage(content=thought, metadata={"title": "Thinking"})
                yield [thinking, text] if thought else text
    raise gr.Error("The model hung up.")


chat = gr.ChatInterface(
    respond,
    chatbot=gr.Chatbot(placeholder="Welcome to the shop."),
    examples=[["Think"]],
    additional_inputs=[gr.Slider(0, 1, value=0.5)],
)
chat.launch(server_name="127.0.0.1", server_port=shop.PORT, ssr_mode=False)
