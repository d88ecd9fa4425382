//! Projects a match onto the real field, through a web page that fills the projector's screen.

mod corners_page;
mod geometry;
mod page;
mod renderer;
mod ripples;

pub use corners_page::CornersPage;
pub use geometry::ProjectorGeometry;
pub use page::ProjectorPage;
pub use renderer::ProjectorRenderer;
