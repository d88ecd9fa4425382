//! Writes a profile as commented YAML that people can read and edit.
//!
//! A profile holds an arena's delays, noise and motor response. The file's comments say that the
//! arena "trims" a robot, which means that it corrects the robot's motor commands. "The rig" is the
//! virtual hardware that can stand in for real cameras and robots.

use std::fmt::Write;

use botfield_core::Result;
use botfield_core::files::Document;

use super::{MeasuredRobot, Profile, Quantity, SiteProfile};

impl Profile {
    /// Returns the text of a file with what was measured, and whatever else differs from the
    /// defaults.
    pub fn to_yaml(&self) -> Result<String> {
        // The motors' lag is always written, which selects these defaults.
        let defaults = Self::from_document(Document::parse("", "motor: {}")?)?;
        let mut text = String::from(
            "# An arena's profile. Pass this file to `botfield sim`, `arena` or `check` as --profile.\n\
             # Units are metres, seconds, kilograms and radians. What is absent was not measured.\nversion: 1\n",
        );
        let mut heading = "";
        if let Some(timeout) = self.command.timeout {
            // The other values of this group come first in the loop.
            heading = "command";
            _ = writeln!(text, "{heading}:\n  timeout: {timeout}");
        }
        for quantity in Quantity::ALL {
            let is_written = self.uncertainty.contains_key(&quantity)
                || quantity == Quantity::Lag
                || self.get(quantity) != defaults.get(quantity);
            if is_written
                && let Some(value) = self.get(quantity)
                && let Some((group, key)) = quantity.key().split_once('.')
            {
                if std::mem::replace(&mut heading, group) != group {
                    _ = writeln!(text, "{group}:");
                }
                let remark = if self.uncertainty.contains_key(&quantity) {
                    ""
                } else {
                    "  # stated or assumed"
                };
                _ = writeln!(text, "  {key}: {value}{remark}");
            }
        }
        text.extend(self.site.iter().map(SiteProfile::to_yaml));
        if !self.uncertainty.is_empty() {
            text += "\n# One standard deviation of each value.\nuncertainty:\n";
        }
        for (quantity, deviation) in &self.uncertainty {
            _ = writeln!(text, "  {}: {deviation}", quantity.key());
        }
        if !self.robots.is_empty() {
            text += "\n# Each robot as it is, in pairs of a value and its uncertainty. The arena trims it to\n\
                # behave as the values above say.\nrobots:\n";
        }
        text.extend(self.robots.iter().map(robot_yaml));
        if let Some(volts) = self.low_battery {
            _ = writeln!(
                text,
                "# Down to these volts, each of them reaches the top speed.\nlow_battery: {volts}"
            );
        }
        if let Some(seed) = self.rig_seed {
            _ = writeln!(
                text,
                "\n# `arena --virtual` plays on the rig that was measured.\nrig: {seed}"
            );
        }
        if self.simulated {
            text += "\n# These values are the simulator's, and no arena's.\nsimulated: true\n";
        }
        if !self.logs.is_empty() {
            text += "\n# The logs and matches that it was fitted to, so that none counts twice.\n";
            _ = writeln!(text, "logs: {}", serde_json::json!(self.logs));
        }
        Ok(text)
    }
}

/// Returns one robot's entry in the list `robots`.
fn robot_yaml(robot: &MeasuredRobot) -> String {
    // The reader would turn typographic quotes into plain ones, so such symbols are escaped.
    let name = robot.name.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        _ if letter.is_alphanumeric() || (' '..='~').contains(&letter) => letter.to_string(),
        _ => format!("\\U{:08x}", u32::from(letter)),
    });
    let mut text = format!("  - name: \"{}\"\n", name.collect::<String>());
    robot.volts.iter().for_each(|volts| _ = writeln!(text, "    volts: {volts}"));
    // Each estimate whose key is directly under `prefix` becomes `key: [value, deviation]`.
    let entries_under = |prefix: &str| {
        let entries = robot.values().into_iter().filter_map(|(key, _, estimate)| {
            let key = key.strip_prefix(prefix).filter(|key| !key.contains('.'))?;
            Some(format!("{key}: {:?}", <[f64; 2]>::from(estimate?)))
        });
        entries.collect::<Vec<_>>()
    };
    entries_under("").iter().for_each(|entry| _ = writeln!(text, "    {entry}"));
    for side in ["left", "right"] {
        _ = writeln!(text, "    {side}: {{ {} }}", entries_under(&format!("{side}.")).join(", "));
    }
    if !robot.model.is_empty() {
        text += "    model:\n";
    }
    for (term, estimate) in &robot.model {
        _ = writeln!(text, "      {}: {:?}", term.key(), <[f64; 2]>::from(*estimate));
    }
    text
}
