//! Puts the organiser's site into a contest's rules, so that the ladder and the teams' own matches
//! are played on the field of the finals.
//!
//! A site is the physical installation. It becomes a part of the rules' profile, which holds all
//! that the simulator knows of an arena.

use botfield_control::Profile;
use botfield_core::{Error, Physical, Result};
use tracing::{info, warn};

use crate::Rules;
use crate::rules::{parse_profile, profile_values};
use crate::server::Contest;

/// The profile that rules have if the organiser gave none.
const DEFAULT_PROFILE: &str = "typical";

/// What the arena's site changes about a match.
#[derive(Debug, Clone)]
pub struct ContestSite {
    /// The field, the obstacles, the speed cap, the chassis and the ball.
    pub physical: Physical,
    /// The longest that any of its robots obeys its last command, in seconds.
    pub command_timeout: f64,
    /// The built-in profile for its kind of robot, if that isn't the default.
    pub preset: Option<&'static str>,
}

impl ContestSite {
    fn applied_to(&self, profile: Profile) -> Profile {
        profile.at_site(&self.physical).with_command_timeout(self.command_timeout)
    }

    /// Names what the arena has otherwise than `rules` say, or returns `None` if they agree.
    fn differences(&self, rules: &Rules) -> Result<Option<String>> {
        let profile = parse_profile(&rules.profile_values)?;
        Ok(profile.site_differences(&self.applied_to(profile.clone())))
    }

    /// Returns `rules` with this site in their profile. They aren't checked.
    fn rules_for(&self, rules: Rules) -> Result<Rules> {
        // As in `botfield arena`, another maker's robots default to their own preset.
        let (name, profile) = match self.preset.filter(|_| rules.profile == DEFAULT_PROFILE) {
            Some(preset) => (preset.to_owned(), parse_profile(preset)?),
            None => (rules.profile, parse_profile(&rules.profile_values)?),
        };
        let profile_values = profile_values(&self.applied_to(profile))?;
        Ok(Rules { profile: name, profile_values, ..rules })
    }
}

impl Contest {
    /// Names what the arena has otherwise than `rules` say. It is `None` if they agree, or if their
    /// game isn't played on a site.
    pub(crate) fn site_differences(&self, rules: &Rules) -> Result<Option<String>> {
        let Some(site) = &self.site else { return Ok(None) };
        let Some(differences) = site.differences(rules)? else { return Ok(None) };
        Ok(self.describe(rules)?.arena_error.is_none().then_some(differences))
    }

    /// Returns `rules` with the site in their profile. Fails if their game doesn't fit on it.
    pub(crate) fn rules_at_site(&self, rules: Rules) -> Result<Rules> {
        let (Some(site), Some(_)) = (&self.site, self.site_differences(&rules)?) else {
            return Ok(rules);
        };
        let rules = site.rules_for(rules)?;
        let explain = |error: Error| error.hint("the site's field and obstacles cause this");
        rules.check(self.is_confined()).map_err(explain).map(|()| rules)
    }

    /// Puts the site into the contest's rules, which begins a new ladder if that changes them.
    pub(crate) fn adopt_site(&self) -> Result<()> {
        let db = self.store.db()?;
        let old = db.settings()?.rules;
        // Checking the rules may run a referee, which mustn't keep the store's writers waiting.
        let rules = self.rules_at_site(old.clone())?;
        db.transaction(|| {
            let mut settings = db.settings()?;
            if settings.rules != old {
                return Err(Error::input("the rules have just changed").hint("try again"));
            }
            db.change_rules(&mut settings, rules)?;
            db.set_settings(&settings)
        })
    }

    /// Adopts the site if no team has submitted yet. Later that would discard a ladder, so it is
    /// left to the organiser.
    pub(crate) fn adopt_site_at_start(&self) -> Result<()> {
        let db = self.store.db()?;
        let Some(differences) = self.site_differences(&db.settings()?.rules)? else {
            return Ok(());
        };
        if db.has_submissions()? {
            warn!(
                "the ladder and the teams play by rules that differ from the site in: {differences}\n  before the finals, your page can put the site into the rules, which begins a new ladder"
            );
            return Ok(());
        }
        match self.adopt_site() {
            Ok(()) => info!("The rules now have the site's {differences}."),
            Err(error) => warn!("the game can't be played on the site: {error}"),
        }
        Ok(())
    }
}
