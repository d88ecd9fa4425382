//! Orders robots and published values by their relation to an observing robot, so that each place
//! in an observation means the same for every seat.

use crate::refereed::Roster;

/// Counts each distinct name, in the order in which they first appear.
pub(super) fn count_names(names: &[String]) -> Vec<(String, usize)> {
    let firsts = names.iter().enumerate().filter(|(index, name)| !names[..*index].contains(name));
    firsts.map(|(_, name)| (name.clone(), names.iter().filter(|it| *it == name).count())).collect()
}

fn team_count(roster: &Roster) -> usize {
    roster.robots.iter().max().map_or(0, |last| last + 1)
}

/// Lists the teams, from that of robot `id` on.
fn team_order(roster: &Roster, id: usize) -> impl Iterator<Item = usize> {
    let teams = team_count(roster);
    (0..teams).map(move |offset| (roster.robots[id] + offset) % teams)
}

/// Lists robot `id`, then its teammates, and then the other teams' robots.
pub(super) fn robot_order(roster: &Roster, id: usize) -> impl Iterator<Item = usize> {
    let others = team_order(roster, id).flat_map(move |team| {
        (0..roster.robots.len()).filter(move |other| roster.robots[*other] == team && *other != id)
    });
    std::iter::once(id).chain(others)
}

/// Lists the distinct names of the values. Names that are numbered for each team or for each robot,
/// as `fuel_0` and `fuel_1` are, begin with that of robot `id`.
pub(super) fn value_order(roster: &Roster, id: usize) -> Vec<String> {
    let renumbered = |name: &str| {
        let (stem, number) = name.rsplit_once('_')?;
        let number: usize = number.parse().ok()?;
        let numbered = |number: usize| format!("{stem}_{number}");
        let count = (0..).take_while(|number| roster.values.contains(&numbered(*number))).count();
        if count == team_count(roster) {
            team_order(roster, id).nth(number).map(numbered)
        } else if count == roster.robots.len() {
            robot_order(roster, id).nth(number).map(numbered)
        } else {
            None
        }
    };
    let names = count_names(&roster.values).into_iter();
    names.map(|(name, _)| renumbered(&name).unwrap_or(name)).collect()
}
