//! The HTML that puts a scene into another page.

/// The names of the panes in `?embed=`, from left to right.
pub const PANES: [&str; 4] = ["text", "tree", "canvas", "tool"];

/// Which of [`PANES`] a value of `?embed=` names. Where it names none, they are the text and the canvas,
/// and a tool alone gets the canvas.
pub fn panes(list: &str) -> [bool; 4] {
    let named = PANES.map(|pane| list.split(',').any(|name| name.trim().eq_ignore_ascii_case(pane)));
    match named {
        [false, false, false, tool] => [!tool, false, true, tool],
        _ => named,
    }
}

/// The reverse of [`panes`].
pub fn list(shown: [bool; 4]) -> String {
    let names = PANES.into_iter().zip(shown).filter_map(|(name, on)| on.then_some(name));
    names.collect::<Vec<_>>().join(",")
}

/// The address at which a link opens as an embed.
pub fn address(link: &str, shown: [bool; 4]) -> String {
    let (page, fragment) = link.split_at(link.find('#').unwrap_or(link.len()));
    format!("{page}{}embed={}{fragment}", if page.contains('?') { '&' } else { '?' }, list(shown))
}

pub fn code(link: &str, shown: [bool; 4], title: &str) -> String {
    let quoted = |text: &str| text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    let (title, address) = (quoted(title), quoted(&address(link, shown)));
    format!(
        "<iframe title=\"{title}\" width=\"100%\" height=\"480\" style=\"border: 1px solid #8884; box-sizing: border-box\" \
         loading=\"lazy\" src=\"{address}\"></iframe>"
    )
}
