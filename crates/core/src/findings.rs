//! The results of a diagnostic check, which can be printed as text or as JSON.

use std::fmt;

use serde::Serialize;

/// How serious a finding is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// All is well.
    Ok,
    /// It works, but deserves attention.
    Warning,
    /// It must be fixed.
    Failed,
}

/// The result of one part of a check.
#[derive(Debug, Serialize)]
pub struct Finding {
    /// How serious the finding is.
    #[serde(rename = "grade")]
    pub severity: Severity,
    /// What was found on the first line, and what to do about it on any further lines.
    pub text: String,
}

/// All the results of a check.
#[derive(Debug, Default, Serialize)]
pub struct Findings {
    /// The findings, in the order in which they were added.
    pub findings: Vec<Finding>,
}

impl Findings {
    /// Appends a finding.
    pub fn add(&mut self, severity: Severity, text: impl Into<String>) {
        self.findings.push(Finding { severity, text: text.into() });
    }

    /// Returns whether any finding is a failure.
    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Failed)
    }

    /// Appends `good` as a pass if `is_good`, and `otherwise` as a warning if not.
    pub fn pass_or_warn(&mut self, is_good: bool, good: &str, otherwise: &str) {
        if is_good { self.add(Severity::Ok, good) } else { self.add(Severity::Warning, otherwise) }
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |Finding { severity, text }: &Finding| {
            let lines: Vec<&str> = text.lines().collect();
            format!("{:9}{}", format!("{severity:?}").to_lowercase(), lines.join("\n         "))
        };
        f.write_str(&self.findings.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
