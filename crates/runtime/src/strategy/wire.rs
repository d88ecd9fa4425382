//! The messages of `docs/reference/protocol.md`, in both encodings.

use botfield_core::{
    Briefing, Note, ObservationEncoder, ObservationKind, PROTOCOL, Playable, Record, put_integers,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::connection::{Encoding, FRAME_HEADER_BYTES};

const START: i32 = 1;
const READY: i32 = 2;
const STATE: i32 = 3;
const REPLY: i32 = 4;
const OBSERVATIONS: i32 = 5;

const CONTROL_HEADER_BYTES: usize = 40;
const REPLY_EXTRA_BYTES: usize = 8;
const NOTE_BYTES: usize = 88;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reply<A> {
    pub tick: u64,
    #[serde(default)]
    pub action: A,
    #[serde(default)]
    pub notes: Vec<Note>,
    #[serde(default)]
    pub crashed: bool,
}

/// Adds one message to `bytes`.
fn write(
    encoding: Encoding,
    kind: i32,
    json: &impl Serialize,
    binary: impl FnOnce(&mut Vec<u8>),
    bytes: &mut Vec<u8>,
) {
    let start = bytes.len();
    match encoding {
        Encoding::Json => {
            // Writing plain data to memory can't fail.
            let _ = serde_json::to_writer(&mut *bytes, json);
            bytes.push(b'\n');
        }
        Encoding::Binary => {
            bytes.extend([0, kind].map(i32::to_le_bytes).as_flattened());
            binary(bytes);
            let length = (bytes.len() - start - FRAME_HEADER_BYTES) as u32;
            bytes[start..][..4].copy_from_slice(&length.to_le_bytes());
        }
    }
}

pub(super) fn start<G: Playable>(
    encoding: Encoding,
    game: &str,
    briefing: &Briefing<'_, G>,
) -> Vec<u8> {
    #[derive(Serialize)]
    #[serde(tag = "type", rename = "start")]
    struct Start<'a, B> {
        protocol: i32,
        game: &'a str,
        #[serde(flatten)]
        briefing: B,
        #[serde(flatten)]
        landmarks: Value,
    }
    let mut bytes = Vec::new();
    write(
        encoding,
        START,
        &Start { protocol: PROTOCOL, game, briefing, landmarks: G::landmarks(briefing) },
        |bytes| G::write_start(briefing, bytes),
        &mut bytes,
    );
    bytes
}

pub(super) fn write_state<G: Playable>(
    encoding: Encoding,
    tick: u64,
    finished: bool,
    world: &G::View,
    bytes: &mut Vec<u8>,
) {
    #[derive(Serialize)]
    #[serde(tag = "type", rename = "state")]
    struct State<'a, V> {
        tick: u64,
        finished: bool,
        world: &'a V,
    }
    write(
        encoding,
        STATE,
        &State { tick, finished, world },
        |bytes| G::write_state(world, tick, finished, bytes),
        bytes,
    );
}

/// What each unit observes as a learner. In JSON too the numbers and pictures are binary, after a line.
pub(super) fn write_observations<G: Playable>(
    encoding: Encoding,
    senses: &dyn ObservationEncoder<G>,
    view: &G::View,
    units: &[usize],
    bytes: &mut Vec<u8>,
) {
    let (count, side) = senses.shape();
    let put_all = |bytes: &mut Vec<u8>| {
        let mut numbers = vec![0.0; count];
        for unit in units {
            let start = bytes.len();
            bytes.resize(start + 4 * count + 3 * side * side, 0);
            let (first, picture) = bytes[start..].split_at_mut(4 * count);
            senses.observe(view, *unit, &mut numbers, picture);
            first
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(&numbers)
                .for_each(|(slot, number)| *slot = number.to_le_bytes());
        }
    };
    let header = serde_json::json!({ "type": "observations", "units": units.len(), "numbers": count, "side": side });
    let framed = |bytes: &mut Vec<u8>| {
        put_integers(bytes, [units.len() as i32, count as i32, side as i32, 0]);
        put_all(bytes);
    };
    write(encoding, OBSERVATIONS, &header, framed, bytes);
    if encoding == Encoding::Json {
        put_all(bytes);
    }
}

fn kind_of(frame: &[u8]) -> i32 {
    Record(&frame[4..]).integer()
}

