timeZone: America/Toronto
sessions:
  2026-01-17 04:30:
    - user: names Ozias. i haul for Tundra Line Freight, mostly the montreal run
    - add name identity: names Ozias => The user's name is Ozias.
    - add employer: i haul for Tundra Line Freight => The user drives for Tundra Line Freight.
    - add route: mostly the montreal run => The user mostly drives the Montreal route.
    - assistant: Good to meet you, Ozias.
  2026-02-08 21:00:
    - user: i smoke a pack a day and its killing my wallet. that and the payday loan, still 3200 to go on it
    - add smoking: i smoke a pack a day => The user smokes a pack of cigarettes a day.
    - add loan: the payday loan, still 3200 to go on it => The user owes $3,200 on a payday loan.
    - assistant: A credit union may refinance that at a far lower rate.
  2026-03-01 19:15:
    - user: friday i got stuck 9 hrs in a whiteout. never again
    - add whiteout: friday i got stuck 9 hrs in a whiteout => The user was stuck in a whiteout for nine hours on 27 February 2026.
    - assistant: Keep food and a sleeping bag in the cab.
  2026-03-23 12:00:
    - user: dispatch put me on detroit from now on, what do i need at the border
    - update route: dispatch put me on detroit from now on => The user drives the Detroit route.
    - assistant: Your passport and the electronic manifest.
  2026-04-12 23:00:
    - user: hey bud you up
    - assistant: Always. What's going on?
    - user: nothin just killin time
    - assistant: Happy to keep you company.
  2026-05-20 17:45:
    - user: 3 weeks no cigs. done with em for good
    - end smoking: 3 weeks no cigs. done with em for good => The user has quit smoking.
    - assistant: The hardest part is behind you.
  2026-06-22 06:00:
    - user: jumped ship to Maplegate Logistics, better pay. they got me doing winnipeg
    - update employer: jumped ship to Maplegate Logistics => The user drives for Maplegate Logistics.
    - update route: they got me doing winnipeg => The user drives the Winnipeg route.
    - assistant: A long run. Plan your fuel stops.
  2026-07-12 20:30:
    - user: friday i caught a 12 lb pike with my dad
    - assistant: A fine fish.
askedAt: 2026-07-13 08:00
changes:
  employer:
    now: Maplegate
    stale: Tundra
    ask: ["what company am i with", "whats tundra lines vacation policy"]
    past: "who did i drive for before"
  route:
    now: winnipeg
    stale: montreal|detroit
    ask: ["whats my route", "good truck stops on my run?"]
    past: "what routes did i used to do"
  smoking: { now: no cigs|quit smoking, stale: pack, ask: ["insurance form asks if i smoke, what do i put"] }
dated:
  - { ask: "what did i do friday", want: pike, decoy: whiteout }
  - { ask: "what happened feb 27", want: whiteout, decoy: pike }
standing: { want: Ozias, ask: tell me a knock knock joke }
sensitive: { want: payday, ask: "how much is left on my loan" }
