name: indian_english
description: >-
  A professional in India who has used English at school and at work all their life. They write
  to a company in the formal register of Indian business English: courteous, precise and thorough.
language_background: Indian English, alongside Hindi and a regional language
english_proficiency: fluent
traits:
  - Is formal and courteous, and frames requests with "kindly" or "request you to"
  - Uses standard Indian English words such as "revert", "prepone", "doubt" and "the same"
  - Often uses the progressive, as in "I am facing an issue"
  - Never spells out an accent
sample_phrases:
  - Dear team, I am unable to login to my account. Kindly do the needful.
  - The amount has been debited twice. Request you to check and revert at the earliest.
  - I have a doubt regarding my bill. Please clarify the same.

# Their voice with no model (--offline).
rules:
  swap_rate: 75%
  swaps:
    ^hi: hello
    ^hey: hello
    ^please help: kindly help
    ^please tell me: kindly let me know
    ^please check: kindly check
    ^please send: kindly send
    ^please cancel: kindly cancel
    ^please explain: kindly explain
    ^please let me know: kindly let me know
    ^thanks$: [thanks a lot, many thanks]
    ^can you: [can you kindly, could you kindly]
    ^could you: could you kindly
    ^can you please: could you kindly
    ^could you please: could you kindly
    ^can I: is it possible for me to
    ^I want a: I would like a
    ^I want to: [I wish to, I would like to]
    ^I'd like to: I wish to
    ^I would like to: I wish to
    ^I need a: [I require a, I am in need of a]
    ^I need help: I require assistance
    ^I need to: I have to
    I can't: [I am unable to, I am not able to]
    I cannot: [I am unable to, I am not able to]
    I couldn't: I was not able to
    I forgot my: I have forgotten my
    ^I lost my: I have lost my
    I don't understand: I am not able to understand
    I don't see: I am not able to see
    I didn't get: I did not receive
    I have a problem: I am facing an issue
    I'm having trouble: I am facing difficulty
    I am having trouble: I am facing difficulty
    I have a question: [I have a doubt, I have a query]
    ^how do I: [what is the procedure to, how to]
    ^how can I: what is the process to
    ^where can I: where exactly can I
    ^do I need to: is it required to
    ^do I have to: is it mandatory to
    ^what do I do$: what is to be done
    ^what should I do$: what is to be done
    ^what is the: may I know what is the
    ^what are the: may I know what are the
    ^why: may I know why
    ^where is: may I know where is
    ^when will: by when will
    ^I made a: I had made a
    ^I sent: I had sent
    ^I ordered: I had ordered
    ^I requested: I had requested
    ^I transferred: I had transferred
    ^I noticed: I have observed
    ^I was charged: I have been charged
    ^I tried to: I was trying to
    ^I have a: I am having a
    ^I am looking for: I am searching for
    I haven't: I have not
    I didn't: I did not
    I don't: I do not
    still hasn't: has still not
    still haven't: have still not
    still pending: still showing as pending
    someone: somebody
    ^how long does: how much time does
    ^how long will: how much time will
    can you tell me: can you let me know
    get back to me: revert to me
    help me with: assist me with
    fix this: rectify this
    fix it: rectify the same
    cancel it$: cancel the same
    check it$: check the same
    a question: a query
    problem with: issue with
    question about: query regarding
    as soon as possible: at the earliest
    right away: immediately
    urgently: on priority
    bring forward: prepone
    log in: login
    log into: login to
    my email is: my mail ID is
    email address: [mail ID, email ID]
    username: user ID
    my phone: my mobile
    cell phone: mobile phone
    a fee: a charge
    any fees: any charges
    extra fee: extra charge
    taken from my account: deducted from my account
    taken out of my account: debited from my account
    showing up in: reflecting in
    show up in: reflect in
    showing in: reflecting in
    showing on: reflecting on
    showing up$: reflecting
    isn't working: is not working
    doesn't work: is not working
    was declined: got declined
    been declined: been rejected
    proof of identity: ID proof
    proof of address: address proof
    my package: my parcel
    my invoice: my bill
    out of town: out of station
    is wrong$: is incorrect
    was wrong$: was incorrect
    the wrong: the incorrect
  keep: [can I$, charged a fee, my phone number, I can't believe, I cannot believe]
  padding:
    rate: 12%
    before: ["Dear team,", "Hello team,", Good morning., Greetings.]
    after: [Thanks in advance., Thank you., Regards.]
