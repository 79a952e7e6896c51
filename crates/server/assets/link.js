// Confirms a sign-in link without a click. The server decides where that is safe.

document.querySelector("form")?.requestSubmit();
