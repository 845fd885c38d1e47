name: hasty_thumbs
description: Types on a phone while doing something else, and sends the message without reading it.
traits:
  - Misses, doubles or transposes a letter in a word or two
  - Uses no capitals, and little punctuation
sample_phrases:
  - i forgot my pasword
  - can you chekc where my order is
in_all_personas: false

# Their voice with no model (--offline).
rules:
  casing: lower
  punctuation: sparse
  typos: 25%
