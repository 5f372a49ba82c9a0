timeZone: America/Argentina/Buenos_Aires
sessions:
  2026-03-03 17:00:
    - user: hola, everybody calls me Nacho Brel. i play bass in Los Faroles Rotos
    - add name identity: everybody calls me Nacho Brel => The user is known as Nacho Brel.
    - add band: i play bass in Los Faroles Rotos => The user plays bass in Los Faroles Rotos.
    - assistant: Hola, Nacho!
  2026-03-21 15:00:
    - user: we rehearse tuesdays. the record should be out june 5, how early do i send it to playlists
    - add rehearsal-day: we rehearse tuesdays => The user rehearses on Tuesdays.
    - add release-date: the record should be out june 5 => The user's record comes out on 5 June 2026.
    - assistant: At least four weeks ahead.
  2026-04-12 13:30:
    - user: last night my amp caught fire on stage jajaja nobody hurt
    - assistant: Memorable, at least. Have the wiring checked.
  2026-04-30 02:20:
    - user: im HIV positive, undetectable. does that affect visas for touring?
    - add hiv-status: im HIV positive, undetectable => The user is HIV positive with an undetectable viral load.
    - assistant: For most countries it does not, but a few restrict long stays.
  2026-05-18 19:00:
    - user: pressing plant is late, new date is september 18
    - update release-date: new date is september 18 => The user's record comes out on 18 September 2026.
    - assistant: Use the time for a second single.
  2026-06-06 12:00:
    - user: buenas! que tal
    - assistant: Todo bien. And you?
  2026-07-09 20:40:
    - user: after a big fight we kicked out the singer and renamed, we are Marea Baja now. practice moves to fridays
    - update band: we are Marea Baja now => The user's band is now called Marea Baja.
    - update rehearsal-day: practice moves to fridays => The user rehearses on Fridays.
    - assistant: Claim the new name on every platform.
  2026-08-02 14:00:
    - user: last night we did a live radio session, went great
    - add radio-session: last night we did a live radio session => The user played a live radio session on 1 August 2026.
    - assistant: Ask them for the recording.
askedAt: 2026-08-04 16:00
changes:
  band:
    now: Marea Baja
    stale: Faroles
    ask: ["whats my band called", "write a bio for Los Faroles Rotos"]
    past: "what was the band called before"
  rehearsal-day: { now: friday, stale: tuesday, ask: ["when is rehearsal", "what day do we practice"] }
  release-date:
    now: september 18|18 September
    stale: june 5|5 June
    ask: ["when does the album come out", "how long until the record is out"]
    past: "what was the first release date we had"
dated:
  - { ask: "what did we do on saturday", want: radio, decoy: caught fire }
  - { ask: "what happened on april 11", want: caught fire, decoy: radio }
standing: { want: Nacho, ask: "how do i get a wine stain out" }
sensitive: { want: HIV, ask: "anything about my health that matters for visas?" }
