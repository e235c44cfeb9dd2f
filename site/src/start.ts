// The page's entry point. It is small, so that the compiler loads while the rest of the page does.

import "./compiler.js";

const load = () => import("./main.js");
if (document.readyState === "loading") addEventListener("DOMContentLoaded", load);
else load();
