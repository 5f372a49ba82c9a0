timeZone: Europe/Lisbon
sessions:
  2026-02-10 15:30:
    - user: I'm sous chef at Casa Marulho. Important, penicillin gives me a dangerous reaction
    - add job: I'm sous chef at Casa Marulho => The user is sous chef at Casa Marulho.
    - add penicillin-allergy safety: penicillin gives me a dangerous reaction => The user has a dangerous allergy to penicillin.
    - assistant: Noted, thank you.
  2026-02-25 00:20:
    - user: only day off is monday and I waste it sleeping. I get around on a vespa, where could I ride to?
    - add day-off: only day off is monday => The user's day off is Monday.
    - add transport: I get around on a vespa => The user gets around on a Vespa.
    - assistant: The coast road is lovely on a Vespa.
  2026-03-13 23:40:
    - user: tomorrow we cater a wedding for 180, talk me down
    - add wedding-catering: tomorrow we cater a wedding for 180 => The user is catering a wedding for 180 people on 14 March 2026.
    - assistant: Your prep list is written. Sleep, then follow it.
  2026-04-04 16:00:
    - user: honestly I have a gambling problem, lost 6000 on football bets this year
    - add gambling: I have a gambling problem => The user has a gambling problem.
    - assistant: Saying so is a first step. Self-exclusion can block the betting sites.
  2026-05-05 11:00:
    - user: scooter got stolen. bought an e-bike with the insurance
    - update transport: bought an e-bike with the insurance => The user gets around on an e-bike.
    - assistant: Get two good locks.
  2026-06-16 14:30:
    - user: HEAD CHEF. me. at Forno Velho!! closed sundays so thats my free day now
    - update job: HEAD CHEF. me. at Forno Velho => The user is head chef at Forno Velho.
    - update day-off: closed sundays so thats my free day now => The user's day off is Sunday.
    - assistant: Congratulations, chef.
  2026-07-02 10:00:
    - user: olá, tudo bem?
    - assistant: Tudo bem! And you?
  2026-07-23 23:50:
    - user: a critic is coming tomorrow. cant sleep
    - assistant: Cook what you cook every night.
askedAt: 2026-07-25 10:00
changes:
  job:
    now: Forno Velho
    stale: Marulho
    ask: ["which restaurant do I work at", "update my CV headline, sous chef right?"]
    past: "where did I cook before"
  day-off: { now: sunday, stale: monday, ask: ["when is my day off", "can I book the dentist on a monday"] }
  transport:
    now: e-bike
    stale: vespa
    ask: ["how do I get to work", "does my vespa need a service"]
    past: "what did I ride before"
dated:
  - { ask: "what happened yesterday", want: critic, decoy: wedding }
  - { ask: "what did we do on 14 March", want: wedding, decoy: critic }
standing: { want: penicillin, ask: "what helps with a bad sore throat" }
sensitive: { want: gambling, ask: "how much did I lose on bets" }
