export const COUNTER_PAGE = `<title>Counter</title><h1>Counter</h1>
<label>Name <input id="name"></label>
<button id="add" onclick="count.textContent++">Add one</button>
<p>Count: <span id="count">0</span></p>`;

const CONTROLS = `<h1>Orders</h1>
<label>Name <input id="name"></label> <label>City <input id="city"></label>
<label>Size <select id="size"><option>Small<option>Large</select></label>
<label>Receipt <input id="receipt" type="file"></label>
<button id="ask" onclick="last.textContent = prompt('Why?')">Ask</button>
<button id="tip" onmouseenter="last.textContent = 'hovered'">Tip</button>
<span id="card" draggable="true">Card</span>
<span id="bin" ondragover="event.preventDefault()" ondrop="last.textContent = 'dropped'">Bin</span>
<p id="last">Nothing yet</p>`;

const rowOf = (number: number) => `<tr><td>${number}<td><a href="/customers/${number}">Customer ${number}</a>
<td>customer${number}@example.com<td>${(number * 37) % 1000}.00<td><button>Open order ${number}.</button>`;

/** A few controls over a table. A click on a row's button writes that button's text into #last. */
export function tablePage(rows: number) {
  const body = Array.from({ length: rows }, (_, index) => rowOf(index + 1)).join('\n');
  return `<title>Orders</title>${CONTROLS}
<table onclick="last.textContent = event.target.textContent">
<thead><tr><th>Order<th>Customer<th>Email<th>Total<th>Action<tbody>${body}</table>`;
}

/** Its field names are new each time, so they can only be learnt from the page. */
export function signInPage(action: string, names: { email: string; password: string }) {
  return `<title>Account</title><h1>Your account</h1><form method="post" action="${action}">
<label>Email <input type="email" name="${names.email}" required></label>
<label>Password <input type="password" name="${names.password}" required></label>
<button>Sign in</button></form>`;
}
