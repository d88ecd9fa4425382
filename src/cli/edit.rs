//! `botfield edit`: opens a strategy's file in the browser's editor.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use botfield_core::{Error, GameDefinition, Physical, Playable, Result, TEAM_COLOURS};
use botfield_editor::{DraftSeat, LocalEditor, LocalGame, Rival, Run, RunOutput};
use botfield_runtime::replay::SavedReplay;
use botfield_runtime::strategy::{Language, Sources, StrategySource};
use botfield_runtime::{Lineup, MatchInputs, MatchRunner, ReplayTarget};
use botfield_viewer::open_browser;
use serde_json::json;
use tracing::info;

use super::game_lookup::FindGame;
use super::interrupt;
use super::output::Output;
use super::rules_arguments::RulesArguments;
use super::starter::NewCommand;

#[derive(clap::Args)]
#[command(mut_arg("strategies", |files| files.required(false).default_value("mine.py").value_name("FILE").help(
    "The .py, .cpp or .rs file to edit, or a folder for its main file. A new file begins as the starter. \
     Any strategies after it join the built-in rivals"
)))]
pub(crate) struct Arguments {
    #[command(flatten)]
    rules: RulesArguments,
    /// Serve the page at this address of this computer, and open no browser [default: 127.0.0.1:8390, or a free port]
    #[arg(long, value_name = "ADDRESS:PORT")]
    listen: Option<SocketAddr>,
}

pub(super) fn run(
    mut arguments: Arguments,
    find_game: FindGame<'_, dyn EditCommand>,
    output: Output,
) -> Result<()> {
    arguments.rules.apply_contest_defaults()?;
    find_game(arguments.rules.game())?.edit(&arguments, output)
}

/// The part of `edit` that depends on the game's types.
pub(crate) trait EditCommand {
    /// Serves the editor until Ctrl-C.
    fn edit(&self, arguments: &Arguments, output: Output) -> Result<()>;
}

impl<G: Playable> EditCommand for GameDefinition<G> {
    fn edit(&self, Arguments { rules, listen }: &Arguments, output: Output) -> Result<()> {
        let debug = false;
        let inputs = rules.inputs(debug);
        let (file, named_rivals) = inputs.strategies.split_first().ok_or_else(|| {
            Error::input("there is nothing to edit").hint("name a .py, .cpp or .rs file")
        })?;
        let starter = self.starter()?;
        let seats = starter.teams;
        // Bad settings or rivals are refused now, and not at the first run.
        let rivals_only = MatchInputs { strategies: named_rivals.into(), ..inputs.clone() };
        let lineup = Lineup::prepare(rivals_only, self, seats, Physical::default())?;
        lineup.specs.iter().try_for_each(|spec| spec.entrant(self.name).map(drop))?;
        if let Some(language) = Language::of(file).filter(|_| file.symlink_metadata().is_err()) {
            starter.write(language, rules.game(), file)?;
            info!("Wrote the starter as {}.", file.display());
        }
        let named = named_rivals.iter().map(|path| (path.to_string_lossy().into(), false));
        let built_in = G::built_ins().iter().map(|(name, _)| ((*name).into(), true));
        let rivals = named.chain(built_in).filter(|_| seats > 1);
        let rivals = rivals.map(|(rival, is_sample)| Rival { rival, is_sample }).collect();
        let game = LocalGame { family: G::FAMILY, rivals, seed: rules.seed };
        let stop = interrupt::install_handler()?;
        // Of a folder, the page edits the main file.
        let folder = file.is_dir().then(|| Sources::read(file)).transpose()?.flatten();
        let edited = folder.map_or(file.clone(), |sources| sources.shown(sources.main()));
        let editor = LocalEditor::serve(&edited, game, *listen)?;
        info!("Edit at {}", editor.url());
        if output.json {
            output.print(&json!({ "url": editor.url() }))?;
        }
        info!("The page saves to {}. Press Ctrl-C when you are done.", edited.display());
        if listen.is_none() {
            open_browser(&editor.url());
        }
        editor.play_runs(stop, |run| play(self, &inputs, &edited, seats, run));
        Ok(())
    }
}

/// Plays the first of the inputs' strategies as `sim` would, with the run's rival in every other
/// seat. `file` is its main file.
fn play<G: Playable>(
    definition: &GameDefinition<G>,
    inputs: &MatchInputs,
    file: &Path,
    seats: usize,
    run: &Run<Rival>,
) -> Result<RunOutput> {
    let seat = run.request.seat.min(seats - 1);
    let mut strategies = vec![PathBuf::from(&run.rival.rival); seats];
    strategies[seat].clone_from(&inputs.strategies[0]);
    let inputs = MatchInputs { strategies, ..inputs.clone() };
    let Lineup { game, profile, specs, .. } =
        Lineup::prepare(inputs, definition, seats, Physical::default())?;
    let build_log = match &specs[seat].kind {
        StrategySource::Broken(fault) => format!("{}\n{}", fault.log, fault.detail),
        _ => specs[seat].build_log().into(),
    };
    let draft = DraftSeat {
        file: &file.to_string_lossy(),
        seat,
        colours: &TEAM_COLOURS,
        build_log: &build_log,
    };
    if matches!(specs[seat].kind, StrategySource::Broken(_)) {
        return Ok(draft.not_compiled());
    }
    let entrants = specs.iter().map(|spec| spec.entrant(definition.name)).collect::<Result<_>>()?;
    let (report, saved) =
        MatchRunner::simulated(definition.name, game, profile, run.request.seed.into())?
            .stop_on(&run.stop)
            .record(ReplayTarget::Memory, entrants, &mut [])?
            .into_result()?;
    let scratch = tempfile::tempdir()
        .map_err(|error| Error::failure(format!("no temporary folder can be made: {error}")))?;
    let replay = saved.and_then(SavedReplay::into_bytes).unwrap_or_default();
    draft.played::<G>(report, &replay, scratch.path())
}
