//! The loop: ask the model, make its calls, and when it stops, see that its set is finished.

use fluentcms_core::state::State;
use fluentcms_engine::{Dialogue, Ending, FailureCause, Shift, WantedCall};
use fluentcms_tools::{Code, Fault, Picture, ToolError, ToolResult, Toolbox};
use serde_json::{Value, json};

use crate::{briefing, toolkit};

/// How often the model is sent back to a set that it has left unfinished.
const REMINDERS: usize = 2;
/// A longer result is withheld, since one that was cut could be written back cut.
const RESULT_BYTES: usize = 200_000;

pub struct Session<'a> {
    toolbox: &'a Toolbox,
    shift: Shift,
    dialogue: Dialogue,
    offered: Vec<&'a str>,
    has_commented: bool,
    /// Its set was reopened for it, and it has neither written nor commented since.
    owes_a_response: bool,
}

/// What is still to do when the model has stopped.
struct Unfinished {
    /// For the model.
    reminder: String,
    /// For people, if it stays so.
    problem: &'static str,
}

impl<'a> Session<'a> {
    pub async fn begin(toolbox: &'a Toolbox, shift: Shift) -> Result<Self, Ending> {
        let brief = shift.brief();
        let tools = toolkit::tools_for(toolbox, &shift.actor().await?, brief);
        let offered: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
        let instructions = briefing::instructions(brief, &tools);
        let mut dialogue = shift.instruct(instructions).await?;
        for tool in &tools {
            dialogue.offer(&tool.name, &tool.description, &tool.input_schema);
        }
        shift
            .say(&mut dialogue, briefing::input(brief, &tools))
            .await?;
        Ok(Self {
            toolbox,
            shift,
            dialogue,
            offered,
            has_commented: false,
            owes_a_response: false,
        })
    }

    /// Gives the model's last words.
    pub async fn work(mut self) -> Result<String, Ending> {
        self.reopen_unless_offered().await?;
        let mut reminders = 0;
        loop {
            let words = self.until_it_stops().await?;
            let Some(Unfinished { reminder, problem }) = self.finish_set().await? else {
                return Ok(words);
            };
            if reminders == REMINDERS {
                let message = format!("{problem} The agent's last words: {words}");
                return Err(Ending::Failed(FailureCause::Unfinished, message));
            }
            reminders += 1;
            self.reopen_unless_offered().await?;
            self.shift.say(&mut self.dialogue, reminder).await?;
        }
    }

    async fn until_it_stops(&mut self) -> Result<String, Ending> {
        let mut was_unusable = false;
        loop {
            let spoken = match self.shift.ask(&mut self.dialogue).await? {
                Ok(spoken) => spoken,
                Err(problem) if was_unusable => {
                    let message =
                        format!("Two replies in a row were of no use. The last {problem}.");
                    return Err(Ending::Failed(FailureCause::Nonsense, message));
                }
                Err(problem) => {
                    was_unusable = true;
                    let text = format!(
                        "Your last reply {problem}, so nothing in it was done. Try again, with \
                         valid JSON arguments and less at once."
                    );
                    self.shift.say(&mut self.dialogue, text).await?;
                    continue;
                }
            };
            was_unusable = false;
            if spoken.calls.is_empty() {
                return Ok(spoken.text);
            }
            self.make_calls(spoken.calls).await?;
        }
    }

    /// In order, since a write may build on the one before it.
    async fn make_calls(&mut self, calls: Vec<WantedCall>) -> Result<(), Ending> {
        let mut results = Vec::new();
        let mut pictures = Vec::new();
        for call in calls {
            let outcome = if self.offered.contains(&call.tool.as_str()) {
                self.call(&call.tool, &call.arguments).await?
            } else {
                let actor = self.shift.actor().await?;
                Err(self.toolbox.withhold(&actor, &call.tool).await)
            };
            let tool = self.toolbox.registry().find_tool(&call.tool);
            if outcome.is_ok() && tool.is_ok_and(|tool| !tool.read_only) {
                self.owes_a_response = false;
                self.has_commented |= call.tool == "add_comment";
            }
            let (result, picture) = self.record(&call.tool, &call.arguments, outcome).await?;
            let label = || format!("The picture that you asked for with {}:", call.arguments);
            pictures.extend(picture.map(|picture| (label(), picture)));
            results.push((call.id, result.to_string()));
        }
        self.dialogue.add_results(results);
        for (label, picture) in pictures {
            self.dialogue
                .add_picture(&label, &picture.media_type, &picture.base64);
        }
        Ok(())
    }

