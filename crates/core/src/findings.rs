//! What a check found, for people and as JSON.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Ok,
    Warning,
    Failed,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub grade: Severity,
    /// What was found, and on the next lines what to do about it.
    pub text: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Findings {
    pub findings: Vec<Finding>,
}

impl Findings {
    pub fn add(&mut self, grade: Severity, text: impl Into<String>) {
        self.findings.push(Finding { grade, text: text.into() });
    }

    pub fn has_failed(&self) -> bool {
        self.findings.iter().any(|finding| finding.grade == Severity::Failed)
    }

    pub fn grade(&mut self, is_good: bool, good: &str, otherwise: &str) {
        if is_good { self.add(Severity::Ok, good) } else { self.add(Severity::Warning, otherwise) }
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |Finding { grade, text }: &Finding| {
            let lines: Vec<&str> = text.lines().collect();
            format!("{:9}{}", format!("{grade:?}").to_lowercase(), lines.join("\n         "))
        };
        f.write_str(&self.findings.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
