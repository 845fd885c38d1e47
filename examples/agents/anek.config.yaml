# In the checkout: pip install ".[examples]". Then, in this folder:
#   anek run --agent langgraph --agent pydantic_ai
offline: true
agents:
  langgraph:
    type: python
    target: langgraph_agent.py:reply
  pydantic_ai:
    type: python
    target: pydantic_ai_agent.py:Conversation
