//! The mouse and the keyboard, as WebDriver's actions.

use serde_json::{Value, json};

use crate::browser::driver::{KeyEvent, Mouse};

/// WebDriver has a private character for each. The function keys follow `F1`.
const KEYS: [(&str, u32); 18] = [
    ("Backspace", 0xE003),
    ("Tab", 0xE004),
    ("Enter", 0xE006),
    ("Shift", 0xE008),
    ("Control", 0xE009),
    ("Alt", 0xE00A),
    ("Escape", 0xE00C),
    ("PageUp", 0xE00E),
    ("PageDown", 0xE00F),
    ("End", 0xE010),
    ("Home", 0xE011),
    ("ArrowLeft", 0xE012),
    ("ArrowUp", 0xE013),
    ("ArrowRight", 0xE014),
    ("ArrowDown", 0xE015),
    ("Insert", 0xE016),
    ("Delete", 0xE017),
    ("Meta", 0xE03D),
];
const F1: u32 = 0xE031;

pub fn mouse(action: Mouse, [x, y]: [f64; 2]) -> Value {
    let whole = |pixels: f64| pixels.round() as i64;
    let [down, up] =
        ["pointerDown", "pointerUp"].map(|kind| move |button: u8| json!({ "type": kind, "button": button }));
    let actions = match action {
        Mouse::Move | Mouse::Drag => json!([{ "type": "pointerMove", "x": x, "y": y }]),
        Mouse::Press => json!([down(0)]),
        Mouse::Release => json!([up(0)]),
        Mouse::DoubleClick => json!([down(0), up(0), down(0), up(0)]),
        Mouse::RightClick => json!([down(2), up(2)]),
        Mouse::Wheel([across, along]) => {
            json!([{ "type": "scroll", "x": whole(x), "y": whole(y), "deltaX": whole(across), "deltaY": whole(along) }])
        }
    };
    let source = if matches!(action, Mouse::Wheel(_)) { "wheel" } else { "pointer" };
    json!({ "type": source, "id": source, "actions": actions })
}

pub fn key(KeyEvent { down, key, .. }: KeyEvent) -> Value {
    let function = || Some(F1 + key.strip_prefix('F')?.parse::<u32>().ok()? - 1);
    let named = KEYS.iter().find(|(name, _)| *name == key).map(|&(_, code)| code).or_else(function);
    let value = named.and_then(char::from_u32).map_or(key, String::from);
    json!({ "type": "key", "id": "key", "actions": [{ "type": if down { "keyDown" } else { "keyUp" }, "value": value }] })
}
