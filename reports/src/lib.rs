//! The data model of a ground-gate report, and one renderer per format.

mod annotations;
mod error;
mod folder;
mod html;
mod junit;
mod markdown;
mod merge;
mod model;
mod outline;
mod stored;
mod terminal;
mod text;
mod words;

pub use annotations::annotations;
pub use error::Error;
pub use folder::Folder;
pub use html::{RawBuffer, html, raw_script};
pub use junit::junit;
pub use markdown::{
    append_failure_to_job_summary, append_job_summary, comment, markdown, pictures_of_comment,
};
pub use merge::merge;
pub use model::*;
pub use stored::{folder_of, load};
pub use terminal::summary;
pub use text::{markdown_text, plain};
pub use words::rounded;
