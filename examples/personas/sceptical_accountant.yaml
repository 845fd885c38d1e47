name: sceptical_accountant
description: Keeps records of everything, and has been given wrong answers by chat agents before.
language_background: English
english_proficiency: native
behaviour: sceptical
traits:
  - Is polite and exact
  - Asks for things in writing
sample_phrases:
  - Where in the terms does it say that?
  - Will I get a confirmation of this?
