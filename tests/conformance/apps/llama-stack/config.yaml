version: 2
distro_name: conformance
apis: [files, inference, responses, tool_runtime, vector_io]
providers:
  inference:
    - provider_id: local
      provider_type: remote::vllm
      config: {base_url: "${env.MODEL_URL}"}
  vector_io: []
  files:
    - provider_id: files
      provider_type: inline::localfs
      config: {storage_dir: files, metadata_store: {table_name: files, backend: sql_default}}
  responses:
    - provider_id: builtin
      provider_type: inline::builtin
      config:
        persistence:
          agent_state: {namespace: agents, backend: kv_default}
          responses: {table_name: responses, backend: sql_default}
  tool_runtime:
    - provider_id: model-context-protocol
      provider_type: remote::model-context-protocol
storage:
  backends:
    kv_default: {type: kv_sqlite, db_path: ./kv.db}
    sql_default: {type: sql_sqlite, db_path: ./sql.db}
  stores:
    metadata: {namespace: registry, backend: kv_default}
    inference: {table_name: inference, backend: sql_default}
    conversations: {table_name: conversations, backend: sql_default}
    prompts: {namespace: prompts, backend: kv_default}
    connectors: {namespace: connectors, backend: kv_default}
