const all = (selector) => [...document.querySelectorAll(selector)];

for (const line of all(".line[role]")) {
  const choose = () => {
    const chosen = line.ariaPressed === "true" ? "summary" : line.dataset.line;
    for (const other of all(".line[role]")) other.ariaPressed = String(other.dataset.line === chosen);
    for (const layer of all(".marks")) layer.hidden = layer.dataset.line !== chosen;
    for (const legend of all(".legend")) legend.style.visibility = chosen === "summary" ? "" : "hidden";
  };
  line.addEventListener("click", choose);
  line.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      choose();
    }
  });
}

const bar = document.querySelector(".bar");
if (bar) {
  // Browsers decode every embedded picture at once, so most get theirs only as they come near the screen.
  const nearing = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      for (const image of target.querySelectorAll("img:not([src])")) {
        const holder = image.id ? image : document.getElementById(image.dataset.same);
        image.src = holder.dataset.src ?? holder.src;
      }
      nearing.unobserve(target);
    }
  }, { rootMargin: "1000px" });
  for (const card of all("article")) nearing.observe(card);
  const cards = all("article").map((card) => [card, [...card.querySelectorAll("h2, p")].map((part) => part.textContent).join(" ").toLowerCase()]);
  const filter = () => {
    const flags = all(".bar :checked").map((input) => input.value);
    const words = bar.querySelector("[type=search]").value.toLowerCase();
    for (const [card, text] of cards) {
      card.toggleAttribute("hidden", !(flags.every((flag) => card.dataset.flags.includes(flag)) && text.includes(words)));
    }
    bar.querySelector("output").value = `${cards.filter(([card]) => !card.hidden).length} of ${cards.length}`;
  };
  bar.addEventListener("input", filter);
  filter();
}
