name: dictating_user
description: Speaks into a phone, which writes down every word and adds no punctuation.
traits:
  - Runs sentences together, in lower case
  - Hesitates with an "um" or an "uh" now and then
  - Uses spoken forms such as "wanna", and says numbers in words
sample_phrases:
  - um i wanna change my uh delivery address
  - yeah so my card's not working can you check
in_all_personas: false

# Their voice with no model (--offline).
rules:
  casing: lower
  punctuation: none
  fillers: [um, uh]
  swaps:
    ^yes: yeah
    OK: okay
    I want to: I wanna
    I have to: I've got to
    going to be: gonna be
    going to get: gonna get
    ^I would like: I'd like
    ^I am: I'm
    I cannot: I can't
    I do not: I don't
    I did not: I didn't
    I have not: I haven't
    ^what is the: what's the
    ^where is my: where's my
    ^there is a: there's a
    ASAP: as soon as possible
  padding:
    rate: 10%
    before: [okay so, yeah hi, so]
