//! Writes a match as CSV, with a row for each body after each tick.
//!
//! A body is a robot or a loose object, and a seat is a player, who controls some robots. `x`, `y`
//! and `angle` are the predicted pose that strategies get, and the `raw_` columns are the camera's
//! last measurement. `angle` looks ahead to make up for the motors' lag, and `heading` doesn't.
//! `left` and `right` are the two controls.

use std::io::{self, Write};

use botfield_core::{BodyState, Game, IEnvironment, Match};

const COLUMNS: &str = "tick,time,body,team,name,score,x,y,angle,vx,vy,spin,raw_x,raw_y,raw_angle,raw_age,left,right,heading";

/// Writes the table of one match. Numbers are rounded to six decimal places.
pub(crate) struct CsvWriter<W: Write> {
    rows: csv::Writer<W>,
    seat_names: Vec<String>,
}

/// Puts an apostrophe before text that begins like a formula, so that a spreadsheet won't run it.
pub fn escape_csv_formula(text: &str) -> String {
    let prefix = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{prefix}{text}")
}

impl<W: Write> CsvWriter<W> {
    /// Writes the header row.
    pub fn new(file: W, seat_names: &[String]) -> io::Result<Self> {
        let mut rows = csv::Writer::from_writer(file);
        rows.write_record(COLUMNS.split(','))?;
        Ok(Self {
            rows,
            seat_names: seat_names.iter().map(|name| escape_csv_formula(name)).collect(),
        })
    }

    /// Writes the match's current state. A body with no seat has empty team and command cells.
    pub fn write_tick<G: Game, E: IEnvironment>(
        &mut self,
        r#match: &Match<G, E>,
    ) -> io::Result<()> {
        let game = r#match.game();
        // Adding zero turns -0 into 0.
        let format_number = |value: f64| ((value * 1e6).round() / 1e6 + 0.0).to_string();
        for (body, (state, command)) in
            r#match.sensed().bodies.iter().zip(r#match.commands()).enumerate()
        {
            let BodyState { pose, velocity: [vx, vy], spin, raw, raw_age, .. } = *state;
            let index_cells = [
                r#match.ticks() as f64,
                r#match.ticks() as f64 * r#match.setup().tick,
                body as f64,
            ]
            .map(format_number);
            let seat = game
                .seats()
                .iter()
                .zip(&self.seat_names)
                .find(|(seat, _)| seat.units.contains(&body));
            let team_cells = seat.map(|(seat, name)| {
                [seat.team.to_string(), name.clone(), game.score(seat.team).to_string()]
            });
            let motion_cells =
                [pose.x, pose.y, pose.angle, vx, vy, spin, raw.x, raw.y, raw.angle, raw_age]
                    .map(format_number);
            let controls = seat.map(|_| command.controls.map(format_number)).unwrap_or_default();
            let team_cells = team_cells.unwrap_or_default();
            let heading = format_number(state.pose_without_lead().angle);
            self.rows.write_record(
                index_cells
                    .iter()
                    .chain(&team_cells)
                    .chain(&motion_cells)
                    .chain(&controls)
                    .chain([&heading]),
            )?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.rows.flush()
    }
}
