//! A browser runs the CSS animations of an SVG image in real time, where no script or debugger can reach them.

/// Holds each animation at a time when any that has an end has reached it, and few loops are at their start.
pub const STILL_SVG: &str = "<style xmlns='http://www.w3.org/2000/svg'>\
    *{animation-delay:-1000.37s!important;animation-play-state:paused!important}</style>";

/// The image with its CSS animations held still. `None` if it has none.
pub fn stilled_svg(svg: &[u8]) -> Option<Vec<u8>> {
    let text = str::from_utf8(svg).ok().filter(|text| text.contains("@keyframes"))?;
    let (content, end) = text.split_at(text.rfind("</svg")?);
    Some([content, STILL_SVG, end].concat().into())
}
