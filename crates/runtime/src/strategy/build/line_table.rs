//! Maps a compiled strategy's addresses to the lines of its source.
//!
//! The table is taken from the program's debug information (DWARF), which is then removed. So the
//! program is as small as a stripped one, and holds no names from its source.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gimli::{AttributeValue, EndianSlice, LittleEndian};
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection, ObjectSegment};
use serde::{Deserialize, Serialize};

use crate::strategy::Sources;

/// Whether this system's programs get a table.
pub(super) const IS_SUPPORTED: bool =
    cfg!(all(target_os = "linux", target_pointer_width = "64", target_endian = "little"));
/// The most spans in a table. A strategy of a thousand lines has a few thousand.
const MAX_SPANS: usize = 50_000;
/// The most rows, entries and ranges that are read, since a contest's programs are untrusted.
const MAX_STEPS: usize = 5_000_000;
/// No further compilation unit is read after this long, for the same reason.
const MAX_READING_TIME: Duration = Duration::from_secs(30);
/// The bytes of an ELF header that give the section table's place, its length and its names.
const SECTION_TABLE_FIELDS: [std::ops::Range<usize>; 2] = [0x28..0x30, 0x3c..0x40];

type Reader<'a> = EndianSlice<'a, LittleEndian>;

/// The code of one line: its first offset from the program's start, the offset after its last, its
/// file's index, and the line.
type Span = (u64, u64, usize, u64);

/// A strategy's file names, and which of their lines each part of its program comes from.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(in crate::strategy) struct LineTable {
    /// What messages call each file. The main one is first.
    pub files: Vec<String>,
    /// An inlined call's span comes after those of the lines that it runs.
    spans: Vec<Span>,
}

impl LineTable {
    /// Returns a table that knows only the files' names.
    pub fn of_files(files: Vec<String>) -> Self {
        Self { files, spans: Vec::new() }
    }

    /// Reads the table from `program`, and removes all from it that isn't needed to run it. The
    /// table has no lines if the program has none that can be read.
    pub(super) fn take_from(program: &mut Vec<u8>, sources: &Sources) -> Self {
        let mut table = Self::of_files(sources.shown_names());
        let Ok(elf) = ElfFile64::<object::LittleEndian>::parse(&program[..]) else { return table };
        let start = elf.segments().map(|segment| segment.address()).min().unwrap_or(0);
        let ends = elf.segments().map(|segment| segment.file_range());
        let length = ends.map(|(offset, size)| offset.saturating_add(size)).max();
        let section = |id: gimli::SectionId| {
            let data = elf.section_by_name(id.name()).and_then(|section| section.data().ok());
            gimli::Result::Ok(EndianSlice::new(data.unwrap_or_default(), LittleEndian))
        };
        let mut reader = SpanReader { files: &table.files, spans: Vec::new(), steps: 0 };
        // What was read before an error is still right.
        let _ = gimli::Dwarf::load(section).and_then(|dwarf| reader.read(&dwarf));
        // botfield's own lines come after the end of the main file.
        let main_lines = sources.main_text().lines().count() as u64;
        let spans = reader.spans.into_iter().filter_map(|(first, end, file, line)| {
            let is_own = line > 0 && (file > 0 || line <= main_lines);
            is_own.then_some((first.checked_sub(start)?, end.checked_sub(start)?, file, line))
        });
        table.spans = spans.collect();
        program.truncate(length.map_or(usize::MAX, |length| length as usize));
        for field in SECTION_TABLE_FIELDS {
            program.get_mut(field).unwrap_or_default().fill(0);
        }
        table
    }

    /// Returns the strategy's lines that run at this offset as `file:line`, the innermost first.
    pub fn places(&self, offset: u64) -> impl Iterator<Item = String> {
        let spans =
            self.spans.iter().filter(move |(first, end, ..)| (*first..*end).contains(&offset));
        spans.filter_map(|(.., file, line)| Some(format!("{}:{line}", self.files.get(*file)?)))
    }
}

struct SpanReader<'a> {
    files: &'a [String],
    spans: Vec<Span>,
    steps: usize,
}

