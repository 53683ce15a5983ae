//! The server, over real connections, asked as a browser asks its proxy.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use ground_gate_server::{Host, ORIGIN, Server, Site};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const FROM_PAGE: &str = "Origin: http://localhost\r\n";

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Reply {
    fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

async fn send(server: &Server, line: &str, headers: &str, body: &[u8]) -> Reply {
    let mut stream = TcpStream::connect(server.addr()).await.unwrap();
    let (host, len) = (server.addr(), body.len());
    let head = format!("{line} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {len}\r\n");
    stream.write_all(&[head.as_bytes(), headers.as_bytes(), b"\r\n", body].concat()).await.unwrap();
    let mut text = String::new();
    stream.read_to_string(&mut text).await.unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
}

async fn get_with(server: &Server, path: &str, headers: &str) -> Reply {
    send(server, &format!("GET {ORIGIN}{path}"), headers, b"").await
}

async fn get(server: &Server, path: &str) -> Reply {
    get_with(server, path, "").await
}

async fn post(server: &Server, path: &str, headers: &str, body: &[u8]) -> u16 {
    send(server, &format!("POST {ORIGIN}{path}"), headers, body).await.status
}

/// A site whose files each hold their own name, with a private file and a folder of assets beside it.
fn fixture() -> (TempDir, Site) {
    let dir = tempfile::tempdir().unwrap();
    let pages = ["index.html", "404.html", "Blog/index.html", "Blog/rain.html", "v1.2.html", "both.html"];
    let others = ["both/index.html", "caf\u{e9} noir.html", "a.js", "a.mjs", "a.cjs", "a.wasm", "a.css"];
    for name in pages.iter().chain(&others).chain(&[".git/config", "../private.txt", "../assets/a.bin"]) {
        let path = dir.path().join("site").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, name).unwrap();
    }
    let site = Site { root: dir.path().join("site"), ..Site::default() };
    (dir, site)
}

async fn assert_serves(server: &Server, expected: &[(&str, u16, &str)]) {
    for &(path, status, body) in expected {
        let reply = get(server, path).await;
        assert_eq!((reply.status, reply.body.as_str()), (status, body), "{path}");
    }
}

#[tokio::test]
async fn urls_resolve_as_on_github_pages() {
    let (_dir, site) = fixture();
    let server = Server::start(site).await.unwrap();
    let expected = [
        ("/?ground=debug", 200, "index.html"),
        ("/Blog/rain", 200, "Blog/rain.html"),
        ("/Blog/rain.html", 200, "Blog/rain.html"),
        ("/Blog/", 200, "Blog/index.html"),
        ("/v1.2", 200, "v1.2.html"),
        ("/both", 200, "both.html"),
        ("/both/", 200, "both/index.html"),
        ("/caf%C3%A9%20noir", 200, "caf\u{e9} noir.html"),
        ("/Blog/rain/", 404, "404.html"),
        ("/absent", 404, "404.html"),
        ("/blog/rain", 404, "404.html"),
        ("/A.js", 404, "404.html"),
    ];
    assert_serves(&server, &expected).await;
    assert_eq!(get(&server, "/a.js").await.header("access-control-allow-origin"), Some("*"));
    for path in ["/Blog?a=1", "//Blog?a=1"] {
        let reply = get(&server, path).await;
        assert_eq!((reply.status, reply.header("location")), (301, Some("/Blog/?a=1")));
    }
    assert_eq!(send(&server, "GET /Blog/rain", "", b"").await.body, "Blog/rain.html");
    assert_eq!(post(&server, "/Blog/rain", FROM_PAGE, b"").await, 405);
}

#[tokio::test]
async fn a_base_path_mounts_and_headers_apply() {
    let (dir, site) = fixture();
    let site = Site {
        base_path: "/my docs/".into(),
        mounts: vec![("/data".into(), dir.path().join("assets"))],
        headers: vec![("Cross-Origin-Opener-Policy".into(), "same-origin".into())],
        ..site
    };
    let server = Server::start(site).await.unwrap();
    let expected = [
        ("/my%20docs/Blog/rain", 200, "Blog/rain.html"),
        ("/my%20docs", 301, ""),
        ("/Blog/rain", 404, "404.html"),
        ("/data/a.bin", 200, "../assets/a.bin"),
        ("/my%20docs/data/a.bin", 200, "../assets/a.bin"),
        ("/data/../private.txt", 404, "404.html"),
    ];
    assert_serves(&server, &expected).await;
    assert_eq!(get(&server, "/my%20docs/").await.header("cross-origin-opener-policy"), Some("same-origin"));
}

