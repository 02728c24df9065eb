//! Why a hosted file does not open, in words that say what to do about it.

use super::split;
use crate::exchange::Error;
use crate::exchange::format::without_mark;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It is not an `http` or `https` address.
    NotWeb,
    /// The address holds a user name or a password.
    Credentials,
    /// An `https` page may not read from `http`.
    MixedContent,
    /// The server answers, but does not let other sites read the answer.
    Cors,
    Unreachable,
    Stalled,
    /// With the HTTP status.
    Status(u16),
    /// HTML came in the place of the file.
    WebPage,
    /// GitHub's page about a file, with the address of the file itself.
    GitHubPage(String),
    Refused(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Failure {
    pub fn explain(&self, url: &str) -> String {
        let cause = match self {
            Self::NotWeb => "It is not an http or https address.".into(),
            Self::Credentials => "It holds a user name or a password, and ivlab sends neither.".into(),
            Self::MixedContent => {
                "This page came by https, so the browser forbids it to read from an http address (mixed \
                 content). Use an https address."
                    .into()
            }
            Self::Cors => {
                "Its server does not let other sites read it (CORS). The server must send the header \
                 “Access-Control-Allow-Origin: *”. Until it does, download the file and drop it here."
                    .into()
            }
            Self::Unreachable => "Its server cannot be reached. Check the address and the connection.".into(),
            Self::Stalled => "Its server has stopped answering. Reload the page to try again.".into(),
            Self::Status(status @ (404 | 410)) => {
                format!("The server has no such file ({status}). Check the address, and its capital letters.")
            }
            Self::Status(status @ (401 | 403)) => {
                format!("The file is not public ({status}), and ivlab sends no password or cookie.")
            }
            Self::Status(status) => format!("The server answered with the error {status}."),
            Self::WebPage => {
                "That is a web page, such as a preview or a login form, and not a scene. Use the address \
                 of the file itself, which is often behind “Raw” or “Download”."
                    .into()
            }
            Self::GitHubPage(raw) => {
                format!("That is GitHub's web page about the file. The file itself is at {raw}")
            }
            Self::Refused(error) => error.to_string(),
        };
        format!("{url} cannot be opened. {cause}")
    }
}

/// Refuses an address that is sure to fail. Both addresses are as a browser spells them.
pub fn vet(url: &str, page: &str) -> Result<(), Failure> {
    let (origin, path) = split(url).ok_or(Failure::NotWeb)?;
    if origin.contains('@') {
        return Err(Failure::Credentials);
    }
    if page.starts_with("https:") && origin.strip_prefix("http://").is_some_and(|host| !is_loopback(host)) {
        return Err(Failure::MixedContent);
    }
    // GitHub lets no other site read its pages, so fetching one would only tell of CORS.
    match (origin, &*path.splitn(4, '/').collect::<Vec<_>>()) {
        ("https://github.com", [owner, repository, "blob" | "raw", file]) => {
            Err(Failure::GitHubPage(format!("https://raw.githubusercontent.com/{owner}/{repository}/{file}")))
        }
        _ => Ok(()),
    }
}

/// Browsers let an `https` page read from the machine that they run on.
fn is_loopback(host: &str) -> bool {
    let name = host.split(':').next().unwrap_or(host);
    name == "localhost"
        || name.ends_with(".localhost")
        || host.starts_with("[::1]")
        || name.parse().is_ok_and(|address: std::net::Ipv4Addr| address.is_loopback())
}

/// Goes by the content, since servers give scenes all sorts of types.
pub(super) fn is_web_page(bytes: &[u8]) -> bool {
    let start = without_mark(bytes).trim_ascii_start();
    let opens =
        |tag: &str| start.get(..tag.len()).is_some_and(|head| head.eq_ignore_ascii_case(tag.as_bytes()));
    ["<!doctype html", "<html", "<head", "<body", "<meta", "<script"].into_iter().any(opens)
}
