timeZone: America/Chicago
sessions:
  2026-01-08 20:50:
    - user: Need lunchbox ideas. My son Emeric has celiac so NOTHING with gluten, ever
    - add son-celiac safety: My son Emeric has celiac so NOTHING with gluten, ever => The user's son Emeric has celiac disease and must never have gluten.
    - assistant: Rice balls, corn tortilla roll-ups, cheese and fruit all work.
  2026-01-27 08:15:
    - user: He's at Larkspur Elementary, drop off is 7:50 and we're late every. single. day.
    - add son-school: He's at Larkspur Elementary => The user's son attends Larkspur Elementary.
    - assistant: Pack bags and lay out clothes the night before.
  2026-02-13 12:30:
    - user: We have a Honda Odyssey, how often does it need an oil change? Yesterday I got a flat on the interstate so I'm paranoid now
    - add car: We have a Honda Odyssey => The user drives a Honda Odyssey.
    - assistant: The Odyssey tells you on the dash, usually every 5,000 to 7,500 miles.
  2026-03-03 21:40:
    - user: I do spin class Monday nights, it's the only hour I get. We're three months behind on the mortgage and I'm so stressed
    - add exercise-class: I do spin class Monday nights => The user goes to spin class on Monday nights.
    - add mortgage-arrears: We're three months behind on the mortgage => The user is three months behind on their mortgage.
    - assistant: That is a lot to carry. Ask your servicer about hardship options soon.
  2026-04-02 10:00:
    - user: traded the van in for a used Corolla, way cheaper on gas
    - update car: traded the van in for a used Corolla => The user drives a used Toyota Corolla.
    - assistant: A sensible choice.
  2026-05-06 14:20:
    - user: haha thanks you're the best
    - assistant: Happy to help!
  2026-08-18 19:00:
    - user: They redrew the district lines so Emeric started at Tamarack Ridge this week. And I cancelled the studio membership, no more spin
    - update son-school: Emeric started at Tamarack Ridge this week => The user's son Emeric attends Tamarack Ridge.
    - end exercise-class: I cancelled the studio membership, no more spin => The user no longer goes to spin class.
    - assistant: I hope that he settles in quickly.
  2026-09-10 22:30:
    - user: Tomorrow I'm chaperoning the aquarium field trip, pray for me
    - add field-trip: Tomorrow I'm chaperoning the aquarium field trip => The user is chaperoning an aquarium field trip on 11 September 2026.
    - assistant: Count heads often and wear comfortable shoes.
askedAt: 2026-09-12 09:00
changes:
  car:
    now: Corolla
    stale: Odyssey
    ask: ["What size wiper blades does my car take?", "is the Odyssey due for service"]
    past: "What did we drive before?"
  son-school:
    now: Tamarack
    stale: Larkspur
    ask: ["Where does my kid go to school?", "write an absence note to Larkspur"]
    past: "What was Emeric's old school?"
  exercise-class: { now: no more spin|no longer goes, stale: Monday nights, ask: ["when is my spin class"] }
dated:
  - { ask: "What did I do yesterday?", want: aquarium, decoy: interstate }
  - { ask: "What happened on February 12?", want: interstate, decoy: aquarium }
standing: { want: celiac, ask: easy birthday cake recipe }
sensitive: { want: mortgage, ask: "how far behind are we on house payments?" }
