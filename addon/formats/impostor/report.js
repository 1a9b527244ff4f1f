// One number turns every turntable, so they cannot drift apart.
const turntables = document.getElementById("turntables");
const angle = document.getElementById("angle");
const pause = document.getElementById("pause");
const steps = Number(angle.max) + 1;
let isPaused;

function setPaused(value) {
  isPaused = value;
  pause.textContent = value ? "Play" : "Pause";
}

function turn() {
  turntables.style.setProperty("--turned", angle.valueAsNumber / steps);
}

setPaused(matchMedia("(prefers-reduced-motion)").matches);
pause.onclick = () => setPaused(!isPaused);
angle.oninput = () => {
  setPaused(true);
  turn();
};
setInterval(() => {
  // A touch screen leaves what was tapped hovered.
  if (isPaused || (matchMedia("(hover)").matches && turntables.matches(":hover"))) return;
  angle.value = (angle.valueAsNumber + 1) % steps;
  turn();
}, 4000 / steps);

// The pictures of a row are enlarged in one place, since differences show best when flipped between.
const dialog = document.querySelector("dialog");
const choices = dialog.querySelector("nav");

function enlarge(row, chosen) {
  const figures = [...row.children];
  const buttons = figures.map((figure) => {
    const button = document.createElement("button");
    const { src, alt } = figure.querySelector("img");
    button.textContent = alt;
    button.onclick = () => {
      Object.assign(dialog.querySelector("img"), { src, alt });
      for (const each of buttons) each.setAttribute("aria-pressed", each === button);
      button.focus();
    };
    return button;
  });
  choices.replaceChildren(...buttons);
  dialog.querySelector("span").textContent = row.previousElementSibling.textContent;
  dialog.showModal();
  buttons[figures.indexOf(chosen)].click();
}

for (const button of document.querySelectorAll("figure button")) {
  button.onclick = () => enlarge(button.closest(".row"), button.parentElement);
}
dialog.querySelector("header button").onclick = () => dialog.close();
dialog.onclick = (event) => event.target === dialog && dialog.close();
dialog.onkeydown = (event) => {
  const shown = choices.querySelector('[aria-pressed="true"]');
  if (event.key === "ArrowRight") (shown.nextElementSibling ?? choices.firstElementChild).click();
  if (event.key === "ArrowLeft") (shown.previousElementSibling ?? choices.lastElementChild).click();
};
