//! A match as CSV: a row for each body after each tick.

use std::io::{self, Write};

use botfield_core::{BodyState, Game, IEnvironment, Match};

const COLUMNS: &str = "tick,time,body,team,name,score,x,y,angle,vx,vy,spin,raw_x,raw_y,raw_angle,raw_age,left,right,heading";

pub(crate) struct Spreadsheet<W: Write> {
    rows: csv::Writer<W>,
    seat_names: Vec<String>,
}

/// A spreadsheet would run a cell that begins like a formula.
pub fn as_text(text: &str) -> String {
    let mark = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{mark}{text}")
}

impl<W: Write> Spreadsheet<W> {
    pub fn new(file: W, seat_names: &[String]) -> io::Result<Self> {
        let mut rows = csv::Writer::from_writer(file);
        rows.write_record(COLUMNS.split(','))?;
        Ok(Self { rows, seat_names: seat_names.iter().map(|name| as_text(name)).collect() })
    }

    pub fn add<G: Game, E: IEnvironment>(&mut self, r#match: &Match<G, E>) -> io::Result<()> {
        let (game, number) =
            (r#match.game(), |value: f64| ((value * 1e6).round() / 1e6 + 0.0).to_string());
        for (body, (state, command)) in
            r#match.sensed().bodies.iter().zip(r#match.commands()).enumerate()
        {
            let BodyState { pose, velocity: [vx, vy], spin, raw, raw_age, .. } = *state;
            let when = [
                r#match.ticks() as f64,
                r#match.ticks() as f64 * r#match.setup().tick,
                body as f64,
            ]
            .map(number);
            let seat = game
                .seats()
                .iter()
                .zip(&self.seat_names)
                .find(|(seat, _)| seat.units.contains(&body));
            let who = seat.map(|(seat, name)| {
                [seat.team.to_string(), name.clone(), game.score(seat.team).to_string()]
            });
            let motion =
                [pose.x, pose.y, pose.angle, vx, vy, spin, raw.x, raw.y, raw.angle, raw_age]
                    .map(number);
            let controls = seat.map(|_| command.controls.map(number)).unwrap_or_default();
            let (who, heading) = (who.unwrap_or_default(), number(state.actual_pose().angle));
            self.rows.write_record(
                when.iter().chain(&who).chain(&motion).chain(&controls).chain([&heading]),
            )?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.rows.flush()
    }
}
