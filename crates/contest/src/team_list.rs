//! The teams' names, from a class list as schools' platforms and spreadsheets export it.

use std::path::Path;

use botfield_core::files::{List, Wanted};
use botfield_core::{Error, Result};
use botfield_runtime::strategy::printable;
use tracing::info;

use super::roster::{distinct_names, is_same_name};

const TEAM: &[&str] = &[
    "team",
    "teams",
    "teamname",
    "teamnames",
    "équipe",
    "equipe",
    "équipes",
    "nomdéquipe",
    "nomdeléquipe",
    "equipo",
    "equipa",
    "squadra",
    "mannschaft",
    "drużyna",
    "takım",
    "команда",
    "队伍",
    "队名",
    "团队",
    "チーム",
    "チーム名",
    "팀",
];
/// Moodle and Canvas call a team a group.
const GROUP: &[&str] = &[
    "group",
    "groups",
    "groupname",
    "gruppe",
    "gruppen",
    "gruppenname",
    "groupe",
    "groupes",
    "grupo",
    "grupos",
    "gruppo",
    "gruppi",
    "groep",
    "groepen",
    "grupa",
    "grupy",
    "grupp",
    "группа",
    "группы",
    "小组",
    "グループ",
];
/// Beside other columns, these hold the students' names.
const NAME: &[&str] = &["name", "names", "nom", "nombre", "nome", "naam"];

/// Each team once. It logs which column was taken, and each line that names no team.
pub fn read_teams(path: &Path, column: Option<&str>, sheet: Option<&str>) -> Result<Vec<String>> {
    let wanted = Wanted { headers: TEAM, second_best: GROUP, if_alone: NAME, column, sheet };
    let List { items, header, passed_over } = List::read(path, &wanted)?;
    let (rows, names) = (items.len(), distinct_names(items));
    // Moodle lists all of a member's groups in one cell.
    let is_known = |part: &str| names.iter().any(|name| is_same_name(name, part));
    if let Some(several) =
        names.iter().find(|name| name.contains(',') && name.split(',').any(is_known))
    {
        let error = Error::input(format!("`{several}` looks like a member of several teams"));
        return Err(error
            .about(path.display())
            .hint("leave one team in that cell, or take the comma out of the name"));
    }
    if let Some(twin) = names.iter().find(|name| name.strip_suffix('.').is_some_and(is_known)) {
        let error = Error::input(format!("`{twin}` is also there without its full stop"));
        return Err(error
            .about(path.display())
            .hint("spell both alike if they are one team, or else rename one"));
    }
    let under = header.map(|header| format!(" under `{header}`")).unwrap_or_default();
    if !under.is_empty() || names.len() < rows {
        info!("The {rows} rows{} name {} teams.", printable(&under), names.len());
    }
    if !passed_over.is_empty() {
        let lines: Vec<String> = passed_over.iter().map(usize::to_string).collect();
        info!("No team is taken from these lines: {}.", lines.join(", "));
    }
    Ok(names)
}
