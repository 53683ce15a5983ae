//! Each part of an entry's key, and entries that are damaged or were made for something else.

use ground_gate_scenes::Config;
use ground_gate_server::Site;
use tempfile::TempDir;

use super::*;

struct Run {
    dir: TempDir,
    setting: Setting,
    config: String,
}

impl Run {
    /// One that has been remembered.
    async fn new() -> Self {
        let setting =
            Setting { gate: hashed(&"gate"), browser: "browser".into(), machine: hashed(&"machine") };
        let run = Self { dir: tempfile::tempdir().unwrap(), setting, config: String::new() };
        fs::write(run.dir.path().join("index.html"), "one").unwrap();
        run.note("/").await;
        run
    }

    async fn side(&self) -> Side {
        Side::serve(Site { root: self.dir.path().into(), ..Site::default() }).await.unwrap()
    }

    async fn note(&self, path: &str) {
        let answers = Answers::from([(path.into(), self.side().await.server.routes().answer_to(path))]);
        let (memory, view) = self.open();
        memory.note(view, Entry { answers, digest: [1; 32], is_repeated: true, passed: None });
    }

    fn open(&self) -> (Memory<'static>, Hash) {
        let config = Config::parse(&format!("version = 1\n[[case]]\nname = 'a'\n{}", self.config)).unwrap();
        let mut view = config.cases[0].views().remove(0);
        view.shrink(&config.software);
        let root = self.dir.path().join("drawn");
        (Memory::new(root, &config.serve, &self.setting, &|text| !text.contains("secret")), of_view(&view))
    }

    fn file(&self) -> PathBuf {
        let (memory, view) = self.open();
        memory.file(view).0
    }

    async fn recalls(&self) -> bool {
        let (memory, view) = self.open();
        memory.recall(view, &[&self.side().await]).is_some()
    }
}

#[tokio::test]
async fn a_change_in_any_part_of_the_key_is_a_miss_even_with_the_old_entry_in_its_place() {
    type Change = fn(&mut Run);
    let changes: [(&str, Change); 15] = [
        ("a file", |run| fs::write(run.dir.path().join("index.html"), "two").unwrap()),
        ("a file that is gone", |run| fs::remove_file(run.dir.path().join("index.html")).unwrap()),
        ("a mount", |run| run.config.push_str("[serve.mounts]\n'/m' = 'm'")),
        ("the base path", |run| run.config.push_str("[serve]\nbase_path = '/docs'")),
        ("spa", |run| run.config.push_str("[serve]\nspa = true")),
        ("an allowed host", |run| run.config.push_str("[serve]\nallow_hosts = ['a.test']")),
        ("a header", |run| run.config.push_str("[serve.headers]\na = 'b'")),
        ("the path", |run| run.config.push_str("path = '/b'")),
        ("the viewport", |run| run.config.push_str("viewports = ['1280x720@2']")),
        ("the size that is drawn", |run| run.config.push_str("[software.sizes]\n1280x720 = '640x360'")),
        ("a step", |run| run.config.push_str("steps = [{ frames = 1 }]")),
        ("the device", |run| run.config.push_str("emulate.dark = true")),
        ("the gate", |run| run.setting.gate = hashed(&"another")),
        ("the browser", |run| run.setting.browser.push('2')),
        ("the machine", |run| run.setting.machine = hashed(&"another")),
    ];
    for (part, change) in changes {
        let mut run = Run::new().await;
        let old = fs::read(run.file()).unwrap();
        assert!(run.recalls().await);
        change(&mut run);
        fs::write(run.file(), old).unwrap();
        assert!(!run.recalls().await, "{part}");
    }
}

#[tokio::test]
async fn a_damaged_entry_is_a_miss_and_a_secret_is_never_written() {
    let run = Run::new().await;
    let whole = fs::read(run.file()).unwrap();
    for damaged in [&[][..], &whole[..31], &whole[..whole.len() - 1], &[&whole[..], b"\n"].concat()] {
        fs::write(run.file(), damaged).unwrap();
        assert!(!run.recalls().await);
    }
    run.note("/secret").await;
    assert!(!run.recalls().await);
}
