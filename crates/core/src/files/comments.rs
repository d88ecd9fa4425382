//! Tells a source file's comments from its code. The file readers need this, since they accept
//! bytes that aren't UTF-8 only in comments.

/// The comment syntax of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comments {
    /// YAML's `#` comments.
    Yaml,
    /// Python's `#` comments. A triple-quoted string that stands alone, such as a docstring, also
    /// counts.
    Python,
    /// The `//` and `/* */` comments of C++ and Rust.
    C,
}

impl Comments {
    /// Returns the number of the first line that has `wanted` outside a comment.
    pub(super) fn first_line_with(self, wanted: char, text: &str) -> Option<usize> {
        let mut start = 0;
        while start < text.len() {
            let (length, is_comment) = self.token(&text[..start], &text[start..]);
            if let Some(offset) = text[start..start + length].find(wanted).filter(|_| !is_comment) {
                return Some(text[..start + offset].matches('\n').count() + 1);
            }
            start += length;
        }
        None
    }

    /// Splits source code into its quoted strings and its other characters, and leaves out the
    /// comments. Each piece comes with its offset in bytes.
    pub fn code_pieces(self, text: &str) -> impl Iterator<Item = (usize, &str)> {
        let mut end = 0;
        std::iter::from_fn(move || {
            while end < text.len() {
                let start = end;
                let (length, is_comment) = self.token(&text[..start], &text[start..]);
                end += length;
                if !is_comment {
                    return Some((start, &text[start..end]));
                }
            }
            None
        })
    }

    /// Returns the length in bytes of the comment, string or character that `rest` begins with, and
    /// whether it is a comment.
    fn token(self, before: &str, rest: &str) -> (usize, bool) {
        let length_through = |skipped: usize, end: &str| {
            rest[skipped..].find(end).map_or(rest.len(), |index| skipped + index + end.len())
        };
        let is_word_start = before.chars().next_back().is_none_or(|last| !last.is_alphanumeric());
        match (self, rest.as_bytes()) {
            (Self::Yaml | Self::Python, [b'#', ..]) if is_word_start || self == Self::Python => {
                (length_through(1, "\n"), true)
            }
            (Self::C, [b'/', b'/', ..]) => (length_through(2, "\n"), true),
            (Self::C, [b'/', b'*', ..]) => (length_through(2, "*/"), true),
            // A docstring may have the prefix `r` or `u`.
            (Self::Python, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => (
                length_through(3, &rest[..3]),
                begins_a_statement(before.strip_suffix(['r', 'u']).unwrap_or(before)),
            ),
            // The literal '"' opens no string. Other apostrophes are skipped, since they may start
            // a Rust lifetime, or separate a C++ number's digits.
            (Self::C, [b'\'', b'"', b'\'', ..]) => (3, false),
            (Self::C | Self::Python, [b'"', ..]) | (Self::Python, [b'\'', ..]) => {
                (string_length(rest), false)
            }
            (Self::Yaml, [b'"' | b'\'', ..]) if is_word_start => (string_length(rest), false),
            _ => (rest.ceil_char_boundary(1), false),
        }
    }
}

/// Returns whether the Python code after `before` starts a line, and doesn't continue the line
/// above.
fn begins_a_statement(before: &str) -> bool {
    let is_first =
        before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| last == '\n');
    is_first && !before.trim_end().ends_with(['(', '[', '{', ',', '=', '+', '\\'])
}

/// Returns the length in bytes of the quoted string that `text` begins with. An unclosed string
/// ends with its line.
fn string_length(text: &str) -> usize {
    let quote = text.as_bytes()[0];
    let mut is_escaped = false;
    let is_end = |byte: u8| {
        let is_end = !is_escaped && (byte == quote || byte == b'\n');
        is_escaped = !is_escaped && byte == b'\\';
        is_end
    };
    // The length includes the opening and the closing quote.
    text.bytes().skip(1).position(is_end).map_or(text.len(), |index| index + 2)
}

#[cfg(test)]
mod tests {
    use super::Comments::{C, Python, Yaml};

    #[test]
    fn a_letter_is_found_in_names_and_strings_and_not_in_comments() {
        for (comments, text, line) in [
            (Yaml, "# é\nname: Bob's # é\n", None),
            (Yaml, "a: 1\nname: \"a # é\"", Some(2)),
            (Yaml, "name: a#é", Some(1)),
            (Python, "x = 'a\\'' # é\ndef f():\n    \"\"\"é\n    é\"\"\"", None),
            (Python, "# é\nprint('#é')", Some(2)),
            (Python, "x = \"\"\"\n# é\"\"\"", Some(2)),
            (Python, "é = 1", Some(1)),
            (Python, "r\"\"\"é\"\"\"\nprint(\n  \"\"\"é\"\"\")", Some(3)),
            (C, "/* é\né */ char c = '\"'; // é\nfn f<'a>() {} // é", None),
            (C, "\n\nputs(\"// é\");", Some(3)),
        ] {
            assert_eq!(comments.first_line_with('é', text), line, "{text}");
        }
    }
}
