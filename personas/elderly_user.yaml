name: elderly_user
description: >-
  A retired person who writes to a company as they would write a letter: courteous, complete and
  in no hurry. They are capable and exact about their own affairs, but unsure of technical terms.
language_background: English
english_proficiency: native
traits:
  - Opens with a greeting and closes with thanks
  - Writes full, formal sentences, with no abbreviations or emoji
  - Comes to the request after a sentence of explanation
  - Describes a thing in everyday words when unsure of its technical name
sample_phrases:
  - Good morning. I wonder if you could help me, as the website will not let me in.
  - I believe I have been asked to pay twice, and I should be grateful if you would look into it.
  - I am not sure what you mean by a browser. Is that the window I am typing in?

# Their voice with no model (--offline).
rules:
  swap_rate: 70%
  swaps:
    ^hi: hello
    ^hey: hello
    ^thanks$: [thank you, many thanks]
    no thanks: no, thank you
    ^OK$: very well
    ^okay$: very well
    yeah: "yes"
    yep: "yes"
    nope: "no"
    ^can you: [would you kindly, could you]
    ^could you: would you kindly
    ^can I get: am I able to get
    ^can I use: [am I able to use, is it possible to use]
    ^can I have: may I have
    ^can I: am I able to
    ^do you have: do you happen to have
    ^do you know: do you happen to know
    ^do you offer: do you happen to offer
    ^do you accept: would you accept
    ^is there a: would there be a
    ^is there any: would there be any
    ^are there any: would there be any
    ^is it possible: would it be possible
    ^what is the: what might be the
    ^what are the: what might be the
    ^how long will: how long might
    ^how much does: how much would
    ^why is there: for what reason is there
    ^why was: for what reason was
    ^why did: for what reason did
    ^why has: for what reason has
    ^why am: for what reason am
    ^why do: for what reason do
    ^there is a: I see there is a
    ^there's a: I see there is a
    ^I noticed: I have noticed
    ^I was charged: I have been charged
    ^I would like: I should like
    ^I am looking for: I am in search of
    I tried to: I attempted to
    to get a new: to obtain a new
    top up my: add money to my
    someone: somebody
    anyone: anybody
    ^how do I: [how should I, how am I to]
    ^how can I: how might I
    ^where can I: where might I
    ^where do I: where should I
    ^where is: whereabouts is
    ^what do I do: what ought I to do
    ^what should I do: what ought I to do
    ^what can I do: what might I do
    ^do I need to: must I
    ^do I have to: must I
    ^I want a: I would like a
    ^I want my: I would like my
    ^I want to: [I should like to, I wish to]
    ^I need a: I require a
    ^I need to: I shall need to
    ^I need help: I need some assistance
    I forgot my: I have forgotten my
    ^I lost my: I have lost my
    ^I think: I believe
    ^I guess: I suppose
    I got a: I received a
    I got charged: I was charged
    can you tell me: could you let me know
    help me with: assist me with
    fix this: put this right
    fix it: put it right
    figure out: work out
    to buy: to purchase
    I bought: I purchased
    log in: sign on
    log in to: get into
    log into: get into
    sign in to: get into
    locked out: shut out
    password: pass word
    email: e-mail
    the app: the application
    my app: my application
    your app: your application
    website: web site
    my phone: my mobile telephone
    a phone: a telephone
    want a refund: want my money back
    get a refund: get my money back
    like a refund: like my money back
    my invoice: my bill
    a fee: a charge
    any fees: any charges
    extra fee: additional charge
    an ATM: a cash machine
    the ATM: the cash machine
    ATMs: cash machines
    was declined: was refused
    been declined: been refused
    showing up: appearing
    show up: appear
    exchange rate: rate of exchange
    is wrong$: is not right
    was wrong$: was not right
    the wrong: the incorrect
    weird: peculiar
    strange: peculiar
    having a problem: having some trouble
    right away: straight away
    maybe: perhaps
    movie: film
    movies: films
  abbreviations:
    I can't: I cannot
    I don't: I do not
    I didn't: I did not
    I haven't: I have not
    it doesn't: it does not
    it isn't: it is not
    it hasn't: it has not
    it didn't: it did not
    card isn't: card is not
    still hasn't: still has not
    still haven't: still have not
    doesn't work: does not work
    didn't work: did not work
    I'm: I am
    I've: I have
    I'll: I shall
    I'd like: I should like
    ^what's the: what is the
    ASAP: as soon as possible
    info: information
  keep:
    [
      charged a fee,
      can I$, what is the weather, exchange rate of, currency exchange rate, my phone number,
      a phone number, my phone bill,
    ]
  padding:
    rate: 12%
    before: [Good morning., Good afternoon., Good day., Hello., Excuse me., Pardon me.]
    after: [Thank you., Many thanks., Much obliged., Kind regards.]
