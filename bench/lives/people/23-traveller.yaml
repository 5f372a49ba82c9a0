timeZone: Pacific/Honolulu
sessions:
  2026-01-18 17:00:
    - user: heads up i'm allergic to latex, it comes up more than youd think. i'm a dive instructor based in Kona
    - add latex-allergy safety: i'm allergic to latex => The user is allergic to latex.
    - add home: based in Kona => The user lives in Kona.
    - assistant: Noted. Silicone seals are the safe choice.
  2026-02-14 20:00:
    - user: seeing someone named Calloway, 3rd date!! also my camera's a GoPro 9, good enough for mantas?
    - add partner: seeing someone named Calloway => The user is dating Calloway.
    - add camera: my camera's a GoPro 9 => The user's camera is a GoPro 9.
    - assistant: Yes, with a good light.
  2026-03-07 21:30:
    - user: tomorrow i'm helping with a whale count, up at 5
    - add whale-count: tomorrow i'm helping with a whale count => The user is helping with a whale count on 8 March 2026.
    - assistant: Take binoculars and a hat.
  2026-04-03 12:00:
    - user: i have a DUI from 2022, will canada let me in
    - add dui: i have a DUI from 2022 => The user has a DUI from 2022.
    - assistant: It can make you inadmissible, so look into a permit.
  2026-04-28 19:10:
    - user: flooded the housing, rip. replaced it w an Olympus TG-7. oh and im single again, it fizzled
    - update camera: replaced it w an Olympus TG-7 => The user's camera is an Olympus TG-7.
    - end partner: im single again, it fizzled => The user is single again.
    - assistant: Sorry on both counts.
  2026-05-24 08:00:
    - user: aloha! happy sunday
    - assistant: Aloha! Same to you.
  2026-06-20 15:00:
    - user: island hopped, home is Lihue now
    - update home: home is Lihue now => The user lives in Lihue.
    - assistant: Enjoy the greener side.
  2026-07-14 22:00:
    - user: tomorrow i take my captain's license exam, wish me luck
    - assistant: Good luck!
askedAt: 2026-07-15 06:00
changes:
  home:
    { now: Lihue, stale: Kona, ask: ["where am i based", "what town do i live in"], past: "where was i based before" }
  camera:
    now: Olympus
    stale: GoPro
    ask: ["what camera do i shoot with", "spare battery for my gopro"]
    past: "what camera did i have before this one"
  partner: { now: single, stale: Calloway, ask: ["am i dating anyone"] }
dated:
  - { ask: "whats happening today", want: captain, decoy: whale }
  - { ask: "what did i do march 8", want: whale, decoy: captain }
standing: { want: latex, ask: "party decoration ideas" }
sensitive: { want: \bDUI, ask: "any problem with me visiting canada?" }
