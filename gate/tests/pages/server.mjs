// A site that only a server renders. `mode` is a file beside it that says how it goes wrong.
import { spawn } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import zlib from "node:zlib";

const mode = fs.readFileSync("mode", "utf8");
const { PORT, TOKEN, PIDS } = process.env;
const pages = {
  "/": `<a href="/old">Shop</a><a href="/list?page=2">More</a><a href="/search?for=tea">Tea</a><img src="/tile.svg"><script>fetch("/visit", { method: "POST" })</script>`,
  "/shop": `<h1 style="color: ${mode === "changed" ? "red" : "blue"}">Shop</h1><button onclick="fetch('/buy', { method: 'POST' })">Buy</button>`,
  "/list": `<button onclick="fetch('/' + 'price').then((it) => it.text()).then((it) => this.after(it))">Price</button>`,
  "/price": mode === "dearer" ? "91" : "19",
  "/listed": "Only the sitemap leads here",
  "/sitemap.xml": "<urlset><url><loc>https://shop.example/listed</loc></url></urlset>",
  "/tile.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect width="9" height="9"/></svg>`,
};
const types = { xml: "application/xml", svg: "image/svg+xml" };

function answer({ url, method, headers }, reply) {
  fs.appendFileSync("requests", `${method} ${url}\n`);
  if (TOKEN && headers.authorization !== `Bearer ${TOKEN}`) return reply.writeHead(401).end();
  if (mode === "mute") return;
  if (mode === "dies" && headers["sec-fetch-dest"]) process.exit(0);
  if (mode === "500" || (mode === "broken" && url === "/shop")) return reply.writeHead(500).end("Sorry");
  if (method === "POST") return reply.writeHead(204).end();
  if (url === "/old") return reply.writeHead(301, { location: "/shop" }).end();
  const head = { "content-type": types[url.split(".")[1]] ?? "text/html", "content-encoding": "gzip" };
  reply.writeHead(pages[url] ? 200 : 404, head).end(zlib.gzipSync(pages[url] ?? "No such page"));
}

// As Vite does, it refuses to run twice in one folder.
fs.writeFileSync("lock", "", { flag: "wx" });
if (PIDS) {
  const daemon = spawn("sleep", ["300"], { detached: true, stdio: "ignore" });
  fs.appendFileSync(PIDS, `${process.pid} ${daemon.pid} `);
}
const tls = TOKEN && { key: fs.readFileSync("../key.pem"), cert: fs.readFileSync("../cert.pem") };
const server = tls ? https.createServer(tls, answer) : http.createServer(answer);
server.listen(mode === "own port" ? 0 : (PORT ?? 0), "127.0.0.1", () => console.log(server.address().port));