/// Returns what it asks to observe, if anything.
pub(super) fn read_ready(
    encoding: Encoding,
    message: &[u8],
) -> Result<Option<ObservationKind>, String> {
    let wish = match encoding {
        Encoding::Json => {
            let ready =
                serde_json::from_slice(message).ok().filter(|value: &Value| value["ready"] == true);
            ready.ok_or(r#"it must answer the start message with {"ready": true}"#)?["observe"]
                .clone()
        }
        Encoding::Binary if kind_of(message) == READY => {
            match Record(&message[FRAME_HEADER_BYTES..]).integer() {
                0 => Value::Null,
                -1 => "picture".into(),
                -2 => "vector".into(),
                side => side.into(),
            }
        }
        Encoding::Binary => {
            return Err(format!("it must answer the start message with a frame of kind {READY}"));
        }
    };
    (!wish.is_null()).then(|| ObservationKind::named(&wish)).transpose()
}

/// Overwrites `reply`, or says what is wrong with the message.
pub(super) fn read_reply<G: Playable>(
    encoding: Encoding,
    message: &[u8],
    reply: &mut Reply<G::Action>,
) -> Result<(), String> {
    if encoding == Encoding::Json {
        *reply = serde_json::from_slice(message)
            .map_err(|error| format!("{:.300}", error.to_string()))?;
        return Ok(());
    }
    if kind_of(message) != REPLY {
        return Err(format!("its frame is of kind {}, and a reply's is {REPLY}", kind_of(message)));
    }
    let payload = &message[FRAME_HEADER_BYTES..];
    let mut header = Record(payload);
    let (units, crashed) = (header.integer(), header.integer());
    let extra_at = (units as u32 as usize)
        .saturating_mul(G::CONTROL_BYTES)
        .saturating_add(CONTROL_HEADER_BYTES);
    let mut extra = Record(payload.get(extra_at..).unwrap_or_default());
    let (tick, notes) = (extra.integer(), extra.integer());
    let expected = (notes as u32 as usize)
        .saturating_mul(NOTE_BYTES)
        .saturating_add(extra_at)
        .saturating_add(REPLY_EXTRA_BYTES);
    if payload.len() != expected {
        return Err(format!(
            "it has {} bytes, but with {units} units and {notes} notes a reply has {expected}",
            payload.len()
        ));
    }
    G::read_controls(&payload[CONTROL_HEADER_BYTES..extra_at], &mut reply.action);
    reply.notes = extra.0.chunks_exact(NOTE_BYTES).map(read_note).collect::<Result<_, _>>()?;
    (reply.tick, reply.crashed) = (tick as u32 as u64, crashed != 0);
    Ok(())
}

fn read_note(bytes: &[u8]) -> Result<Note, String> {
    let mut record = Record(bytes);
    let (kind, colour) = (record.integer(), record.integer() as u32);
    let [a, b, c, d] = [(); 4].map(|()| record.real());
    let text = || {
        String::from_utf8_lossy(record.0.split(|byte| *byte == 0).next().unwrap_or_default())
            .into_owned()
    };
    Ok(match kind {
        1 => Note::Line { from: [a, b], to: [c, d], colour },
        2 => Note::Circle { centre: [a, b], radius: c, colour },
        3 => Note::Text { at: [a, b], text: text(), colour },
        4 => Note::Plot { name: text(), value: a },
        _ => return Err(format!("a note is of kind {kind}, and the kinds are 1 to 4")),
    })
}

/// The action of a reply, as a seat that has unit 0 would play it.
#[cfg(any(test, feature = "testing"))]
pub fn action_in<G: Playable>(message: &[u8], is_json: bool) -> Option<G::Action> {
    let (encoding, mut reply) =
        (if is_json { Encoding::Json } else { Encoding::Binary }, Reply::default());
    // A connection hands on no frame without a whole header.
    (is_json || message.len() >= FRAME_HEADER_BYTES).then_some(())?;
    read_reply::<G>(encoding, message, &mut reply).ok()?;
    G::tidy(&mut reply.action, &[0]);
    Some(reply.action)
}

#[cfg(test)]
mod tests {
    use botfield_core::files::fuzz;

    use super::*;

    #[test]
    fn fuzzed_answers_are_read_or_refused() {
        fuzz::bytes(br#"{"ready": true, "observe": 48}"#, |line| {
            read_ready(Encoding::Json, line).is_ok()
        });
    }
}
