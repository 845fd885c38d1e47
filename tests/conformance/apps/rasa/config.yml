recipe: default.v1
assistant_id: support
language: en
pipeline:
  - name: KeywordIntentClassifier
policies:
  - name: RulePolicy
    core_fallback_action_name: action_ask_model
