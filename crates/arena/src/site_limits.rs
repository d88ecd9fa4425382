//! Holds every match to the site's field, open edges and speed cap, even if its game ignores them.
//!
//! The site describes the physical installation, and a setup is the field and bodies that a game
//! asks for. An open edge is a side of the field with no wall.

use botfield_core::{Error, Result, Setup};

use crate::site::Site;

/// How much larger than the site's field a game's may be, in metres. This allows for rounding.
const SIZE_TOLERANCE: f64 = 0.001;

/// Adds the site's speed cap and open edges to `setup`. Fails if its field is larger than the
/// site's, since robots would then be sent into walls or off the table.
pub(super) fn apply_site_limits(site: &Site, setup: &mut Setup) -> Result<()> {
    let (wanted, real) = (setup.size, site.size());
    if wanted.width > real.width + SIZE_TOLERANCE || wanted.height > real.height + SIZE_TOLERANCE {
        let cause = format!(
            "the game's field is {} × {} m, and the site's is only {} × {} m",
            wanted.width, wanted.height, real.width, real.height
        );
        let fix = "make the game's field smaller, or let `Game::adapt` take the site's size";
        return Err(Error::input(cause).hint(fix));
    }
    setup.speed_cap = setup.speed_cap.min(site.speed_cap.unwrap_or(f64::INFINITY));
    for edge in &site.field.open_edges {
        if !setup.open_edges.contains(edge) {
            setup.open_edges.push(*edge);
        }
    }
    Ok(())
}
