//! Encodes and decodes the messages of `docs/reference/protocol.md`, in JSON and in binary.
//!
//! A strategy is sent a start message, and answers that it is ready. At each tick it is then sent a
//! state, and sends a reply with its action and its notes, which are drawings and plotted values. A
//! unit is a robot or a fish. A binary message is called a frame.

use botfield_core::messages::{
    self, FrameHeader, NoteDto, ObservationBytes, ObservationsHeader, frame_kind, note_kind,
    observation_request,
};
use botfield_core::record::{FixedLayout, RecordReader};
use botfield_core::{Briefing, Note, ObservationEncoder, ObservationKind, PROTOCOL, Playable};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::connection::{Encoding, FRAME_HEADER_BYTES};

const _: () = assert!(FRAME_HEADER_BYTES == FrameHeader::BYTES);

/// A strategy's answer to one state, with an action of type `A`.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reply<A> {
    /// The tick of the state that it answers.
    pub tick: u64,
    #[serde(default)]
    pub action: A,
    #[serde(default)]
    pub notes: Vec<Note>,
    /// Whether the strategy reports that it has failed, and so forfeits.
    #[serde(default)]
    pub crashed: bool,
}

/// Returns whether the game can be played in binary as well as in JSON.
pub(super) fn has_binary_messages<G: Playable>() -> bool {
    G::CONTROL_BYTES != 0
}

/// Adds one message to `bytes`: `json` as a line, or a frame whose payload `write_payload` adds.
fn append_message(
    encoding: Encoding,
    kind: u32,
    json: &impl Serialize,
    write_payload: impl FnOnce(&mut Vec<u8>),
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
            // The header is filled in once the payload's length is known.
            FrameHeader::default().append_to(bytes);
            write_payload(bytes);
            let length = (bytes.len() - start - FRAME_HEADER_BYTES) as u32;
            FrameHeader { length, kind }.write_at(bytes, start);
        }
    }
}

/// Returns the start message for the game called `game`.
pub(super) fn start_message<G: Playable>(
    encoding: Encoding,
    game: &str,
    briefing: &Briefing<'_, G>,
) -> Vec<u8> {
    #[derive(Serialize)]
    #[serde(tag = "type", rename = "start")]
    struct Start<'a, B> {
        protocol: i32,
        game: &'a str,
        /// The rules, the limits, and the units that the strategy commands.
        #[serde(flatten)]
        briefing: B,
        /// Any further keys that this game adds to the message.
        #[serde(flatten)]
        landmarks: Value,
    }
    let mut bytes = Vec::new();
    append_message(
        encoding,
        frame_kind::START,
        &Start { protocol: PROTOCOL, game, briefing, landmarks: G::landmarks(briefing) },
        |bytes| G::write_start(briefing, bytes),
        &mut bytes,
    );
    bytes
}

/// Adds the state message of one tick to `bytes`.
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
    append_message(
        encoding,
        frame_kind::STATE,
        &State { tick, finished, world },
        |bytes| G::write_state(world, tick, finished, bytes),
        bytes,
    );
}

/// Adds to `bytes` what each of `units` observes, for a policy from reinforcement learning. That is
/// a vector of numbers, or a square picture of `side` pixels a side. The numbers and the pictures
/// are binary in both encodings: in JSON they follow a line that gives their sizes.
pub(super) fn write_observations<G: Playable>(
    encoding: Encoding,
    encoder: &dyn ObservationEncoder<G>,
    view: &G::View,
    units: &[usize],
    bytes: &mut Vec<u8>,
) {
    let (vector_length, side) = encoder.shape();
    let header = ObservationsHeader {
        units: units.len() as i32,
        numbers: vector_length as i32,
        side: side as i32,
    };
    let append_observations = |bytes: &mut Vec<u8>| {
        let mut numbers = vec![0.0; vector_length];
        for unit in units {
            let observation = ObservationBytes::append_to(bytes, &header);
            encoder.observe(view, *unit, &mut numbers, observation.picture);
            let (slots, _remainder) = observation.numbers.as_chunks_mut();
            for (slot, number) in slots.iter_mut().zip(&numbers) {
                *slot = number.to_le_bytes();
            }
        }
    };
    let json = serde_json::json!({
        "type": "observations", "units": units.len(), "numbers": vector_length, "side": side
    });
    let write_payload = |bytes: &mut Vec<u8>| {
        messages::Observations { header }.append_to(bytes);
        append_observations(bytes);
    };
    append_message(encoding, frame_kind::OBSERVATIONS, &json, write_payload, bytes);
    if encoding == Encoding::Json {
        append_observations(bytes);
    }
}

