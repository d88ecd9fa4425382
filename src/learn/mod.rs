//! The entry points with which the Python package trains on a game.
//!
//! They are not part of the public interface.

mod stored_run;

use botfield_arena::site::Site;
use botfield_arena::{Arena, StatusLog};
use botfield_control::Profile;
use botfield_core::{ArenaSupport, Error, GameDefinition, Learnable, Playable, Result};
pub use botfield_games::names as games;
use botfield_games::{GameVisitor, with_game, with_game_or_file};
pub use botfield_runtime::learning::{Batch, BatchBuffers};
use botfield_runtime::learning::{BatchOptions, FIRST_SEED, LearningArena};
use serde_json::{Map, Value};
use stored_run::StoredRun;
pub use stored_run::store_run;

use crate::equipment::{Equipment, RigPlan};
use crate::site_profile::{refresh_hint, warn_if_stale};

/// Parses [`BatchOptions`] from JSON, and takes out what a training run has stored.
fn parse_options(json: &str) -> Result<(BatchOptions, Option<StoredRun>)> {
    let parse = || {
        let mut keys: Map<String, Value> = serde_json::from_str(json)?;
        let stored = serde_json::from_value(keys.remove("stored").unwrap_or_default())?;
        Ok((serde_json::from_value(keys.into())?, stored))
    };
    parse().map_err(|error: serde_json::Error| Error::input(error.to_string()))
}

/// Opens a batch of matches for reinforcement learning. `options` is a [`BatchOptions`] as JSON,
/// whose key `stored` may hold what [`store_run`] returned. On an arena, a call that waits ends once
/// `is_interrupted` returns `true`.
pub fn open(options: &str, is_interrupted: fn() -> bool) -> Result<Box<dyn Batch>> {
    let (mut options, stored) = parse_options(options)?;
    if options.site.is_some() && options.r#virtual {
        return Err(Error::input("`site` and `virtual` exclude each other").hint("give one"));
    }
    let site = options.site.as_deref().map(Site::load).transpose()?;
    if options.profiles.is_empty() {
        options.profiles.extend(site.as_ref().and_then(Site::preset).map(String::from));
    }
    let Some(stored) = stored else {
        return with_game_or_file(
            &options.game,
            OpenBatch { options: &options, site, is_interrupted },
        );
    };
    let is_confined = stored.is_confined();
    options.use_standalone(stored.options);
    stored.game.visit(is_confined, OpenBatch { options: &options, site, is_interrupted })
}

struct OpenBatch<'a> {
    options: &'a BatchOptions,
    site: Option<Site>,
    is_interrupted: fn() -> bool,
}

impl GameVisitor for OpenBatch<'_> {
    type Output = Box<dyn Batch>;

    fn run<G: Playable + Learnable>(self, definition: GameDefinition<G>) -> Result<Self::Output> {
        let Self { options, is_interrupted, .. } = self;
        if self.site.is_none() && !options.r#virtual {
            return options.open(definition);
        }
        if let ArenaSupport::AsVariant(variant) = definition.arena_support {
            return with_game(variant, self);
        }
        definition.require_arena_support("leave out `site` and `virtual`")?;
        crate::cli::logging::print_to_stderr();
        let physical = self.site.as_ref().map(Site::physical).unwrap_or_default();
        if let Some((site, file)) = self.site.zip(options.site.clone()) {
            let given = &options.load_profiles(&definition)?[0];
            let fix = refresh_hint(Some(&file), None);
            warn_if_stale(given, &given.clone().at_site(&physical), &fix);
            let open = move |profile: &Profile| {
                Ok(learning_arena(Equipment::of_site(site, &file, profile.camera.delay)?, profile))
            };
            return options.open_on_arena(&definition, &physical, open, is_interrupted);
        }
        let plan = RigPlan::new(&options.load_profiles(&definition)?[0], FIRST_SEED, |profile| {
            options.game_with(&definition, profile, &physical)?.reset(FIRST_SEED)
        })?;
        let open = move |profile: &Profile| open_rig(profile, &plan);
        options.open_on_arena(&definition, &physical, open, is_interrupted)
    }
}

/// Returns an arena that runs in real time, with no operator.
fn learning_arena(equipment: Equipment, profile: &Profile) -> LearningArena<Arena> {
    let (site, hardware) = equipment.into_hardware();
    let mut environment = Arena::new(site, profile.clone(), hardware);
    // Nobody is there to put the obstacles back between episodes.
    environment.has_loose_obstacles = true;
    environment.is_unattended = true;
    let mut log = StatusLog::default();
    let on_status = Box::new(move |sensed: &_| log.announce(sensed, "Playing."));
    LearningArena { environment, is_live: true, on_status, put_in_place: None }
}

/// Builds the virtual rig, which runs as fast as the learner steps it.
#[cfg(feature = "vision")]
fn open_rig(profile: &Profile, plan: &RigPlan) -> Result<LearningArena<Arena>> {
    let rig = plan.build()?;
    let put_in_place = Box::new(rig.resetter());
    let mut hand = rig.hand();
    let equipment = Equipment::of_rig(rig, crate::equipment::RigPacing::Unpaced)?;
    Ok(LearningArena {
        is_live: false,
        // No person waits for the virtual robots' countdowns, so nothing is logged.
        on_status: Box::new(move |sensed| hand.watch(sensed)),
        put_in_place: Some(put_in_place),
        ..learning_arena(equipment, profile)
    })
}

#[cfg(not(feature = "vision"))]
fn open_rig(_: &Profile, _: &RigPlan) -> Result<LearningArena<Arena>> {
    Err(crate::equipment::missing_vision())
}