    async fn call(&self, tool: &str, arguments: &Value) -> Result<ToolResult, Ending> {
        let actor = self.shift.actor().await?;
        Ok(self.toolbox.call(&actor, tool, arguments.clone()).await)
    }

    /// Gives what the model is to read.
    async fn record(
        &self,
        tool: &str,
        arguments: &Value,
        outcome: ToolResult,
    ) -> Result<(Value, Option<Picture>), Ending> {
        let is_error = outcome.is_err();
        let mut result = outcome.unwrap_or_else(|error| error.to_json());
        let picture = Picture::take_from(&mut result);
        if result.to_string().len() > RESULT_BYTES {
            let message = "The call was made, but its result is too long to show. Ask for fewer \
                           `fields`, or use find_text.";
            result = ToolError::from(Fault::of(Code::LimitExceeded, message)).to_json();
        }
        self.shift
            .record_call(tool, arguments, &result, is_error)
            .await?;
        Ok((result, picture))
    }

    /// A call on the run's set that the model has not asked for.
    async fn call_on_set(&self, tool: &str, id: &str) -> Result<Result<Value, Value>, Ending> {
        let arguments = json!({"id": id});
        let outcome = self.call(tool, &arguments).await?;
        let is_error = outcome.is_err();
        let (result, _) = self.record(tool, &arguments, outcome).await?;
        Ok(if is_error { Err(result) } else { Ok(result) })
    }

    fn owns_its_set(&self) -> bool {
        let brief = self.shift.brief();
        !brief.only_answers && !toolkit::works_in_a_draft(brief)
    }

    /// So that a task whose list has only its reads and writes can still mend its set.
    async fn reopen_unless_offered(&mut self) -> Result<(), Ending> {
        if self.owns_its_set()
            && !self.offered.contains(&"reopen_change_set")
            && let Some(set) = self.shift.change_set().await?
            && set.state == State::ChecksFailed
        {
            let (Ok(found) | Err(found)) =
                self.call_on_set("get_change_set_checks", &set.id).await?;
            if self
                .call_on_set("reopen_change_set", &set.id)
                .await?
                .is_ok()
            {
                self.owes_a_response = true;
                let text = format!("Your set is open again. What stopped it, as data: {found}");
                self.shift.say(&mut self.dialogue, text).await?;
            }
        }
        Ok(())
    }

    async fn finish_set(&self) -> Result<Option<Unfinished>, Ending> {
        if !self.owns_its_set() {
            return Ok(self.unanswered());
        }
        loop {
            let Some(set) = self.shift.change_set().await? else {
                return Ok(None);
            };
            let tool = match set.state {
                State::Open if set.operation_count == 0 => "discard_change_set",
                State::Open if self.offered.contains(&"submit_change_set") => {
                    return Ok(Some(Unfinished {
                        reminder: "Your set is still open. Finish it and submit it, or discard it."
                            .to_owned(),
                        problem: "The set was not submitted.",
                    }));
                }
                State::Open if self.owes_a_response => {
                    return Ok(Some(Unfinished {
                        reminder: "Your set is as it was. Mend what stopped it.".to_owned(),
                        problem: "The set was not mended, and is open.",
                    }));
                }
                State::Open => "submit_change_set",
                // It waits for them.
                State::ChecksRunning => "get_change_set_checks",
                State::ChecksFailed => {
                    return Ok(Some(Unfinished {
                        reminder: "Your set does not pass its checks, or is still sent back. Mend \
                                   what its findings name, and have it submitted again."
                            .to_owned(),
                        problem: "The set does not pass its checks, or is still sent back.",
                    }));
                }
                _ => return Ok(None),
            };
            if let Err(errors) = self.call_on_set(tool, &set.id).await? {
                return Ok(Some(Unfinished {
                    reminder: format!("Your set could not be finished: {errors}"),
                    problem: "The set could not be finished.",
                }));
            }
        }
    }

    fn unanswered(&self) -> Option<Unfinished> {
        let could_answer = self.shift.brief().only_answers && self.offered.contains(&"add_comment");
        (could_answer && !self.has_commented).then(|| Unfinished {
            reminder: "Reviewers read only the set's threads. Answer there, with add_comment."
                .to_owned(),
            problem: "The comment has no answer.",
        })
    }
}
