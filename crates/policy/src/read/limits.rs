//! Row limits, which cut what is shown and never what a total covers.

use crate::{BoundTool, Gate};

const DEFAULT_SEARCH_RESULTS: usize = 50;
const DEFAULT_DOWNLOAD: usize = 10_000;

/// The most rows for the model, for the person's preview, and for a download.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RowLimits {
    pub results: usize,
    pub preview: usize,
    pub download: usize,
}

impl Gate<'_> {
    /// The agent's own limits where no tool is concerned.
    pub fn row_limits(&self, tool: Option<&BoundTool>) -> RowLimits {
        let agent = self.policy.config.agents.get(&self.catalogue.agent);
        let [results, preview, download] =
            agent.map_or([0; 3], |it| [it.max_search_results, it.max_preview, it.max_download]);
        let tool = tool.map(|tool| &tool.settings);
        let [tool_results, tool_preview, tool_download] =
            tool.map_or([0; 3], |it| [it.max_search_results, it.max_preview, it.max_download]);
        let results = set_or(results, DEFAULT_SEARCH_RESULTS).max(tool_results);
        RowLimits {
            results,
            preview: set_or(tool_preview, set_or(preview, results)),
            download: set_or(download, DEFAULT_DOWNLOAD).max(tool_download),
        }
    }
}

fn set_or(limit: usize, default: usize) -> usize {
    if limit == 0 { default } else { limit }
}
