# What a real model is asked to learn. The cases are model-labelled.
# A stored fact must match every pattern in `words`, and must be a denial exactly when `negative` is set.
tune:
  statements:
    - { say: I live in Ghent., words: [Ghent] }
    - { say: I am allergic to kiwi., words: [allerg, kiwi] }
    - { say: I work as a plumber., words: [plumb] }
    - { say: My dog is called Marzipan., words: [dog, Marzipan] }
    - { say: I don't eat beef., words: [beef], negative: true }
    - { say: Please always answer in French., words: [French] }
    - { say: our team releases every wednesday, words: [releas, wednesday] }
    - { say: My sister Oriel is a vet., words: [sister, vet] }
    - { say: I play badminton on Sundays., words: [badminton, Sunday] }
    - { say: I never drink tea., words: [tea], negative: true }
    - { say: i drive a skoda octavia, words: [octavia] }
    - { say: My name is Caspian., words: [Caspian] }
  changes:
    - { before: I live in Turin., after: I have moved to Genoa., old: Turin, now: Genoa }
    - { before: I work at Bellwick Foods., after: I started a new job at Orrery Bank., old: Bellwick, now: Orrery }
    - { before: My phone is a Pixel., after: I replaced my phone with an iPhone., old: Pixel, now: iPhone }
    - { before: My yoga class is on Mondays., after: my yoga class is on fridays now, old: Monday, now: Friday }
report:
  statements:
    - { say: I live in Valparaíso., words: [Valpara] }
    - { say: I'm allergic to penicillin., words: [allerg, penicillin] }
    - { say: I am a primary school teacher., words: [teach] }
    - { say: We have a cat named Turnip., words: [cat, Turnip] }
    - { say: I don't drink alcohol., words: [alcohol], negative: true }
    - { say: Always use metric units with me., words: [metric] }
    - { say: Our standup is at 9:30 every morning., words: [stand-?up, "9:30"] }
    - { say: My brother lives in Adelaide., words: [brother, Adelaide] }
    - { say: I go climbing on Thursdays., words: [climb, Thursday] }
    - { say: I can't swim., words: [swim], negative: true }
    - { say: I drive a Nissan Leaf., words: [Leaf] }
    - { say: You can call me Perrin., words: [Perrin] }
    - { say: im vegetarian, words: [vegetarian] }
    - { say: My birthday is on 14 August., words: [birthday|born, "14", Aug] }
    - { say: I speak Polish and German., words: [Polish, German] }
    - { say: My wife is called Isaura., words: [wife|married|spouse, Isaura] }
    - { say: I have two daughters., words: [two|2, daughters] }
    - { say: I take metformin every day., words: [metformin] }
    - { say: I prefer tabs to spaces., words: [prefer\w* (using )?tabs] }
    - { say: I do not own a television., words: [television|TV], negative: true }
    - { say: i'm studying economics at university, words: [economics] }
    - { say: My favourite author is Ysolde Marrack., words: [Marrack] }
    - { say: We use PostgreSQL for our main database., words: [Postgres] }
    - { say: I play the trombone., words: [trombone] }
    - { say: I never work on weekends., words: [weekend], negative: true }
    - { say: I grew up on a farm in Manitoba., words: [Manitoba] }
    - { say: My dentist is Dr Quenby., words: [dentist, Quenby] }
    - { say: I'm training for a triathlon., words: [triathlon] }
    - { say: my laptop runs fedora, words: [fedora] }
    - { say: I dislike mushrooms., words: [mushroom], negative: true }
  changes:
    - { before: I live in Cardiff., after: I moved to Bristol last week., old: Cardiff, now: Bristol }
    - { before: I work at Tessel Marine., after: I quit and now work at Hollin Press., old: Tessel, now: Hollin }
    - { before: I drive a Golf., after: I sold my car and bought a Prius., old: Golf, now: Prius }
    - { before: I am vegan., after: I'm pescatarian these days., old: vegan, now: pescatarian }
    - before: I go to the gym on Tuesdays.
      after: I've switched my gym day to Saturday.
      old: Tuesday
      now: Saturday
    - { before: My doctor is Dr Selwyn., after: My new doctor is Dr Achterberg., old: Selwyn, now: Achterberg }
    - before: My report is due in October.
      after: The report's deadline has moved to December.
      old: October
      now: December
    - { before: My manager is Corwin., after: i report to Thessaly now, old: Corwin, now: Thessaly }
    - { before: I write code in Vim., after: I have changed my editor to Zed., old: Vim, now: Zed }
    - before: We host our site on Netlify.
      after: We migrated the site to Cloudflare.
      old: Netlify
      now: Cloudflare
