version: "3.1"
intents: [menu, track, person]
actions: [action_ask_model]
responses:
  utter_menu:
    - text: What next?
      buttons:
        - {title: Track it, payload: /track}
        - {title: Not now, payload: Not now}
  utter_mug:
    - text: Have a look.
      image: https://shop.example/mug.png
      attachment:
        type: template
        payload:
          template_type: generic
          elements:
            - title: Blue mug
              subtitle: In stock
              buttons: [{type: web_url, title: See it, url: "https://shop.example/mug"}]
  utter_track:
    - text: It is on its way.
  utter_person:
    - text: One moment.
      custom: {handoff_host: "https://desk.example", title: Help desk}