fn kind_of(frame: &[u8]) -> u32 {
    FrameHeader::read(frame).kind
}

fn payload_of(frame: &[u8]) -> &[u8] {
    &frame[FRAME_HEADER_BYTES..]
}

/// Returns what a ready message asks to observe, if anything, or says what is wrong with it.
pub(super) fn read_ready(
    encoding: Encoding,
    message: &[u8],
) -> Result<Option<ObservationKind>, String> {
    let request = match encoding {
        Encoding::Json => {
            let ready =
                serde_json::from_slice(message).ok().filter(|value: &Value| value["ready"] == true);
            ready.ok_or(r#"it must answer the start message with {"ready": true}"#)?["observe"]
                .clone()
        }
        Encoding::Binary if kind_of(message) == frame_kind::READY => {
            match messages::Ready::read(&mut RecordReader::new(payload_of(message))).observe {
                observation_request::NOTHING => Value::Null,
                observation_request::PICTURE => "picture".into(),
                observation_request::VECTOR => "vector".into(),
                // Any other value asks for a picture with this many pixels a side.
                side => side.into(),
            }
        }
        Encoding::Binary => {
            return Err(format!(
                "it must answer the start message with a frame of kind {}",
                frame_kind::READY
            ));
        }
    };
    (!request.is_null()).then(|| ObservationKind::named(&request)).transpose()
}

/// Overwrites `reply`, or says what is wrong with the message.
pub(super) fn read_reply<G: Playable>(
    encoding: Encoding,
    message: &[u8],
    reply: &mut Reply<G::Action>,
) -> Result<(), String> {
    if encoding == Encoding::Json {
        // The error is cut short, since it may quote a long message.
        *reply = serde_json::from_slice(message)
            .map_err(|error| format!("{:.300}", error.to_string()))?;
        return Ok(());
    }
    if kind_of(message) != frame_kind::REPLY {
        let kind = kind_of(message).cast_signed();
        return Err(format!("its frame is of kind {kind}, and a reply's is {}", frame_kind::REPLY));
    }
    let payload = payload_of(message);
    let mut reader = RecordReader::new(payload);
    let binary = messages::Reply::read(&mut reader, G::CONTROL_BYTES);
    if payload.len() != reader.position() {
        return Err(format!(
            "it has {} bytes, but with {} units and {} notes a reply has {}",
            payload.len(),
            binary.header.total_units,
            binary.extra.total_notes,
            reader.position()
        ));
    }
    G::read_controls(binary.controls, &mut reply.action);
    reply.notes = binary.notes.map(decode_note).collect::<Result<_, _>>()?;
    reply.tick = binary.extra.tick as u32 as u64;
    reply.crashed = binary.header.is_crashed != 0;
    Ok(())
}

/// Decodes a note from its binary record, in which the meaning of `a` to `d` depends on the kind.
fn decode_note(NoteDto { kind, colour, a, b, c, d, text }: NoteDto) -> Result<Note, String> {
    Ok(match kind {
        note_kind::LINE => Note::Line { from: [a, b], to: [c, d], colour },
        note_kind::CIRCLE => Note::Circle { centre: [a, b], radius: c, colour },
        note_kind::TEXT => Note::Text { at: [a, b], text: text.text().into_owned(), colour },
        note_kind::PLOT => Note::Plot { name: text.text().into_owned(), value: a },
        _ => return Err(format!("a note is of kind {kind}, and the kinds are 1 to 4")),
    })
}

/// Decodes a reply's action and corrects it as if the strategy commanded only unit 0. This is for
/// fuzz tests.
#[cfg(any(test, feature = "testing"))]
pub fn decode_action<G: Playable>(message: &[u8], is_json: bool) -> Option<G::Action> {
    let encoding = if is_json { Encoding::Json } else { Encoding::Binary };
    let mut reply = Reply::default();
    // A connection never returns a frame that is shorter than its header.
    (is_json || message.len() >= FRAME_HEADER_BYTES).then_some(())?;
    read_reply::<G>(encoding, message, &mut reply).ok()?;
    G::sanitise(&mut reply.action, &[0]);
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