#[tokio::test]
async fn a_single_page_site_falls_back_for_pages_but_not_assets() {
    let (_dir, site) = fixture();
    let server = Server::start(Site { spa: true, ..site }).await.unwrap();
    let expected = [("/users/7", 200, "index.html"), ("/a.js", 200, "a.js"), ("/b.js", 404, "404.html")];
    assert_serves(&server, &expected).await;
    assert_eq!(get_with(&server, "/release/1.2", "Accept: text/html\r\n").await.body, "index.html");
}

#[tokio::test]
async fn types_and_ranges_are_right_and_file_times_never_show() {
    let (_dir, site) = fixture();
    let server = Server::start(site).await.unwrap();
    for (path, mime) in [
        ("/Blog/rain", "text/html; charset=utf-8"),
        ("/a.js", "text/javascript; charset=utf-8"),
        ("/a.mjs", "text/javascript; charset=utf-8"),
        ("/a.cjs", "text/javascript; charset=utf-8"),
        ("/a.css", "text/css; charset=utf-8"),
        ("/a.wasm", "application/wasm"),
    ] {
        let reply = get_with(&server, path, "If-None-Match: *\r\n").await;
        assert_eq!((reply.status, reply.header("content-type")), (200, Some(mime)));
        assert_eq!(["etag", "last-modified", "cache-control"].map(|name| reply.header(name)), [None; 3]);
    }
    let part = get_with(&server, "/a.wasm", "Range: bytes=2-4\r\n").await;
    assert_eq!((part.status, part.header("content-range"), &*part.body), (206, Some("bytes 2-4/6"), "was"));
    assert_eq!(get_with(&server, "/a.wasm", "Range: bytes=9-\r\n").await.status, 416);
}

#[tokio::test]
async fn nothing_outside_the_folder_is_served() {
    let (dir, site) = fixture();
    let private = dir.path().join("private.txt");
    for (target, link) in [("../private.txt", "out"), ("..", "up"), (".git", "history"), ("a.css", "in.js")] {
        symlink(target, site.root.join(link)).unwrap();
    }
    let server = Server::start(site).await.unwrap();
    let absolute = format!("/{}", private.to_str().unwrap().replace('/', "%2f"));
    let dotted = ["/../private.txt", "/%2e%2e/private.txt", "/..%2fprivate.txt", &absolute, "/a.js%00"];
    for path in dotted.iter().chain(&["/out", "/up/private.txt", "/.git/config", "/history/config"]) {
        assert_serves(&server, &[(path, 404, "404.html")]).await;
    }
    assert_serves(&server, &[("/in.js", 200, "a.css")]).await;
}

