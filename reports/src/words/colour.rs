//! A name for a colour.

/// Each name with the hue, in degrees, at which it ends.
const HUES: [(f64, &str); 9] = [
    (15.0, "red"),
    (45.0, "orange"),
    (70.0, "yellow"),
    (165.0, "green"),
    (190.0, "teal"),
    (255.0, "blue"),
    (300.0, "purple"),
    (345.0, "pink"),
    (360.0, "red"),
];

/// `rgb(0, 128, 0)` as `dark green (#008000)`. `None` for any other value than an opaque colour.
pub fn named(value: &str) -> Option<String> {
    let levels = value.strip_prefix("rgb(")?.strip_suffix(')')?.split(", ").map(|level| level.parse().ok());
    let levels: [u8; 3] = levels.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let [r, g, b] = levels.map(|level| f64::from(level) / 255.0);
    let (most, least) = (r.max(g).max(b), r.min(g).min(b));
    let lightness = most.midpoint(least);
    let hue = (3_f64.sqrt() * (g - b)).atan2(2.0 * r - g - b).to_degrees().rem_euclid(360.0);
    let (shade, name) = match lightness {
        ..0.08 => ("", "black"),
        0.97.. => ("", "white"),
        _ => (
            [(0.3, "dark "), (0.7, ""), (1.0, "light ")].into_iter().find(|(end, _)| lightness < *end)?.1,
            if most - least < 0.1 { "grey" } else { HUES.into_iter().find(|(end, _)| hue <= *end)?.1 },
        ),
    };
    Some(format!("{shade}{name} (#{:02x}{:02x}{:02x})", levels[0], levels[1], levels[2]))
}

#[test]
fn a_colour_has_a_name_and_its_code() {
    let names = ["rgb(0, 170, 0)", "rgb(221, 221, 221)", "rgb(0, 0, 128)", "rgb(255, 0, 0)"].map(named);
    let expected = ["green (#00aa00)", "light grey (#dddddd)", "dark blue (#000080)", "red (#ff0000)"];
    assert_eq!(names, expected.map(|name| Some(name.into())));
    assert_eq!(named("rgba(0, 0, 0, 0.5)"), None);
}
