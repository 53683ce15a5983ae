//! The mouse, the touch screen and the keyboard of one page.

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType,
    DispatchTouchEventParams, DispatchTouchEventType, MouseButton, TouchPoint,
};

use super::connection::Cdp;
use crate::browser::driver::{KeyEvent, Mouse};
use crate::load::Fault;

pub async fn mouse(page: &Cdp, action: Mouse, [x, y]: [f64; 2]) -> Result<(), Fault> {
    use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased, MouseWheel};
    let click =
        |button: MouseButton, nth| vec![(MousePressed, button.clone(), nth), (MouseReleased, button, nth)];
    let events = match action {
        Mouse::Move => vec![(MouseMoved, MouseButton::None, 0)],
        Mouse::Press => vec![(MousePressed, MouseButton::Left, 1)],
        Mouse::Drag => vec![(MouseMoved, MouseButton::Left, 0)],
        Mouse::Release => vec![(MouseReleased, MouseButton::Left, 1)],
        Mouse::DoubleClick => [click(MouseButton::Left, 1), click(MouseButton::Left, 2)].concat(),
        Mouse::RightClick => click(MouseButton::Right, 1),
        Mouse::Wheel(_) => vec![(MouseWheel, MouseButton::None, 0)],
    };
    let by = if let Mouse::Wheel(by) = action { Some(by) } else { None };
    for (kind, button, clicks) in events {
        let held = match (&kind, &button) {
            (MouseReleased, _) | (_, MouseButton::None) => 0,
            (_, MouseButton::Right) => 2,
            _ => 1,
        };
        let event = DispatchMouseEventParams {
            button: Some(button),
            buttons: Some(held),
            click_count: Some(clicks),
            delta_x: by.map(|by| by[0]),
            delta_y: by.map(|by| by[1]),
            ..DispatchMouseEventParams::new(kind, x, y)
        };
        page.order(event).await?;
    }
    Ok(())
}

pub async fn touch(page: &Cdp, action: Mouse, [x, y]: [f64; 2]) -> Result<(), Fault> {
    let kind = match action {
        Mouse::Move => return Ok(()),
        Mouse::Wheel(_) | Mouse::DoubleClick | Mouse::RightClick => return mouse(page, action, [x, y]).await,
        Mouse::Press => DispatchTouchEventType::TouchStart,
        Mouse::Drag => DispatchTouchEventType::TouchMove,
        Mouse::Release => DispatchTouchEventType::TouchEnd,
    };
    page.order(DispatchTouchEventParams::new(kind, vec![TouchPoint::new(x, y)])).await
}

pub async fn key(
    page: &Cdp,
    KeyEvent { down, key, code, key_code, text, modifiers }: KeyEvent,
) -> Result<(), Fault> {
    let kind = if down { DispatchKeyEventType::KeyDown } else { DispatchKeyEventType::KeyUp };
    let event = DispatchKeyEventParams {
        key: Some(key),
        code: Some(code),
        windows_virtual_key_code: Some(key_code.into()),
        text: Some(text),
        modifiers: Some(modifiers.into()),
        ..DispatchKeyEventParams::new(kind)
    };
    page.order(event).await
}