#[tokio::test]
async fn other_hosts_are_refused_and_never_contacted() {
    let (_dir, site) = fixture();
    let server = Server::start(site).await.unwrap();
    let other = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    other.set_nonblocking(true).unwrap();
    let host = other.local_addr().unwrap();
    for line in
        [format!("GET http://{host}/"), format!("CONNECT {host}"), format!("CONNECT {}", server.addr())]
    {
        let mut stream = TcpStream::connect(server.addr()).await.unwrap();
        stream.write_all(format!("{line} HTTP/1.1\r\nHost: localhost\r\n\r\n").as_bytes()).await.unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).await.unwrap();
        assert_eq!(&status, b"HTTP/1.1 403", "{line}");
    }
    assert_eq!(other.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[tokio::test]
async fn the_intake_takes_one_post_from_the_page() {
    let (_dir, site) = fixture();
    let server = Server::start(site).await.unwrap();
    let frame: Vec<u8> = (0..=250).collect::<Vec<u8>>().repeat(66_000);
    let upload = server.expect(frame.len());
    assert_eq!(post(&server, upload.path(), "", b"").await, 403);
    assert_eq!(post(&server, upload.path(), "Origin: null\r\n", b"").await, 403);
    assert_eq!(post(&server, &format!("{}0", upload.path()), FROM_PAGE, b"").await, 404);
    assert_eq!(upload.take(), None);

    assert_eq!(post(&server, upload.path(), FROM_PAGE, &frame).await, 204);
    assert_eq!(post(&server, upload.path(), FROM_PAGE, b"").await, 404);
    assert!(upload.take() == Some(frame));
}

#[tokio::test]
async fn the_intake_refuses_a_wrong_length_and_a_withdrawn_path() {
    let (_dir, site) = fixture();
    let server = Server::start(site).await.unwrap();
    for body in ["abc", "abcde"] {
        let upload = server.expect(4);
        assert_eq!(post(&server, upload.path(), FROM_PAGE, body.as_bytes()).await, 400);
        assert_eq!(upload.take(), None);
    }
    let withdrawn = server.expect(0).path().to_owned();
    assert_eq!(post(&server, &withdrawn, FROM_PAGE, b"").await, 404);
}

#[tokio::test]
async fn a_bad_site_is_an_error_that_names_the_cause() {
    let (dir, site) = fixture();
    let header = Site { headers: vec![("Two words".into(), "1".into())], ..site.clone() };
    assert!(Server::start(header).await.unwrap_err().to_string().contains("Two words"));
    let mount = Site { mounts: vec![("/m".into(), dir.path().join("absent"))], ..site };
    assert!(Server::start(mount).await.unwrap_err().to_string().contains("absent"));
}

#[tokio::test]
async fn dropping_the_server_closes_its_open_connections() {
    let (_dir, site) = fixture();
    let server = Server::start(site).await.unwrap();
    let mut stream = TcpStream::connect(server.addr()).await.unwrap();
    stream.write_all(b"HEAD http://localhost/ HTTP/1.1\r\nHost: localhost\r\n\r\n").await.unwrap();
    stream.read_u8().await.unwrap();
    drop(server);
    let mut rest = String::new();
    stream.read_to_string(&mut rest).await.unwrap();
    assert!(rest.ends_with("\r\n\r\n"));
}

#[tokio::test]
async fn redirects_are_applied_as_each_host_documents_them() {
    let (_dir, site) = fixture();
    let rules = "/news/:year/* /Blog/:splat?y=:year\n/v1.2 /both 302\n/a.js /a.css 200!\n/shop id=:id /item/:id 307\n/app/* /index.html 200";
    fs::write(site.root.join("_redirects"), rules).unwrap();
    let netlify = Server::start(Site { host: Host::Netlify, ..site.clone() }).await.unwrap();
    let cloudflare = Server::start(Site { host: Host::Cloudflare, ..site }).await.unwrap();
    for (server, path, status, to) in [
        (&netlify, "/news/2020/a/b", 301, Some("/Blog/a/b?y=2020")),
        (&cloudflare, "/news/2020/a", 302, Some("/Blog/a?y=2020")),
        (&netlify, "/v1.2", 200, None),
        (&cloudflare, "/v1.2?a=1", 302, Some("/both?a=1")),
        (&netlify, "/shop?id=7", 307, Some("/item/7")),
        (&netlify, "/shop", 404, None),
    ] {
        let reply = get(server, path).await;
        assert_eq!((reply.status, reply.header("location")), (status, to), "{path}");
    }
    assert_serves(&netlify, &[("/a.js", 200, "a.css"), ("/app/deep/down", 200, "index.html")]).await;
}

#[tokio::test]
async fn headers_add_up_and_say_how_long_a_file_is_kept() {
    let (_dir, site) = fixture();
    let throttled = async || Server::start_throttled(site.clone(), 1000.0, Duration::ZERO).await.unwrap();
    assert_eq!(get(&throttled().await, "/a.js").await.header("cache-control"), Some("max-age=600"));

    let rules = "/*\n  X-Of: all\n/*.js\n  X-Of: scripts\n  Cache-Control: immutable\n/a.css\n  ! X-Of";
    fs::write(site.root.join("_headers"), rules).unwrap();
    let server = throttled().await;
    let (script, style) = (get(&server, "/a.js").await, get(&server, "/a.css").await);
    assert_eq!(
        [script.header("x-of"), script.header("cache-control")],
        [Some("all, scripts"), Some("immutable")]
    );
    assert_eq!(
        [style.header("x-of"), style.header("cache-control")],
        [None, Some("public, max-age=0, must-revalidate")]
    );
    let condition = format!("If-None-Match: {}\r\n", style.header("etag").unwrap());
    assert_eq!(get_with(&server, "/a.css", &condition).await.status, 304);
}
