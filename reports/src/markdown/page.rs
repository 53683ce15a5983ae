//! Markdown blocks that escape their text and keep within the room that they are given.

use std::collections::BTreeMap;

use crate::outline::Table;
use crate::text::{clipped, code_block, markdown_text, url};

/// How much of a report to write out.
#[derive(Clone, Copy)]
pub struct Room {
    /// Rows of each section that are shown in full.
    pub cards: usize,
    /// Items of each list, and rows and columns of each table.
    pub lines: usize,
    /// Characters of each text.
    pub chars: usize,
    /// Characters of what follows a row's name in a list.
    pub gist: usize,
}

/// Where the report's files are, from where the page is shown.
pub enum Files {
    Beside,
    /// Only these, each at a URL.
    At(BTreeMap<String, String>),
}

pub struct Page<'a> {
    pub text: String,
    pub room: Room,
    pub files: &'a Files,
}

impl Page<'_> {
    pub fn has_folder(&self) -> bool {
        matches!(self.files, Files::Beside)
    }

    fn url(&self, path: &str) -> Option<String> {
        match self.files {
            Files::Beside => Some(url(path)),
            Files::At(urls) => urls.get(path).cloned(),
        }
    }

    /// `block` is Markdown already.
    pub fn block(&mut self, block: impl AsRef<str>) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(block.as_ref());
        self.text.push('\n');
    }

    pub fn inline(&self, text: &str) -> String {
        markdown_text(&clipped(text.trim_end(), self.room.chars))
    }

    /// A link to a file of the report, to follow other text.
    pub fn link(&self, title: &str, path: Option<&str>) -> String {
        path.and_then(|path| self.url(path)).map(|url| format!(" ([{title}]({url}))")).unwrap_or_default()
    }

    /// Says whether it could be shown.
    pub fn image(&mut self, name: &str, path: &str) -> bool {
        self.small_picture(name, path).map(|picture| self.block(picture)).is_some()
    }

    pub fn picture(&mut self, caption: &str, path: &str) {
        if self.image(caption, path) {
            self.block(self.inline(caption));
        }
    }

    /// To stand in a line with others.
    pub(crate) fn small_picture(&self, name: &str, path: &str) -> Option<String> {
        let name = markdown_text(&clipped(name, 80).replace(['[', ']', '\\'], " "));
        Some(format!("![{name}]({})", self.url(path)?))
    }

    /// `lines` are Markdown already.
    pub fn lines(&mut self, lines: Vec<String>) {
        let shown = lines.len().min(self.room.lines);
        if shown > 0 {
            self.block(lines[..shown].join("\n"));
        }
        self.left_out(lines.len() - shown);
    }

    /// An item of several lines, such as a compiler's message, has the later ones in a code block.
    pub fn list(&mut self, marker: &str, items: &[String]) {
        let item = |text: &String| {
            let text = clipped(text.trim(), self.room.chars);
            let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
            let mut item = format!("{marker} {}", markdown_text(first.trim_end()));
            if !rest.is_empty() {
                item.extend(code_block("text", rest).lines().map(|line| format!("\n  {line}")));
            }
            item
        };
        self.lines(items.iter().map(item).collect());
    }

    pub fn table(&mut self, table: &Table) {
        let columns = table.head.len().min(self.room.lines.max(6));
        let line = |cells: &Vec<String>| {
            let cells: Vec<_> = cells.iter().take(columns).map(|cell| self.inline(cell)).collect();
            format!("| {} |", cells.join(" | "))
        };
        let mut lines = vec![line(&table.head), format!("|{}", " --- |".repeat(columns))];
        lines.extend(table.rows.iter().take(self.room.lines).map(line));
        self.block(lines.join("\n"));
        self.left_out(table.rows.len().saturating_sub(self.room.lines) + table.head.len() - columns);
    }

    /// A command is given whole or not at all.
    pub fn command(&mut self, command: &str) {
        if !command.is_empty() && command.len() <= self.room.chars {
            self.block(code_block("sh", command));
        }
    }

    /// `title` is the gate's own text.
    pub(crate) fn folded(&mut self, title: &str, fill: impl FnOnce(&mut Self)) {
        self.block(format!("<details><summary>{title}</summary>"));
        fill(self);
        self.block("</details>");
    }

    pub fn left_out(&mut self, count: usize) {
        if count > 0 {
            self.block(format!("{count} more in `report.html`."));
        }
    }
}
