//! One command, and one use of it.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::format::text::quoted;
use crate::net::minecraft::clients::{Client, Clients};
use crate::{Engine, EntityId, Error, TaskHandle};

type Run = Box<dyn Fn(Call) -> BoxFuture<'static, Result<String, String>> + Send + Sync>;

/// What a client is offered for one word of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// The names of the players.
    Player,
    /// The names of the dimensions.
    Dimension,
    /// These.
    Words(Vec<String>),
    /// Nothing.
    Any,
}

impl Argument {
    /// [`Self::Words`], from literals.
    pub fn words<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Words(words.into_iter().map(str::to_owned).collect())
    }
}

/// A command for clients and for [`Server::command`](crate::minecraft::Server::command).
#[must_use]
pub struct Command {
    pub(super) name: String,
    pub(super) syntax: String,
    pub(super) arguments: Vec<Argument>,
    pub(super) is_for_operators: bool,
    pub(super) run: Run,
}

impl Command {
    /// `syntax` is what follows the name in `/help`, such as `PLAYER AMOUNT`, and is empty if it takes
    /// nothing. `run` gives the answer, or a complaint, which is shown in red. It runs on the runtime,
    /// and one client's commands run one after another.
    pub fn new<F>(name: &str, syntax: &str, run: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, String>> + Send + 'static,
    {
        Self {
            name: name.to_lowercase(),
            syntax: syntax.to_owned(),
            arguments: Vec::new(),
            is_for_operators: false,
            run: Box::new(move |call| run(call).boxed()),
        }
    }

    /// Says how each word is completed.
    pub fn completing(mut self, arguments: impl IntoIterator<Item = Argument>) -> Self {
        self.arguments = arguments.into_iter().collect();
        self
    }

    /// Keeps it from all but operators and the terminal.
    pub fn for_operators(mut self) -> Self {
        self.is_for_operators = true;
        self
    }

    pub(super) fn usage(&self) -> String {
        format!("/{} {}", self.name, self.syntax).trim_end().to_owned()
    }
}

/// One use of a [`Command`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// The engine.
    pub engine: Engine,
    /// The gateway's clients.
    pub clients: Clients,
    /// Who has sent it. `None` is the terminal.
    pub sender: Option<Client>,
    /// The words after the name.
    pub arguments: Vec<String>,
    pub(super) usage: String,
}

impl Call {
    pub(crate) fn new(
        engine: Engine,
        clients: Clients,
        sender: Option<Client>,
        line: &str,
    ) -> Self {
        let arguments = line.split_whitespace().map(str::to_owned).collect();
        Self { engine, clients, sender, arguments, usage: String::new() }
    }

    /// The complaint for arguments that do not fit.
    pub fn misuse(&self) -> String {
        format!("Usage: {}", self.usage)
    }

    pub(super) fn is_operator(&self) -> bool {
        self.sender.as_ref().is_none_or(|sender| sender.profile.is_operator)
    }

    pub(super) fn words(&self) -> Vec<&str> {
        self.arguments.iter().map(String::as_str).collect()
    }

    pub(super) async fn online(&self) -> Result<Vec<(Arc<str>, EntityId)>, String> {
        outcome(self.engine.global().run(|global| global.players())).await
    }

    /// The player called `name`, scripted or not, or with no name the sender.
    pub(super) async fn player(&self, name: Option<&str>) -> Result<(Arc<str>, EntityId), String> {
        let client = match name {
            None | Some("@s") => Some(self.sender.clone().ok_or("Name a player")?),
            Some(name) => self.clients.find(name),
        };
        if let Some(client) = client {
            return Ok((client.profile.name.clone(), client.player.id()));
        }
        let name = name.unwrap_or_default();
        let found = self.online().await?.into_iter().find(|(other, _)| **other == *name);
        found.ok_or_else(|| format!("No player is called {}", quoted(name)))
    }
}

/// What a task gives, or the complaint that it has not.
pub(super) async fn outcome<T>(task: Result<TaskHandle<T>, Error>) -> Result<T, String> {
    task.map_err(complaint)?.await.map_err(complaint)
}

pub(super) fn complaint(error: impl std::fmt::Display) -> String {
    format!("That did not work: {error}")
}
