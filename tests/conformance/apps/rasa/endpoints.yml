action_endpoint:
  url: http://127.0.0.1:${SIDE_PORT}/webhook
