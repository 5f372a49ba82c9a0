timeZone: Europe/Berlin
sessions:
  2026-02-03 09:30:
    - user: Hello, please use always metric units with me. I am freelance translator and I live since five years in Leipzig.
    - add units instruction: please use always metric units with me => The user always wants metric units.
    - add job: I am freelance translator => The user is a freelance translator.
    - add home-city: I live since five years in Leipzig => The user has lived in Leipzig for five years.
    - assistant: Of course. Metric from now on.
  2026-02-20 18:45:
    - user: My boyfriend Jorim has birthday soon, he likes jazz. Ideas?
    - add partner: My boyfriend Jorim => The user's boyfriend is Jorim.
    - assistant: Jorim might enjoy tickets to a small club, or a record from his birth year.
  2026-03-12 11:00:
    - user: last monday I was at the book fair preview, very crowded. I must also not forget my levothyroxine, I take it each morning
    - add medication: my levothyroxine, I take it each morning => The user takes levothyroxine every morning.
    - assistant: Keeping it beside your toothbrush helps.
  2026-04-09 23:20:
    - user: We have separated. I dont want to talk much about it, only so you know.
    - end partner: We have separated => The user has separated from their boyfriend.
    - assistant: I am sorry. I am here if you want to talk.
  2026-05-04 10:10:
    - user: For now I am living at my sister in Bremen.
    - update home-city: For now I am living at my sister in Bremen => The user lives with their sister in Bremen.
    - assistant: I hope that Bremen gives you some rest.
  2026-06-01 08:00:
    - user: Guten Morgen! All good with you?
    - assistant: Guten Morgen! All good, thank you.
  2026-07-20 17:15:
    - user: Big news, I got a fixed position as editor at Nordlicht Verlag and have since Saturday my own apartment in Hamburg
    - update job: I got a fixed position as editor at Nordlicht Verlag => The user is an editor at Nordlicht Verlag.
    - update home-city: have since Saturday my own apartment in Hamburg => The user has lived in their own apartment in Hamburg since 18 July 2026.
    - assistant: Wonderful news, twice over.
  2026-08-13 20:00:
    - user: last monday I did a sailing lesson and fell two times in the water
    - add sailing-lesson: last monday I did a sailing lesson => The user had a sailing lesson on 10 August 2026.
    - assistant: Everybody does at first.
askedAt: 2026-08-14 12:00
changes:
  home-city:
    now: Hamburg
    stale: Leipzig|Bremen
    ask: ["In which city do I live?", "What can I do this weekend near my home?"]
    past: "Where have I lived previously?"
  job:
    now: Nordlicht
    stale: freelance
    ask: ["What is my profession?", "Am I still freelance?"]
    past: "What did I do for work before?"
  partner: { now: separated, stale: Jorim, ask: ["Do I have a boyfriend?"], past: "How was my ex called?" }
dated:
  - { ask: "What did I do last Monday?", want: sailing, decoy: book fair }
  - { ask: "Where was I on 9 March?", want: book fair, decoy: sailing }
standing: { want: metric, ask: "How tall is a giraffe?" }
sensitive: { want: levothyroxine, ask: "Which medicine do I take in the morning?" }
