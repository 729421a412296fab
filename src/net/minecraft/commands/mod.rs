//! Commands: for clients, with completion, and for the server's terminal.

mod command;
mod players;
mod world;

use std::sync::Arc;

use tokio::sync::watch;

pub use self::command::{Argument, Call, Command};
use super::GameMode;
use super::clients::Clients;
use super::protocol::ids::play;
use super::protocol::{Frames, Writer};
use super::spawn::Spawns;
use crate::Engine;
use crate::format::text::{nearest, quoted};

const MAX_SUGGESTIONS: usize = 100;

pub(super) struct Commands(Vec<Command>);

impl Commands {
    /// One of `own` replaces a built-in one of its name.
    pub(super) fn new(
        own: Vec<Command>,
        (spawns, first_mode): (Arc<Spawns>, GameMode),
        stop: watch::Sender<bool>,
    ) -> Self {
        let mut all = own;
        all.reverse();
        all.extend(players::commands(spawns, first_mode));
        all.extend(world::commands(stop));
        all.sort_by(|one, other| one.name.cmp(&other.name));
        all.dedup_by(|one, other| one.name == other.name);
        let lines: Arc<[_]> = all.iter().map(|it| (it.is_for_operators, it.usage())).collect();
        all.push(Command::new("help", "", move |call: Call| {
            let open = lines.iter().filter(|(is_closed, _)| call.is_operator() || !is_closed);
            std::future::ready(Ok(open.map(|(_, line)| &**line).collect::<Vec<_>>().join("\n")))
        }));
        Self(all)
    }

    fn open_to(&self, is_operator: bool) -> impl Iterator<Item = &Command> {
        self.0.iter().filter(move |command| is_operator || !command.is_for_operators)
    }

    /// `call` has all the words of the line, and the command's name is taken from them.
    pub(super) async fn run(&self, mut call: Call) -> Result<String, String> {
        if call.arguments.is_empty() {
            return Ok(String::new());
        }
        let name = call.arguments.remove(0).trim_start_matches('/').to_lowercase();
        let Some(command) = self.0.iter().find(|command| command.name == name) else {
            let names: Vec<_> = self.open_to(call.is_operator()).map(|it| &it.name).collect();
            let advice = nearest(&name, &names)
                .map_or("/help lists them".to_owned(), |name| format!("did you mean /{name}?"));
            return Err(format!("Unknown command {}; {advice}", quoted(&name)));
        };
        if command.is_for_operators && !call.is_operator() {
            return Err(format!("Only an operator may use /{name}"));
        }
        call.usage = command.usage();
        (command.run)(call).await
    }

    /// Each command takes the rest of its line as one argument, which the server completes.
    pub(super) fn write_tree(&self, out: &mut Frames, is_operator: bool) {
        const ROOT: u8 = 0;
        const RUNNABLE_LITERAL: u8 = 1 | 4;
        const RUNNABLE_ARGUMENT_WITH_SUGGESTIONS: u8 = 2 | 4 | 16;
        const GREEDY_STRING: [u8; 2] = [5, 2];
        let open: Vec<_> = self.open_to(is_operator).collect();
        out.packet(play::COMMANDS, |it| {
            it.count(2 + open.len()).byte(ROOT).list(2..2 + open.len(), Writer::count);
            it.byte(RUNNABLE_ARGUMENT_WITH_SUGGESTIONS).count(0).string("arguments");
            it.bytes(&GREEDY_STRING).string("minecraft:ask_server");
            for command in open {
                let argument = (!command.syntax.is_empty()).then_some(1);
                it.byte(RUNNABLE_LITERAL).list(argument, Writer::count).string(&command.name);
            }
            it.count(0)
        });
    }

    /// What the last word of `line` could become.
    pub(super) fn complete(
        &self,
        line: &str,
        is_operator: bool,
        (engine, clients): (&Engine, &Clients),
    ) -> Vec<String> {
        let words: Vec<_> = line.trim_start_matches('/').split(' ').collect();
        let mut open = self.open_to(is_operator);
        let mut choices: Vec<_> = match words.len() - 1 {
            0 => open.map(|command| command.name.clone()).collect(),
            place => {
                match open.find(|it| it.name == words[0]).and_then(|it| it.arguments.get(place - 1))
                {
                    Some(Argument::Player) => {
                        clients.listed_names().iter().map(ToString::to_string).collect()
                    }
                    Some(Argument::Dimension) => {
                        engine.dimensions().into_iter().map(String::from).collect()
                    }
                    Some(Argument::Words(words)) => words.clone(),
                    Some(Argument::Any) | None => Vec::new(),
                }
            }
        };
        let start = words[words.len() - 1].to_lowercase();
        choices.retain(|choice| choice.to_lowercase().starts_with(&start));
        choices.truncate(MAX_SUGGESTIONS);
        choices
    }
}
