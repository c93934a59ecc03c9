//! Puts questions to a model until a reply passes its check, and remembers what went wrong for the summary.

use std::time::Duration;

use serde::de::DeserializeOwned;
use shared::record::{Proposal, Summary, Trouble};
use shared::redact;
use shared::text::counted;

use crate::model::{Call, Fault, Model};
use crate::question::{self, Question};

/// What each attempt adds to the prompt, after saying what was wrong with the one before.
const SCOLDINGS: [&str; 3] = [
    "",
    "Reply with one JSON object of the form described, and nothing else.",
    "This is the last try. Your reply must start with { and end with }. Keep it short. No explanation, no code fence.",
];
/// Room for a scolding and for the server's chat template.
const SPARE_TOKENS: usize = 150;
const BUSY_PAUSE: Duration = Duration::from_secs(1);

/// What came of a question.
pub enum Answer<T> {
    Good(T),
    /// No reply passed, for this reason.
    Unusable(String),
    /// The model is down, or the run has had its share of questions. The next run asks again.
    Unasked,
}

/// A model, with the limits of one run.
pub struct Critic {
    model: Box<dyn Model>,
    context: usize,
    questions_left: usize,
    /// How many questions got no answer.
    put_off: u64,
    down: Option<String>,
    unusable: Vec<String>,
}

impl Critic {
    pub fn new(model: Box<dyn Model>, context: usize, questions_left: usize) -> Self {
        Self { model, context, questions_left, put_off: 0, down: None, unusable: Vec::new() }
    }

    /// The model's or command's name, for records.
    pub fn name(&self) -> String {
        redact::excerpt(self.model.name(), 80)
    }

    /// Whether a kept proposal is only another model's failure to give a usable reply.
    pub fn might_do_better(&self, kept: &Proposal) -> bool {
        kept.reason.is_some() && kept.by != Some(self.name())
    }

    /// The tokens left for a packet beside this prompt.
    pub fn room(&self, prompt: &str) -> usize {
        self.context.saturating_sub(self.reply_tokens() + question::tokens(prompt) + SPARE_TOKENS)
    }

    fn reply_tokens(&self) -> usize {
        (self.context / 6).min(4096)
    }

    /// Asks up to three times, more strictly each time. `check` says in a sentence why it refuses a reply.
    pub fn ask<R: DeserializeOwned, T>(
        &mut self,
        question: &Question,
        check: impl Fn(R) -> Result<T, String>,
    ) -> Answer<T> {
        if self.down.is_some() || self.questions_left == 0 {
            self.put_off += 1;
            return Answer::Unasked;
        }
        self.questions_left -= 1;
        let (mut flaw, mut busy) = (None::<String>, None);
        for scolding in SCOLDINGS {
            if busy.take().is_some() {
                std::thread::sleep(BUSY_PAUSE);
            }
            let again = flaw.as_ref().map(|flaw| format!("\nYour last reply was refused: {flaw}. {scolding}\n"));
            let call = Call {
                system: question.prompt,
                user: format!("{}\n{}", question.packet, again.unwrap_or_default()),
                schema: &question.schema,
                context: self.context,
                reply_tokens: self.reply_tokens(),
            };
            match self.model.reply(&call).map(|reply| question::answer_in(&reply, &check)) {
                Ok(Ok(answer)) => return Answer::Good(answer),
                Ok(Err(why)) => flaw = Some(redact::excerpt(&why, 200)),
                Err(Fault::CutOff) => flaw = Some("it was cut off for being too long".to_owned()),
                Err(Fault::Busy(why)) => busy = Some(why),
                Err(Fault::Down(why)) => {
                    (self.down, self.put_off) = (Some(why), 1);
                    return Answer::Unasked;
                }
            }
        }
        match flaw.filter(|_| busy.is_none()) {
            Some(flaw) => {
                self.unusable.push(flaw.clone());
                Answer::Unusable(format!("no usable reply in {} tries: {flaw}", SCOLDINGS.len()))
            }
            None => {
                (self.down, self.put_off) = (busy, 1);
                Answer::Unasked
            }
        }
    }

    /// Puts the run's trouble in the summary. None of it is an error: the pipeline works without a model.
    pub fn account(&self, summary: &mut Summary) {
        let name = self.name();
        let left = format!("{} left for the next run", counted(self.put_off, "question"));
        if let Some(why) = &self.down {
            summary.warn(Trouble::new(format!("The model ({name}) did not answer, with {left}: {why}")));
        }
        if let Some(last) = self.unusable.last() {
            let questions = counted(self.unusable.len(), "question");
            summary.warn(Trouble::new(format!(
                "The model ({name}) gave no usable reply to {questions}; the last time, {last}"
            )));
        }
        if self.put_off > 0 && self.down.is_none() {
            summary.warn(Trouble::new(format!("{left}; raise --max-questions to ask more")));
        }
    }
}
