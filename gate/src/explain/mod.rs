//! Why a view differs. Both builds are loaded once more for this, only after a difference, and it decides nothing.

mod aligned;
mod blame;
mod cells;
mod extent;
pub mod gpu;
pub mod page;
mod places;
mod windows;

pub use aligned::aligned;
pub use blame::Diff;
pub use cells::Cells;
pub use extent::extent;
pub use places::Places;
pub use windows::{Tall, Window, windows};
