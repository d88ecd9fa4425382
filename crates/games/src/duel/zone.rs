//! The zone: a disc on the floor that moves from place to place, and drains the enemies of the team
//! that holds it. A unit is one robot.

use botfield_core::{Random, Sensed, Vec2};

use super::{Duel, Settings};

/// How many random places are tried. If none suits, the last one that is clear of walls is taken.
const PLACE_ATTEMPTS: usize = 50;
/// The least distance from one random place to the next, in zone radii, so that a robot must drive.
const MIN_JUMP: f64 = 3.0;
/// Distances that differ by fewer metres than this are equal, so that rounding favours no seat.
const TIE_TOLERANCE: f64 = 1e-6;

/// Where the zone is, where it goes next, and who holds it.
#[derive(Debug, Clone, Default)]
pub(super) struct Zone {
    pub centre: Vec2,
    pub next_centre: Vec2,
    /// The team that holds the zone.
    pub holder: Option<usize>,
    /// The tick in which the zone moves.
    pub move_tick: u32,
    /// The index of the listed place that comes next, before it is wrapped to the list.
    place_index: usize,
    random: Random,
}

impl Zone {
    /// Creates the zone of the match with this seed. Its places don't depend on the play.
    pub fn new(settings: &Settings, seed: u64) -> Self {
        // The field's centre is as far from one team's start as from its mirror image.
        let centre = settings.extent() / 2.0;
        let random = Random::new(seed, "zone");
        let mut zone = Self { centre, next_centre: centre, random, ..Self::default() };
        if settings.has_zone() {
            // The first listed place may lie nearer to one seat, so the seed picks where to begin.
            let listed = settings.zone.places.len() as u64;
            zone.place_index = seed.checked_rem(listed).unwrap_or(0) as usize;
            if !settings.zone.places.is_empty() || !is_clear_of_walls(settings, centre) {
                zone.next_centre = zone.choose_place(settings);
            }
            zone.move_on(settings);
        }
        zone
    }

    fn move_on(&mut self, settings: &Settings) {
        self.centre = self.next_centre;
        self.next_centre = self.choose_place(settings);
        self.holder = None;
        self.move_tick += settings.ticks(settings.zone.period);
    }

    /// Returns the next of the listed places, or else a random one.
    fn choose_place(&mut self, settings: &Settings) -> Vec2 {
        let rules = &settings.zone;
        self.place_index += 1;
        if let Some(index) = (self.place_index - 1).checked_rem(rules.places.len()) {
            return rules.places[index].position();
        }
        let half = settings.extent() / 2.0;
        let reach = (half - rules.radius.max(settings.robot.radius)).max(Vec2::ZERO);
        let mut place = self.centre;
        for _ in 0..PLACE_ATTEMPTS {
            let offset = Vec2::new(self.random.between(-1.0, 1.0), self.random.between(-1.0, 1.0));
            if is_clear_of_walls(settings, half + offset * reach) {
                place = half + offset * reach;
                if place.distance(self.centre) >= MIN_JUMP * rules.radius {
                    break;
                }
            }
        }
        place
    }
}

fn is_clear_of_walls(settings: &Settings, centre: Vec2) -> bool {
    settings.is_clear_of_walls(centre, settings.robot.radius)
}

impl Duel {
    /// Decides who holds the zone, drains that team's enemies, and moves the zone when it is due.
    pub(super) fn update_zone(&mut self, sensed: &Sensed) {
        if !self.settings.has_zone() {
            return;
        }
        self.zone.holder = self.zone_holder(sensed);
        if let Some(holder) = self.zone.holder {
            let drained = self.settings.zone.drain * self.settings.tick;
            for unit in self.units.iter_mut().filter(|unit| unit.team != holder && unit.is_alive())
            {
                unit.lose_health(drained, self.tick);
                self.last_death_was_forfeit &= unit.is_alive();
            }
        }
        if self.tick >= self.zone.move_tick {
            self.zone.move_on(&self.settings);
        }
    }

    /// A team keeps the zone while it has a live unit inside. A free zone goes to the team of the
    /// unit that is nearest to its centre, and in a tie to none.
    fn zone_holder(&self, sensed: &Sensed) -> Option<usize> {
        let inside = self.units.iter().zip(&sensed.bodies).filter_map(|(unit, body)| {
            let distance = body.pose.position().distance(self.zone.centre);
            (unit.is_alive() && distance < self.settings.zone.radius)
                .then_some((unit.team, distance))
        });
        if inside.clone().any(|(team, _)| Some(team) == self.zone.holder) {
            return self.zone.holder;
        }
        let (nearest, least) = inside.clone().min_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let mut rivals = inside.filter(|(team, _)| *team != nearest);
        rivals.all(|(_, distance)| distance > least + TIE_TOLERANCE).then_some(nearest)
    }
}
