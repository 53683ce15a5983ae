//! A person at `report.html`: real keys, mouse and touch in Chromium, from disk and with no network.

use std::path::Path;
use std::time::Duration;

use chromiumoxide::page::ScreenshotParams;
use chromiumoxide::types::MethodId;
use chromiumoxide::{Browser, BrowserConfig, Command, Method, Page};
use futures::StreamExt;
use ground_gate::internals::Launch;
use ground_gate::internals::decode_png;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub const ALT: u8 = 1;
pub const CTRL: u8 = 2;

pub struct Reviewer {
    browser: Browser,
    page: Page,
    runtime: Runtime,
    _profile: TempDir,
}

/// Any command of the DevTools protocol.
#[derive(serde::Serialize)]
#[serde(transparent)]
struct Call(#[serde(skip)] &'static str, Value);

impl Reviewer {
    /// A window under 800 pixels wide is a phone's.
    pub fn open(folder: &Path, width: u32) -> Self {
        let program = std::env::var_os("GROUND_GATE_CHROME").map(Into::into);
        let (profile, runtime) = (tempfile::tempdir().unwrap(), Runtime::new().unwrap());
        let config = BrowserConfig::builder()
            .chrome_executable(
                Launch { program, ..Launch::default() }.find(ground_gate_scenes::Browser::Chrome).unwrap(),
            )
            .user_data_dir(profile.path())
            .launch_timeout(Duration::from_secs(60))
            .viewport(None)
            .no_sandbox()
            .arg(("host-resolver-rules", "MAP * ~NOTFOUND"));
        let (browser, page) = runtime.block_on(async {
            let (browser, mut events) = Browser::launch(config.build().unwrap()).await.unwrap();
            tokio::spawn(async move { while events.next().await.is_some() {} });
            let page = browser.new_page("about:blank").await.unwrap();
            page.evaluate_on_new_document(include_str!("reviewer.js")).await.unwrap();
            (browser, page)
        });
        let this = Self { browser, page, runtime, _profile: profile };
        let screen = json!({ "width": width, "height": 844, "deviceScaleFactor": 1, "mobile": width < 800 });
        this.call("Emulation.setDeviceMetricsOverride", screen);
        this.call("Emulation.setTouchEmulationEnabled", json!({ "enabled": width < 800 }));
        this.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        let url = url::Url::from_file_path(folder.join("report.html")).unwrap();
        this.runtime.block_on(this.page.goto(url.as_str())).unwrap();
        this
    }

    fn call(&self, method: &'static str, params: Value) -> Value {
        self.runtime.block_on(self.page.execute(Call(method, params))).expect(method).result
    }

    /// The value of an expression, which may use the functions of `reviewer.js`.
    #[track_caller]
    pub fn value(&self, expression: &str) -> Value {
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {}", reply["result"]);
        reply["result"]["value"].take()
    }

    /// Waits for an expression to hold. No script of the page may have thrown.
    #[track_caller]
    pub fn sees(&self, expression: &str) -> &Self {
        let shown = self.value(&format!("unless(() => {expression})"));
        assert!(shown == "", "{expression} never held. {}", shown.as_str().unwrap());
        self
    }

    /// Presses each key in turn.
    pub fn presses(&self, keys: &str) -> &Self {
        keys.split_whitespace().fold(self, |_, key| self.presses_with(0, key))
    }

    pub fn presses_with(&self, modifiers: u8, key: &str) -> &Self {
        let (text, code) = match key {
            "Tab" => ("", 9),
            "Enter" => ("\r", 13),
            _ => (if key.len() == 1 { key } else { "" }, 0),
        };
        let press = json!({
            "type": "keyDown", "key": key, "text": text, "modifiers": modifiers, "windowsVirtualKeyCode": code,
        });
        self.call("Input.dispatchKeyEvent", press);
        self
    }

    /// Replaces the filter's text.
    pub fn filters(&self, text: &str) -> &Self {
        self.value("one('#search').select(), one('#search').focus()");
        self.call("Input.insertText", json!({ "text": text }));
        self
    }

    /// Follows a link into the report.
    pub fn follows(&self, hash: &str) -> &Self {
        self.value(&format!("follow({})", json!(hash)));
        self
    }

    /// Moves the mouse to an element, at these shares of its width and height.
    pub fn points(&self, selector: &str, at: [f64; 2]) -> &Self {
        self.mouse(selector, at, &["mouseMoved"])
    }

    pub fn clicks(&self, selector: &str) -> &Self {
        self.clicks_at(selector, [0.5; 2])
    }

    pub fn clicks_at(&self, selector: &str, at: [f64; 2]) -> &Self {
        self.mouse(selector, at, &["mouseMoved", "mousePressed", "mouseReleased"])
    }

    fn mouse(&self, selector: &str, at: [f64; 2], events: &[&str]) -> &Self {
        let [x, y] = self.place(selector, at);
        for &kind in events {
            let button = if kind == "mouseMoved" { "none" } else { "left" };
            let event = json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
        self
    }

    /// Turns the wheel away from the reader, over an element.
    pub fn turns_wheel(&self, selector: &str, modifiers: u8) -> &Self {
        let [x, y] = self.place(selector, [0.5; 2]);
        let turn = json!({ "type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": -100, "modifiers": modifiers });
        self.call("Input.dispatchMouseEvent", turn);
        self
    }

    pub fn reloads(&self) -> &Self {
        self.runtime.block_on(self.page.reload()).unwrap();
        self
    }

    /// Draws a finger 120 pixels up from the middle of an element, and gives how far the page scrolled.
    pub fn swipes(&self, selector: &str) -> f64 {
        let [x, y] = self.place(selector, [0.5; 2]);
        let scrolled = || self.value("settled().then(() => scrollY)").as_f64().unwrap();
        let before = scrolled();
        for step in 0..=6 {
            let kind = if step == 0 { "touchStart" } else { "touchMove" };
            let finger = json!({ "x": x, "y": y - 20.0 * f64::from(step) });
            self.call("Input.dispatchTouchEvent", json!({ "type": kind, "touchPoints": [finger] }));
        }
        // A finger that rests before it lifts throws nothing.
        std::thread::sleep(std::time::Duration::from_millis(200));
        self.call("Input.dispatchTouchEvent", json!({ "type": "touchEnd", "touchPoints": [] }));
        scrolled() - before
    }

    /// R, G and B on the screen, at a place in an element.
    pub fn colour(&self, selector: &str, at: [f64; 2]) -> [u8; 3] {
        self.colours(selector, at, 1)[0]
    }

    /// Those of so many pixels, from that place to the right.
    pub fn colours(&self, selector: &str, at: [f64; 2], count: u32) -> Vec<[u8; 3]> {
        let [x, y] = self.place(selector, at);
        let png = self.runtime.block_on(self.page.screenshot(ScreenshotParams::default())).unwrap();
        let screen = decode_png(&png).unwrap();
        let pixels =
            (0..count).map(|right| screen.pixel(x as u32 + right, y as u32).map(|level| level as u8));
        pixels.map(|[r, g, b, _]| [r, g, b]).collect()
    }

    fn place(&self, selector: &str, at: [f64; 2]) -> [f64; 2] {
        serde_json::from_value(self.value(&format!("place({}, {})", json!(selector), json!(at)))).unwrap()
    }

    /// Clicks a Copy button, and gives what pasting then gives.
    pub fn copies(&self, selector: &str) -> String {
        self.clicks(selector).sees(&format!("text({}) === 'Copied'", json!(selector)));
        self.value("void document.body.appendChild(document.createElement('textarea')).focus()");
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "commands": ["paste"] }));
        let pasted = self.value("one('textarea').value");
        self.value("one('textarea').remove()");
        pasted.as_str().unwrap().into()
    }
}

impl Drop for Reviewer {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.browser.close());
        let _ = self.runtime.block_on(self.browser.wait());
    }
}

impl Method for Call {
    fn identifier(&self) -> MethodId {
        self.0.into()
    }
}

impl Command for Call {
    type Response = Value;
}
