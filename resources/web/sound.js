// The pages' sounds, which Web Audio synthesises. They are off until somebody turns them on.

/**
 * One tone, or a burst of noise through a filter. Its frequency glides from `hertz` to `toHertz`.
 * @typedef {object} Voice
 * @property {OscillatorType | "noise"} wave
 * @property {number} hertz
 * @property {number} [toHertz]
 * @property {number} seconds
 * @property {number} gain The loudness at its start, from 0 to 1.
 * @property {number} [delay] When it starts, in seconds.
 */

const MASTER_GAIN = 0.6;
const ATTACK_SECONDS = 0.006;
/** The gain at which a voice counts as silent. An exponential fade can't reach 0. */
const SILENCE = 0.001;
/** A sound isn't repeated sooner than this, so that rapid fire doesn't become a buzz. */
const MIN_REPEAT_SECONDS = 0.09;
const CONCERT_A_HERTZ = 440;
/** @type {Voice} */
const CROWD = { wave: "noise", hertz: 1800, toHertz: 700, seconds: 2.2, gain: 0.3 };

/**
 * Returns a tune whose last note is held. `notes` are in semitones above the concert A.
 * @type {(wave: OscillatorType, beatSeconds: number, notes: number[]) => Voice[]}
 */
const tune = (wave, beatSeconds, notes) =>
  notes.map((note, index) => ({
    wave,
    hertz: CONCERT_A_HERTZ * 2 ** (note / 12),
    seconds: beatSeconds * (index === notes.length - 1 ? 6 : 2),
    gain: wave === "triangle" ? 0.35 : 0.13,
    delay: index * beatSeconds,
  }));

/** @type {Record<string, Voice[]>} */
const SOUNDS = {
  shot: [{ wave: "sawtooth", hertz: 1400, toHertz: 220, seconds: 0.16, gain: 0.1 }],
  hit: [
    { wave: "noise", hertz: 3500, toHertz: 400, seconds: 0.18, gain: 0.45 },
    { wave: "sine", hertz: 190, toHertz: 55, seconds: 0.2, gain: 0.6 },
  ],
  kill: [
    { wave: "noise", hertz: 2600, toHertz: 70, seconds: 1.2, gain: 0.8 },
    { wave: "sine", hertz: 120, toHertz: 28, seconds: 0.9, gain: 0.9 },
  ],
  pickup: tune("triangle", 0.06, [7, 14, 19]),
  point: [{ wave: "triangle", hertz: 990, seconds: 0.09, gain: 0.15 }],
  round: tune("square", 0.11, [3, 7, 10]),
  goal: [CROWD, ...tune("sawtooth", 0.11, [-2, 3, 7, 10])],
  count: [{ wave: "square", hertz: 440, seconds: 0.2, gain: 0.15 }],
  start: [{ wave: "square", hertz: 880, seconds: 0.6, gain: 0.15 }],
  fanfare: [
    { ...CROWD, delay: 0.5 },
    ...tune("sawtooth", 0.15, [-2, -2, -2, 3, 7, 10, 15]),
    ...tune("triangle", 0.3, [-21, -21, -14, -9]),
  ],
};

/** @type {{ context: AudioContext, output: AudioNode, noise: AudioBuffer } | null} */
let audio = null;
let isOn = false;
/** @type {Map<string, number>} */
const lastPlayedAt = new Map();

function createAudio() {
  const context = new AudioContext();
  const output = new GainNode(context, { gain: MASTER_GAIN });
  // The compressor keeps several sounds at once from clipping.
  output.connect(new DynamicsCompressorNode(context)).connect(context.destination);
  const noise = context.createBuffer(1, context.sampleRate, context.sampleRate);
  noise.copyToChannel(
    Float32Array.from({ length: noise.length }, () => 2 * Math.random() - 1),
    0,
  );
  return { context, output, noise };
}

/**
 * Turns sound on or off. A browser allows sound only after a click or a key.
 * @param {boolean} shouldBeOn
 */
export function setSoundOn(shouldBeOn) {
  isOn = shouldBeOn;
  if (isOn) audio ??= createAudio();
  if (isOn) audio?.context.resume();
  else audio?.context.suspend();
}

/**
 * Plays a sound if sound is on. `speed` is below 1 in a slow replay, which makes it long and deep.
 * @param {string} name One of the keys of SOUNDS.
 */
export function playSound(name, speed = 1) {
  if (!isOn || !audio) return;
  const { context, output, noise } = audio;
  const now = context.currentTime;
  if (now - (lastPlayedAt.get(name) ?? -Infinity) < MIN_REPEAT_SECONDS) return;
  lastPlayedAt.set(name, now);
  for (const { wave, hertz, toHertz = hertz, seconds, gain, delay = 0 } of SOUNDS[name] ?? []) {
    const start = now + delay / speed;
    const end = start + seconds / speed;
    const source =
      wave === "noise"
        ? new AudioBufferSourceNode(context, { buffer: noise, loop: true })
        : new OscillatorNode(context, { type: wave });
    const pitched = source instanceof OscillatorNode ? source : new BiquadFilterNode(context);
    if (pitched !== source) source.connect(pitched);
    pitched.frequency.setValueAtTime(hertz * speed, start);
    pitched.frequency.exponentialRampToValueAtTime(toHertz * speed, end);
    const envelope = new GainNode(context, { gain: 0 });
    envelope.gain.setValueAtTime(0, start);
    envelope.gain.linearRampToValueAtTime(gain, start + ATTACK_SECONDS);
    envelope.gain.exponentialRampToValueAtTime(SILENCE, end);
    pitched.connect(envelope).connect(output);
    source.start(start);
    source.stop(end);
  }
}

/**
 * Makes a button turn sound on and off.
 * @param {HTMLElement} button
 */
export function setUpSoundButton(button) {
  button.onclick = () => {
    setSoundOn(!isOn);
    button.ariaPressed = String(isOn);
    playSound("point");
  };
}
