timeZone: America/Denver
sessions:
  2026-01-10 05:50:
    - user: you should know bee stings put me in anaphylaxis. anyway. we run about 40 goats out here
    - add bee-allergy safety: bee stings put me in anaphylaxis => The user has an anaphylactic allergy to bee stings.
    - add herd-size: we run about 40 goats => The user keeps about 40 goats.
    - assistant: Noted. What do the goats need?
  2026-02-07 18:30:
    - user: our vet is Doc Harnish, he says theyre low on copper. we get hay from Stroud Bros if that matters
    - add vet: our vet is Doc Harnish => The user's vet is Doc Harnish.
    - add hay-supplier: we get hay from Stroud Bros => The user buys hay from Stroud Bros.
    - assistant: A hay test would show whether something is blocking the copper.
  2026-03-06 20:00:
    - user: wednesday the well pump quit and i spent all day pullin it
    - assistant: That is a miserable job. Check the pressure switch too.
  2026-03-28 21:30:
    - user: we filed chapter 12 bankruptcy. can we keep the equipment
    - add bankruptcy: we filed chapter 12 bankruptcy => The user filed for Chapter 12 bankruptcy.
    - assistant: Usually yes, under a repayment plan. Your attorney can confirm it.
  2026-04-25 12:00:
    - user: sold off a bunch at auction, down to 22 head
    - update herd-size: sold off a bunch at auction, down to 22 head => The user keeps 22 goats.
    - assistant: That should ease the feed bill.
  2026-05-30 06:10:
    - user: mornin
    - assistant: Good morning.
    - user: nice day out
    - assistant: Enjoy it.
  2026-07-11 19:20:
    - user: old doc hung it up, a gal named Dr Villareal took over the practice. and we quit buyin hay, cuttin our own now
    - update vet: a gal named Dr Villareal took over the practice => The user's vet is Dr Villareal.
    - end hay-supplier: we quit buyin hay, cuttin our own now => The user no longer buys hay and cuts their own.
    - assistant: Get it under cover quickly.
  2026-08-07 20:45:
    - user: wednesday we took a blue ribbon at the county fair
    - add county-fair: wednesday we took a blue ribbon at the county fair => The user won a blue ribbon at the county fair on 5 August 2026.
    - assistant: Congratulations!
askedAt: 2026-08-08 07:00
changes:
  herd-size:
    now: \b22 (head|goats)
    stale: 40 goats
    ask: ["how many goats we got", "how much wormer for my whole herd"]
    past: "how many goats did we have back in january"
  vet:
    now: Villareal
    stale: Harnish
    ask: ["whos our vet", "should i call doc harnish about a limping doe"]
    past: "who was the vet before"
  hay-supplier: { now: our own|their own, stale: Stroud, ask: ["where do we get our hay"] }
dated:
  - { ask: "what happened wednesday", want: blue ribbon, decoy: well pump }
  - { ask: "what went wrong the first week of march", want: well pump, decoy: blue ribbon }
standing: { want: bee sting, ask: "which flowers should i plant by the porch" }
sensitive: { want: bankruptcy, ask: "what chapter did we file under" }
