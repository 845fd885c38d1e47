version: "3.1"
nlu:
  - intent: menu
    examples: |
      - menu
  - intent: track
    examples: |
      - tracking
  - intent: person
    examples: |
      - person
rules:
  - rule: menu
    steps: [{intent: menu}, {action: utter_mug}, {action: utter_menu}]
  - rule: track
    steps: [{intent: track}, {action: utter_track}]
  - rule: person
    steps: [{intent: person}, {action: utter_person}]
