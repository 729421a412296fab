//! Asks a server's console over RCON, with Minecraft's own commands.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use super::{PollError, Sighting, Source, TIMEOUT};
use crate::Position;

const PASSWORD_VARIABLE: &str = "CHUNKLOOM_RCON_PASSWORD";
const USUAL_PORT: u16 = 25575;
const LOGIN: i32 = 3;
/// Of a command, and of the answer to a login.
const COMMAND: i32 = 2;
/// A longer answer comes in parts, and nothing marks the last.
const PART_BYTES: usize = 4096;
const NEXT_PART_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_ANSWER_BYTES: usize = 16 << 20;
/// What stands between a player's name and the value that was asked for.
const DATA_MARK: &str = " has the following entity data: ";

/// No error quotes the server, which has been given the password.
pub(super) struct Rcon {
    address: String,
    password: String,
    session: Option<Session>,
}

impl Rcon {
    pub(super) fn new(address: &str) -> Result<Self, PollError> {
        let advice =
            "write rcon://HOST:PORT, and set CHUNKLOOM_RCON_PASSWORD to the server's rcon.password";
        let address = address.trim_end_matches('/');
        if address.is_empty() || address.contains(['@', '/', '?']) {
            return Err(PollError::refused("an RCON address has only a host and a port", advice));
        }
        let password = std::env::var(PASSWORD_VARIABLE).unwrap_or_default();
        let password = password.trim_end_matches(['\r', '\n']).to_owned();
        if password.is_empty() {
            return Err(PollError::refused("RCON needs a password", advice));
        }
        let has_port = address.rsplit_once(':').is_some_and(|(_, port)| !port.ends_with(']'));
        let address = if has_port { address.to_owned() } else { format!("{address}:{USUAL_PORT}") };
        Ok(Self { address, password, session: None })
    }

    fn log_in(&self) -> Result<Session, PollError> {
        let mut session = Session::connect(&self.address).map_err(PollError::unreachable)?;
        match session.log_in(&self.password).map_err(PollError::unreachable)? {
            true => Ok(session),
            false => Err(PollError::refused(
                "the server refuses the password",
                "set CHUNKLOOM_RCON_PASSWORD to rcon.password in its server.properties",
            )),
        }
    }
}

impl Source for Rcon {
    fn poll(&mut self) -> Result<Vec<Sighting>, PollError> {
        let mut session = self.session.take().map_or_else(|| self.log_in(), Ok)?;
        let sightings = session.sightings().map_err(PollError::unreachable)?;
        self.session = Some(session);
        sightings.ok_or_else(|| {
            let advice =
                "it needs the commands `list` and `data`, which Folia lacks; record a web map";
            PollError::refused("the server does not say where its players are", advice)
        })
    }

    fn kind(&self) -> &'static str {
        "RCON"
    }
}

struct Session {
    socket: TcpStream,
    /// Of the last request.
    id: i32,
}

impl Session {
    fn connect(address: &str) -> io::Result<Self> {
        let mut socket = Err(io::Error::other("the host has no address"));
        for address in address.to_socket_addrs()? {
            socket = socket.or_else(|_| TcpStream::connect_timeout(&address, TIMEOUT));
        }
        let socket = socket?;
        socket.set_write_timeout(Some(TIMEOUT))?;
        Ok(Self { socket, id: 0 })
    }

    /// In one write, since Minecraft takes each read for a whole packet.
    fn send(&mut self, kind: i32, text: &str) -> io::Result<()> {
        self.id = self.id % i32::MAX + 1;
        let head = [text.len() as i32 + 10, self.id, kind].map(i32::to_le_bytes);
        self.socket.write_all(&[head.as_flattened(), text.as_bytes(), &[0, 0]].concat())
    }

    fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.socket.read_exact(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                io::Error::new(error.kind(), "the server closed the connection")
            }
            _ => error,
        })
    }

    /// A packet's id, kind and text.
    fn receive(&mut self) -> io::Result<(i32, i32, Vec<u8>)> {
        self.socket.set_read_timeout(Some(TIMEOUT))?;
        let mut head = [[0; 4]; 3];
        self.fill(head.as_flattened_mut())?;
        let [length, id, kind] = head.map(i32::from_le_bytes);
        let length = usize::try_from(length).ok().filter(|it| (10..MAX_ANSWER_BYTES).contains(it));
        let mut text = vec![0; length.ok_or_else(|| io::Error::other("this is not RCON"))? - 8];
        self.fill(&mut text)?;
        text.truncate(text.len() - 2);
        Ok((id, kind, text))
    }

    fn log_in(&mut self, password: &str) -> io::Result<bool> {
        self.send(LOGIN, password)?;
        let first = self.receive()?;
        // Some servers send an empty answer first.
        let (id, ..) = if first.1 == COMMAND || first.0 == -1 { first } else { self.receive()? };
        Ok(id == self.id)
    }

    fn has_more(&self) -> bool {
        self.socket.set_read_timeout(Some(NEXT_PART_TIMEOUT)).is_ok()
            && self.socket.peek(&mut [0]).is_ok()
    }

    /// The answer, without its codes for colours.
    fn command(&mut self, command: &str) -> io::Result<String> {
        self.send(COMMAND, command)?;
        let mut answer = Vec::new();
        loop {
            let (id, _, part) = self.receive()?;
            if id != self.id || answer.len() > MAX_ANSWER_BYTES {
                return Err(io::Error::other("the server's answers are out of step"));
            }
            answer.extend(&part);
            if part.len() < PART_BYTES || !self.has_more() {
                break;
            }
        }
        let answer = String::from_utf8_lossy(&answer);
        let mut parts = answer.split('§');
        let first = parts.next().unwrap_or_default().chars();
        Ok(first.chain(parts.flat_map(|part| part.chars().skip(1))).collect())
    }

    /// `None` if the server does not know the commands.
    fn sightings(&mut self) -> io::Result<Option<Vec<Sighting>>> {
        // A command takes a tick, so one for each player would take too long on a full server.
        let mut positions = values(&self.command("execute as @a run data get entity @s Pos")?);
        let mut worlds = BTreeMap::new();
        if positions.is_empty() {
            let list = self.command("list")?;
            let Some(names) = listed_names(&list) else { return Ok(None) };
            let mut is_unknown = false;
            for name in names {
                for (key, all) in [("Pos", &mut positions), ("Dimension", &mut worlds)] {
                    let answer = self.command(&format!("data get entity {name} {key}"))?;
                    is_unknown |= answer.starts_with("Unknown");
                    all.extend(
                        values(&answer).into_values().next().map(|it| (name.to_owned(), it)),
                    );
                }
            }
            if is_unknown && positions.is_empty() {
                return Ok(None);
            }
        } else {
            worlds = values(&self.command("execute as @a run data get entity @s Dimension")?);
        }
        let sighting = |(player, position): (String, String)| {
            let numbers =
                position.split(',').map(|it| it.trim().trim_end_matches('d').parse().ok());
            let [x, y, z] = numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()?;
            Some(Sighting {
                world: worlds.remove(&player)?,
                player,
                position: Position::new(x, y, z),
            })
        };
        Ok(Some(positions.into_iter().filter_map(sighting).collect()))
    }
}

/// The name among the words that a team or a plugin has put around it.
fn name_in(label: &str) -> Option<&str> {
    let is_name = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || "_.*-".contains(c));
    label.split_whitespace().rfind(is_name)
}

fn listed_names(answer: &str) -> Option<Vec<&str>> {
    let (_, names) = answer.split_once("online")?;
    let groups = names.lines().filter_map(|line| Some(line.split_once(':')?.1));
    Some(groups.flat_map(|group| group.split(',')).filter_map(name_in).collect())
}

/// By player, what stands in brackets or quotes. Minecraft puts nothing between two answers.
fn values(mut answer: &str) -> BTreeMap<String, String> {
    let mut values = BTreeMap::new();
    while let Some((label, rest)) = answer.split_once(DATA_MARK)
        && let Some((value, rest)) = rest.trim_start_matches(['[', '"']).split_once([']', '"'])
    {
        values.extend(name_in(label).map(|name| (name.to_owned(), value.to_owned())));
        answer = rest;
    }
    values
}
