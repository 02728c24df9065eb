//! `?src=`: a scene, a model, an archive or a lesson on a web server.

use ivlab::exchange::hosted::{self, Crawl, Failure};
use ivlab::exchange::{Error, File, MAX_BYTES, Manifest, arrange};
use js_sys::Promise;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::autosave::Origin;
use crate::state::{Notice, app};
use crate::{formats, recovery, workspace};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ivlabHost, js_name = fetchHosted)]
    fn fetch_hosted(url: &str, limit: usize) -> Promise;
    #[wasm_bindgen(js_namespace = ivlabHost, js_name = isReachable)]
    async fn is_reachable(url: &str) -> JsValue;

    type Fetched;
    #[wasm_bindgen(method, getter)]
    fn url(this: &Fetched) -> String;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &Fetched) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, getter)]
    fn failure(this: &Fetched) -> String;
}

/// The address that answered in the end, and its bytes.
async fn answer(fetching: Promise) -> Result<(String, Vec<u8>), Failure> {
    let fetched: Fetched = JsFuture::from(fetching).await.map_err(|_| Failure::Unreachable)?.unchecked_into();
    fetched.bytes().map(|bytes| (fetched.url(), bytes)).ok_or_else(|| match &*fetched.failure() {
        "large" => Error::TooLarge(MAX_BYTES).into(),
        "stalled" => Failure::Stalled,
        other => other.parse().map_or(Failure::Unreachable, Failure::Status),
    })
}

async fn gather(url: &str, page: &str) -> Result<(Option<String>, Vec<File<'static>>), Failure> {
    hosted::vet(url, page)?;
    let (found, bytes) = match answer(fetch_hosted(url, MAX_BYTES)).await {
        Err(Failure::Unreachable) if is_reachable(url).await.is_truthy() => Err(Failure::Cors),
        other => other,
    }?;
    // Looking for the files that a scene names reads it, which last time was the end of the page.
    if recovery::holds_next(url) {
        let name = arrange::base_name(found.split(['?', '#']).next().unwrap_or_default());
        return Ok((None, arrange::gather(vec![File::new(name, bytes)])?));
    }
    let mut crawl = recovery::guard(url, || Crawl::new(&found, bytes))?;
    loop {
        let requests = crawl.requests()?;
        if requests.is_empty() {
            return Ok(crawl.finish()?);
        }
        let fetches: Vec<_> =
            requests.iter().map(|request| fetch_hosted(&request.url, crawl.room())).collect();
        for (request, fetching) in requests.into_iter().zip(fetches) {
            match answer(fetching).await {
                Err(failure @ (Failure::Refused(_) | Failure::Stalled)) => return Err(failure),
                // The scene opens without a file that is not to be had, and lists it as missing.
                other => recovery::guard(url, || crawl.receive(request, other.ok().map(|(_, bytes)| bytes)))?,
            }
        }
    }
}

/// Opens an address, which may be relative to the page, and gives it in full.
pub async fn open(address: &str, view: Option<Manifest>) -> Result<String, String> {
    let page = super::links::page();
    let url =
        web_sys::Url::new_with_base(address, &page).map_err(|_| Failure::NotWeb.explain(address))?.href();
    app().notice.set(Some(Notice { text: format!("Fetching {url}…"), is_error: false }));
    let (main, files) = gather(&url, &page).await.map_err(|failure| failure.explain(&url))?;
    let view = view.or(main.map(|main| Manifest { main, ..Manifest::default() }));
    formats::import(files, false, |files| workspace::open_as(files, view, Origin::Address)).await?;
    Ok(url)
}
