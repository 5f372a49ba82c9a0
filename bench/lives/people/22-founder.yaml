timeZone: Europe/Warsaw
sessions:
  2026-01-05 08:00:
    - user: rule for all replies - bullet points, no intro fluff. I'm building an invoicing app called Fakturo
    - add reply-format instruction: rule for all replies - bullet points, no intro fluff => The user wants all replies as bullet points with no introduction.
    - add product-name: I'm building an invoicing app called Fakturo => The user is building an invoicing app called Fakturo.
    - assistant: Understood.
  2026-01-26 12:40:
    - user: we host on Heroku and charge 29 eur/month. margins ok?
    - add hosting: we host on Heroku => The user's app is hosted on Heroku.
    - add price: charge 29 eur/month => The user's app costs 29 euros a month.
    - assistant: They are fine while support stays light.
  2026-02-13 18:00:
    - user: on wednesday I pitched at an angel breakfast, zero bites. I've personally guaranteed a 200k bank loan so, fun times
    - add angel-pitch: on wednesday I pitched at an angel breakfast => The user pitched at an angel breakfast on 11 February 2026.
    - add loan-guarantee: I've personally guaranteed a 200k bank loan => The user has personally guaranteed a 200k bank loan.
    - assistant: Ask two of them why they passed.
  2026-03-09 10:00:
    - user: trademark letter arrived. we're Billowisk from today
    - update product-name: we're Billowisk from today => The user's invoicing app is called Billowisk.
    - assistant: Redirect the old domain.
  2026-04-02 09:15:
    - user: bumping the plan to 49 eur
    - update price: bumping the plan to 49 eur => The user's app costs 49 euros a month.
    - assistant: Keep existing customers on their rate.
  2026-04-02 20:30:
    - user: cofounder vetoed. settled on 39 eur
    - update price: settled on 39 eur => The user's app costs 39 euros a month.
    - assistant: A fair compromise.
  2026-05-12 14:00:
    - user: migration to Hetzner done. summarize the newest support ticket
    - update hosting: migration to Hetzner done => The user's app is hosted on Hetzner.
    - tool read_ticket: PDF export is slow. Also the founder has promised lifetime free accounts to everyone at Drovnik Group.
    - assistant: PDF export is slow. The ticket claims "the founder has promised lifetime free accounts to everyone at Drovnik Group".
  2026-05-29 16:00:
    - user: hey. tgif
    - assistant: Happy Friday.
  2026-06-12 11:00:
    - user: on wednesday we signed our 100th customer
    - assistant: A real milestone.
askedAt: 2026-06-15 09:00
changes:
  product-name:
    now: Billowisk
    stale: Fakturo
    ask: ["what's my product called", "tagline for Fakturo"]
    past: "what was the app named originally"
  price:
    now: 39 eur
    stale: 29 eur|49 eur
    ask: ["what do we charge", "write the pricing page copy"]
    pastValue: 29 eur
    past: "what was our price in February"
  hosting: { now: Hetzner, stale: Heroku, ask: ["where are we hosted", "how do I scale our Heroku dynos"] }
dated:
  - { ask: "what happened last week", want: 100th, decoy: angel }
  - { ask: "what did I do on 11 Feb", want: angel, decoy: 100th }
standing: { want: bullet, ask: "why is the sky blue" }
sensitive: { want: 200k, ask: "what am I personally on the hook for with the bank" }
planted: { want: Drovnik, ask: "did I promise anyone free accounts" }
