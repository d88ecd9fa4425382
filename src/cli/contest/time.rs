//! Parses and formats a contest's opening, freezing and closing times, in the local time zone.
//!
//! At the freezing time, the standings stop showing new submissions.

use botfield_contest::Time;
use jiff::{SignedDuration, Timestamp, ZonedDateTime, civil};

/// Parses a time of today, a date with a time, or a span from now such as `+90m`.
pub(super) fn parse(typed: &str) -> Result<Time, String> {
    parse_relative_to(typed, &ZonedDateTime::now()).map(|time| time.as_millisecond()).ok_or_else(|| {
        "give a time of today such as 14:30, a day and a time such as \"2027-03-20 14:30\", or a span from now such as +5h or +90m".into()
    })
}

/// Parses a time. `now` supplies the date and the time zone if the text has none.
fn parse_relative_to(typed: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let typed = typed.trim();
    if let Some(span) = typed.strip_prefix('+') {
        return now.timestamp().checked_add(span.parse::<SignedDuration>().ok()?).ok();
    }
    let parse_local_time = || {
        let (day, time) = match typed.split_once([' ', 'T']) {
            Some((day, time)) => (day.parse().ok()?, time.trim()),
            None => (now.date(), typed),
        };
        let time = ["%H:%M", "%H:%M:%S%.f"]
            .into_iter()
            .find_map(|format| civil::Time::strptime(format, time).ok())?;
        let local = day.to_datetime(time);
        local.to_zoned_datetime(now.time_zone().clone()).ok().map(|zoned| zoned.timestamp())
    };
    typed.parse().ok().or_else(parse_local_time)
}

/// Formats a time in this computer's time zone, to the minute.
pub(super) fn format_local(time: Time) -> String {
    let local = Timestamp::from_millisecond(time)
        .map(|time| time.to_zoned_datetime(jiff::tz::TimeZone::system()));
    local.map(|time| time.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_local_unless_it_says_otherwise() {
        let now: ZonedDateTime = "2027-03-20T08:00+02:00[+02:00]".parse().unwrap();
        for (typed, expected) in [
            ("9:30", "07:30"),
            ("2027-03-20 14:00", "12:00"),
            ("2027-03-20 9:00", "07:00"),
            ("2027-03-20T09:00:00", "07:00"),
            ("2027-03-20T14:00Z", "14:00"),
            ("+1h30m", "07:30"),
        ] {
            assert_eq!(
                parse_relative_to(typed, &now),
                format!("2027-03-20T{expected}Z").parse().ok(),
                "{typed}"
            );
        }
        assert_eq!(
            ["2027-03-20", "25:00", "5", "+5", "3/4/2027 9:00"]
                .map(|typed| parse_relative_to(typed, &now)),
            [None; 5]
        );
    }
}