impl SpanReader<'_> {
    /// Counts a step, and returns whether it may be taken.
    fn step(&mut self) -> bool {
        self.steps += 1;
        self.steps < MAX_STEPS && self.spans.len() < MAX_SPANS
    }

    fn read(&mut self, dwarf: &gimli::Dwarf<Reader<'_>>) -> gimli::Result<()> {
        let began = Instant::now();
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()?.filter(|_| began.elapsed() < MAX_READING_TIME) {
            let unit = dwarf.unit(header)?;
            let Some(program) = unit.line_program.clone() else { continue };
            let own_files = self.own_files(dwarf, &unit, program.header());
            if own_files.iter().any(Option::is_some) {
                let file_of = |index: u64| own_files.get(index as usize).copied().flatten();
                self.read_lines(program, &file_of)?;
                self.read_inlined_calls(dwarf, &unit, &file_of)?;
            }
        }
        Ok(())
    }

    /// Returns, for each of a unit's file numbers, which of the strategy's files it is.
    fn own_files<'a>(
        &mut self,
        dwarf: &gimli::Dwarf<Reader<'a>>,
        unit: &gimli::Unit<Reader<'a>>,
        header: &gimli::LineProgramHeader<Reader<'a>>,
    ) -> Vec<Option<usize>> {
        const MAX_FILES: usize = 2000;
        let path = |text: Reader<'a>| PathBuf::from(&*text.to_string_lossy());
        let working_folder = unit.comp_dir.map(path).unwrap_or_default();
        let own: Vec<PathBuf> = self.files.iter().map(|file| working_folder.join(file)).collect();
        let text = |value| dwarf.attr_string(unit, value).ok().map(path);
        let own_index = |number: usize| {
            let file = header.file(number as u64)?;
            let folder = file.directory(header).and_then(text).unwrap_or_default();
            let whole = working_folder.join(folder).join(text(file.path_name())?);
            own.iter().position(|own| Path::eq(own, &whole))
        };
        (0..=header.file_names().len().min(MAX_FILES)).map(own_index).collect()
    }

    fn read_lines(
        &mut self,
        program: gimli::IncompleteLineProgram<Reader<'_>>,
        file_of: &dyn Fn(u64) -> Option<usize>,
    ) -> gimli::Result<()> {
        let mut rows = program.rows();
        let mut open: Option<(u64, usize, u64)> = None;
        while let Some((_, row)) = rows.next_row()?.filter(|_| self.step()) {
            if let Some((first, file, line)) = open.filter(|(first, ..)| *first < row.address()) {
                self.spans.push((first, row.address(), file, line));
            }
            let file = file_of(row.file_index()).filter(|_| !row.end_sequence());
            // Code that the compiler has merged has no line, and the one before is the best guess.
            let line = row.line().map(u64::from).or(open.map(|(.., line)| line));
            open = file.zip(line).map(|(file, line)| (row.address(), file, line));
        }
        Ok(())
    }

    /// Adds the calls that were inlined, such as those of a vector's `operator[]`.
    fn read_inlined_calls<'a>(
        &mut self,
        dwarf: &gimli::Dwarf<Reader<'a>>,
        unit: &gimli::Unit<Reader<'a>>,
        file_of: &dyn Fn(u64) -> Option<usize>,
    ) -> gimli::Result<()> {
        let first_call = self.spans.len();
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()?.filter(|_| self.step()) {
            let file = match entry.attr_value(gimli::DW_AT_call_file) {
                Some(AttributeValue::FileIndex(index)) => file_of(index),
                _ => None,
            };
            let line = entry.attr_value(gimli::DW_AT_call_line).and_then(|line| line.udata_value());
            let is_inlined = entry.tag() == gimli::DW_TAG_inlined_subroutine;
            let Some((file, line)) = file.zip(line).filter(|_| is_inlined) else { continue };
            let mut ranges = dwarf.die_ranges(unit, entry)?;
            while let Some(range) = ranges.next()?.filter(|_| self.step()) {
                self.spans.push((range.begin, range.end, file, line));
            }
        }
        // The entries list a call before the calls inside it.
        self.spans[first_call..].reverse();
        Ok(())
    }
}
