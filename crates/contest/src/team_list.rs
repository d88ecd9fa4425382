//! Reads team names from a class list, as learning platforms and spreadsheets export it.

use std::path::Path;

use botfield_core::files::{NameColumn, NameList};
use botfield_core::{Error, Result};
use botfield_runtime::strategy::printable;
use tracing::info;

use super::team_names::{distinct_names, is_same_name};

/// Column headers that mean "team".
const TEAM_HEADERS: &[&str] = &[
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
/// Column headers that mean "group", which is what Moodle and Canvas call a team.
const GROUP_HEADERS: &[&str] = &[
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
/// Column headers that mean "name". They are used only in a list with a single column. In a wider
/// list, such a column holds the students' names.
const NAME_HEADERS: &[&str] = &["name", "names", "nom", "nombre", "nome", "naam"];

/// Returns the distinct team names in a class list. `column` and `sheet` override the automatic
/// choice. Logs the column that was used, and the lines that name no team.
pub fn read_teams(path: &Path, column: Option<&str>, sheet: Option<&str>) -> Result<Vec<String>> {
    let wanted = NameColumn {
        headers: TEAM_HEADERS,
        fallback_headers: GROUP_HEADERS,
        single_column_headers: NAME_HEADERS,
        column,
        sheet,
    };
    let NameList { items, header, skipped_lines } = NameList::read(path, &wanted)?;
    let rows = items.len();
    let names = distinct_names(items);
    // Moodle lists all of a member's groups in one cell.
    let is_known = |part: &str| names.iter().any(|name| is_same_name(name, part));
    if let Some(several) =
        names.iter().find(|name| name.contains(',') && name.split(',').any(is_known))
    {
        let error = Error::input(format!("`{several}` looks like a member of several teams"));
        return Err(error
            .with_subject(path.display())
            .hint("leave one team in that cell, or take the comma out of the name"));
    }
    if let Some(near_duplicate) =
        names.iter().find(|name| name.strip_suffix('.').is_some_and(is_known))
    {
        let error = Error::input(format!("`{near_duplicate}` is also there without its full stop"));
        return Err(error
            .with_subject(path.display())
            .hint("spell both alike if they are one team, or else rename one"));
    }
    let column_note = header.map(|header| format!(" under `{header}`")).unwrap_or_default();
    if !column_note.is_empty() || names.len() < rows {
        info!("The {rows} rows{} name {} teams.", printable(&column_note), names.len());
    }
    if !skipped_lines.is_empty() {
        let lines: Vec<String> = skipped_lines.iter().map(usize::to_string).collect();
        info!("No team is taken from these lines: {}.", lines.join(", "));
    }
    Ok(names)
}
