//! Answers the browser from memory. No request ever leads to the disk.

use std::io::Cursor;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use ivlab::exchange::format::ending;
use tiny_http::{Header, Method, Request, Response, Server};

use super::site::Site;
use super::watch::Published;

/// A browser keeps its saved scenes by port, so the same one is tried first each time.
const USUAL_PORT: u16 = 8417;

/// They keep the address from other sites, and the answers from other sites' pages.
const HEADERS: [(&str, &str); 5] = [
    ("Cache-Control", "no-store"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-Frame-Options", "SAMEORIGIN"),
];

/// Serves in the background, and gives the page's address.
pub fn start(port: Option<u16>, site: Site, scene: Published) -> Result<String, String> {
    let listen = |port| {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| format!("cannot listen on port {port}: {error}"))
    };
    let listener = port.map_or_else(|| listen(USUAL_PORT).or_else(|_| listen(0)), listen)?;
    let server = Server::from_listener(listener, None).map_err(|error| error.to_string())?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| format!("cannot make a secret address: {error}"))?;
    let root = format!("/{:032x}/", u128::from_le_bytes(secret));
    let address = format!("http://{}{root}", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let answer = answer(&request, &root, &site, &scene);
            // A slow reader holds up no other.
            std::thread::spawn(move || respond(request, answer));
        }
    });
    Ok(address)
}

/// The status, the media type and the body.
type Answer = (u16, &'static str, Arc<[u8]>);

fn answer(request: &Request, root: &str, site: &Site, scene: &Published) -> Answer {
    let refusal = |status, text: &str| (status, "text/plain", text.as_bytes().into());
    if !is_for_this_computer(request) {
        return refusal(403, "ivlab view answers only as 127.0.0.1 or localhost.\n");
    }
    if !matches!(request.method(), Method::Get | Method::Head) {
        return refusal(405, "ivlab view takes nothing in.\n");
    }
    let path = request.url().split('?').next().and_then(|path| path.strip_prefix(root));
    let found = path
        .and_then(|path| Some((200, media_type(path), site.get(path).cloned().or_else(|| scene.get(path))?)));
    found.unwrap_or_else(|| refusal(404, "Nothing is here. Open the address that ivlab view printed.\n"))
}

/// Another site can point its own name at 127.0.0.1, but its requests then carry that name. The port may
/// be any, since SSH can forward from another.
fn is_for_this_computer(request: &Request) -> bool {
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    matches!(host.and_then(|host| host.value.as_str().split(':').next()), Some("127.0.0.1" | "localhost"))
}

/// A scene's files have numbers for addresses, so a browser never takes one for a page or a script.
fn media_type(path: &str) -> &'static str {
    match &*ending(path) {
        _ if path.is_empty() => "text/html; charset=utf-8",
        "css" => "text/css",
        "js" => "text/javascript",
        "json" | "webmanifest" => "application/json",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "wasm" => "application/wasm",
        "webp" => "image/webp",
        _ => "application/octet-stream",
    }
}

fn respond(request: Request, (status, media_type, body): Answer) {
    let headers = HEADERS.into_iter().chain([("Content-Type", media_type)]);
    let headers = headers.filter_map(|(name, value)| Header::from_bytes(name, value).ok()).collect();
    let length = Some(body.len());
    let response = Response::new(status.into(), headers, Cursor::new(body), length, None);
    // A browser that has gone needs no answer.
    let _ = request.respond(response.with_chunked_threshold(usize::MAX));
}
