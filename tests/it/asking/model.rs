//! A stand-in for a model that calls tools, in either API. It refuses a conversation that the real
//! ones would.

use std::collections::VecDeque;
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::support::{Answer, Database, Json, Received, StandIn, Value, eventually, json, merged};

pub const KEY: &str = "made-up-key";

#[derive(Clone, Copy, PartialEq)]
pub enum Api {
    OpenAi,
    Anthropic,
}

/// Runs each named function of a site and an API on both databases, with both APIs.
macro_rules! with_both_apis {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use $crate::asking::model::Api;
            use $crate::support::Site;

            fn openai(site: &Site) {
                super::$test(site, Api::OpenAi);
            }

            fn anthropic(site: &Site) {
                super::$test(site, Api::Anthropic);
            }

            on_both_databases!(openai, anthropic);
        }
    )+};
}
pub(super) use with_both_apis;

type Lines = Box<dyn FnOnce(&[Value]) -> Reply + Send>;

pub enum Reply {
    Words(String),
    Calls(Vec<(&'static str, Value)>),
    /// A call that ended at the limit of tokens.
    CutOff(&'static str, Value),
    Raw(Answer),
    /// None for as long as any test runs.
    Silence,
    /// Made from the results of the calls so far.
    Given(Lines),
}

pub fn words(text: &str) -> Reply {
    Reply::Words(text.to_owned())
}

pub fn call(tool: &'static str, arguments: Value) -> Reply {
    Reply::Calls(vec![(tool, arguments)])
}

pub fn given(reply: impl FnOnce(&[Value]) -> Reply + Send + 'static) -> Reply {
    Reply::Given(Box::new(reply))
}

/// A write to the run's set.
pub fn write(tool: &'static str, arguments: Value) -> Reply {
    let target = json!({"session_id": "run", "rationale": "As asked"});
    call(tool, merged(target, arguments))
}

/// Patches whatever version of a product there is.
pub fn set_product(key: &str, values: Value) -> Reply {
    let entries = json!([{"key": key, "values": values}]);
    write(
        "write_entries",
        json!({"type": "product", "entries": entries}),
    )
}

pub fn on_set(tool: &'static str) -> Reply {
    call(tool, json!({"session_id": "run"}))
}

pub fn submit() -> Reply {
    call(
        "submit_change_set",
        json!({"session_id": "run", "wait": true}),
    )
}

pub struct Model {
    api: Api,
    stand_in: StandIn,
    script: Arc<Mutex<VecDeque<Reply>>>,
}

impl Model {
    /// Every later process of the site has it. Past its script it says "Nothing to do."
    pub fn for_site(site: &Database, api: Api) -> Self {
        let script: Arc<Mutex<VecDeque<Reply>>> = Arc::default();
        let unsaid = script.clone();
        let stand_in = StandIn::start(move |request, earlier| {
            if let Err(problem) = api.check(request) {
                return Answer::new(400, json!({"error": {"message": problem}}));
            }
            let reply = unsaid.lock().unwrap().pop_front();
            let reply = reply.unwrap_or_else(|| words("Nothing to do."));
            api.answer(reply, request, earlier)
        });
        let name = match api {
            Api::OpenAi => "made-up-max",
            Api::Anthropic => "anthropic/made-up-max",
        };
        site.set_variable("FLUENTCMS_MODEL", name);
        site.set_variable("FLUENTCMS_MODEL_URL", &format!("{}/v1", stand_in.url));
        site.set_variable("FLUENTCMS_MODEL_KEY", KEY);
        Self {
            api,
            stand_in,
            script,
        }
    }

    pub fn will(&self, replies: impl IntoIterator<Item = Reply>) {
        self.script.lock().unwrap().extend(replies);
    }

    /// Holds back its next reply after the script. The function waits until that is asked for, does
    /// something meanwhile, and lets the reply go.
    pub fn will_hesitate(&self, reply: Reply) -> impl FnOnce(&dyn Fn()) {
        let (asked, is_asked) = channel();
        let (go_on, may_go_on) = channel();
        self.will([given(move |_| {
            asked.send(()).unwrap();
            may_go_on.recv().unwrap()
        })]);
        move |meanwhile| {
            is_asked.recv_timeout(Duration::from_secs(60)).unwrap();
            meanwhile();
            go_on.send(reply).unwrap();
        }
    }

    pub fn requests(&self) -> Vec<Value> {
        self.stand_in
            .received()
            .iter()
            .map(Received::json)
            .collect()
    }

    #[track_caller]
    pub fn await_requests(&self, count: usize) {
        eventually("the model is asked", || self.requests().len() >= count);
    }

    pub fn last_request(&self) -> Value {
        self.requests().pop().expect("the model was asked")
    }

    /// Those of the calls in the latest conversation.
    pub fn results(&self) -> Vec<Value> {
        self.api.results(&self.last_request())
    }

    /// For each of those, its first error's code, or "ok".
    pub fn codes(&self) -> Vec<String> {
        let code = |result: &Value| {
            result["errors"][0]["code"]
                .as_str()
                .unwrap_or("ok")
                .to_owned()
        };
        self.results().iter().map(code).collect()
    }

    /// The names of the tools in the latest conversation, sorted.
    pub fn offered(&self) -> Vec<String> {
        let mut names = Vec::new();
        for tool in self.last_request()["tools"].list() {
            let tool = tool.get("function").unwrap_or(tool);
            names.push(tool["name"].text().to_owned());
        }
        names.sort();
        names
    }

    /// Whether the words are anywhere in the latest conversation's messages.
    pub fn was_told(&self, words: &str) -> bool {
        self.last_request()["messages"].to_string().contains(words)
    }
}

impl Api {
    fn check(self, request: &Received) -> Result<(), &'static str> {
        let header = |name: &str| request.headers.get(name).and_then(|it| it.to_str().ok());
        let is_addressed = match self {
            Self::OpenAi => {
                request.path == "/v1/chat/completions"
                    && header("authorization") == Some(&format!("Bearer {KEY}"))
            }
            Self::Anthropic => {
                request.path == "/v1/messages"
                    && header("x-api-key") == Some(KEY)
                    && header("anthropic-version").is_some()
            }
        };
        let body = request.json();
        if !is_addressed || !body["max_tokens"].is_u64() || body["stream"] == true {
            return Err("wrong path, key or options");
        }
        let mut awaited: Vec<String> = Vec::new();
        for message in body["messages"].list() {
            let answered = self.results_in(message);
            awaited.retain(|id| answered.iter().all(|(answered, _)| answered != id));
            let may_go_on = self == Self::OpenAi && message["role"] == "tool";
            if !awaited.is_empty() && !may_go_on {
                return Err("a call has no result right after it");
            }
            let parts = message.get("tool_calls").unwrap_or(&message["content"]);
            for part in parts.as_array().into_iter().flatten() {
                awaited.extend(part["id"].as_str().map(str::to_owned));
            }
        }
        let last = body["messages"].list().last().unwrap();
        if !awaited.is_empty() || last["role"] == "assistant" {
            return Err("it is not the model's turn");
        }
        Ok(())
    }

    /// Each with its call's id.
    fn results_in(self, message: &Value) -> Vec<(String, Value)> {
        let (parts, id) = match (self, &message["content"]) {
            (Self::Anthropic, Value::Array(parts)) => (parts.iter().collect(), "tool_use_id"),
            _ => (vec![message], "tool_call_id"),
        };
        let mut results = Vec::new();
        for part in parts {
            if let Some(id) = part[id].as_str() {
                let result = serde_json::from_str(part["content"].text()).unwrap();
                results.push((id.to_owned(), result));
            }
        }
        results
    }

    fn results(self, body: &Value) -> Vec<Value> {
        let messages = body["messages"].list().iter();
        let results = messages.flat_map(|message| self.results_in(message));
        results.map(|(_, result)| result).collect()
    }

    fn answer(self, reply: Reply, request: &Received, earlier: usize) -> Answer {
        let (text, calls, is_cut_off) = match reply {
            Reply::Words(text) => (Some(text), Vec::new(), false),
            Reply::Calls(calls) => (None, calls, false),
            Reply::CutOff(tool, arguments) => (None, vec![(tool, arguments)], true),
            Reply::Raw(answer) => return answer,
            Reply::Silence => {
                return Answer {
                    after: Duration::from_secs(600),
                    ..Answer::new(200, json!({}))
                };
            }
            Reply::Given(reply) => {
                let reply = reply(&self.results(&request.json()));
                return self.answer(reply, request, earlier);
            }
        };
        let mut parts = Vec::new();
        for (index, (name, arguments)) in calls.iter().enumerate() {
            let id = format!("call_{earlier}_{index}");
            parts.push(match self {
                Self::OpenAi => {
                    let function = json!({"name": name, "arguments": arguments.to_string()});
                    json!({"id": id, "type": "function", "function": function})
                }
                Self::Anthropic => {
                    json!({"id": id, "type": "tool_use", "name": name, "input": arguments})
                }
            });
        }
        let reasons = match (is_cut_off, calls.is_empty()) {
            (true, _) => ["length", "max_tokens"],
            (false, true) => ["stop", "end_turn"],
            (false, false) => ["tool_calls", "tool_use"],
        };
        let body = match self {
            Self::OpenAi => json!({
                "choices": [{
                    "message": {"role": "assistant", "content": text, "tool_calls": parts},
                    "finish_reason": reasons[0],
                }],
                "usage": {"prompt_tokens": 900, "completion_tokens": 100},
            }),
            Self::Anthropic => {
                parts.extend(text.map(|text| json!({"type": "text", "text": text})));
                json!({
                    "content": parts,
                    "stop_reason": reasons[1],
                    "usage": {"input_tokens": 200, "cache_read_input_tokens": 700, "output_tokens": 100},
                })
            }
        };
        Answer::new(200, body)
    }
}
