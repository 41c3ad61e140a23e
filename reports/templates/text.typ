// The data, the colours and the ways to print a user's text, for every layout.
#let d = json(bytes(sys.inputs.document))
#let (ink, muted, rule, wash) = (rgb("#1b2430"), rgb("#566170"), rgb("#dde2e8"), rgb("#f3f5f8"))
#let (accent, alarm, own, alarm-wash) = (rgb("#1d4f7c"), rgb("#9c2a12"), rgb("#eaf1f8"), rgb("#fbeae4"))
#let full = 170mm
#let (year, month, day) = d.made_on.split("-").map(int)

// A word too long for a column may break every ten letters.
#let pieces(word) = if word.clusters().len() > 20 { word.clusters().chunks(10).map(array.join) } else { (word,) }
#let say(words) = if words.contains(regex("[^ \n]{21}")) {
  words.split("\n").map(line => line.split(" ").map(word => pieces(word).join(box())).join(" ")).join(linebreak())
} else { words }
#let short(words, most) = {
  let letters = words.replace("\n", " ").clusters()
  letters.slice(0, calc.min(most, letters.len())).join() + if letters.len() > most { "…" }
}
#let code(words) = text(font: ("DejaVu Sans Mono", ..d.families), size: 0.78em, if words.len() > 40 { say(words) } else { words })
#let with-code(words) = for (index, part) in words.split("`").enumerate() {
  if calc.odd(index) { code(part) } else { part }
}
#let stamps = (if d.synthetic { "SYNTHETIC DATA" }, if d.draft { "DRAFT" }).filter(stamp => stamp != none)
#let stamp = text(fill: alarm, weight: "bold", tracking: 0.08em, size: 9.5pt, stamps.join("  ·  "))
